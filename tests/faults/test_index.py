"""sled's folder, lost or damaged. The journal has all that it held."""

import random
import shutil

from judge import judge
from load import under_load


def files_of(index):
    return [path for path in index.rglob("*") if path.is_file() and path.stat().st_size]


def delete(index):
    shutil.rmtree(index)


def flip_bits(index):
    data = bytearray((index / "db").read_bytes())
    # Most of the file is room that sled has yet to use.
    for offset in random.sample([offset for offset, byte in enumerate(data) if byte], 5):
        data[offset] ^= 1 << random.randrange(8)
    (index / "db").write_bytes(data)


def cut_short(index):
    data = (index / "db").read_bytes().rstrip(b"\0")
    (index / "db").write_bytes(data[: len(data) // 2])


def overwrite(index):
    for path in files_of(index):
        path.write_bytes(random.randbytes(path.stat().st_size))


def test_the_index_is_harmed_between_one_process_and_the_next(embedded, tmp_path):
    [node], index = embedded.nodes, embedded.store / "index"
    node.stop()
    stale = shutil.copytree(index, tmp_path / "stale")
    node.start()

    def put_back_an_old_copy(index):
        delete(index)
        shutil.copytree(stale, index)

    with under_load(embedded) as load:
        for harm in (delete, flip_bits, cut_short, overwrite, put_back_an_old_copy):
            # After a clean stop the index is trusted without being read through.
            for is_clean in (False, True):
                load.wait_for_writes(8)
                node.stop() if is_clean else embedded.crash(node)
                harm(index)
                node.start()
    judge(embedded)


def test_the_index_is_deleted_under_a_running_server(embedded):
    [node] = embedded.nodes
    with under_load(embedded) as load:
        load.wait_for_writes(10)
        delete(embedded.store / "index")
        load.wait_for_writes(10)
        embedded.crash(node)
        node.start()
    judge(embedded)
