"""The index, lost or damaged. The journal has all that it held."""

import random
import shutil

from judge import judge
from load import under_load


def files_of(index):
    return [path for path in index.rglob("*") if path.is_file() and path.stat().st_size]


def delete(index):
    shutil.rmtree(index)


def layers_of(index):
    layers = [path for path in files_of(index) if path.name == "db" or path.suffix == ".table"]
    assert layers
    return layers


def flip_bits(index):
    for path in layers_of(index):
        data = bytearray(path.read_bytes())
        # Most of a checkpoint is room that sled has yet to use.
        used = [offset for offset, byte in enumerate(data) if byte]
        for offset in random.sample(used, min(5, len(used))):
            data[offset] ^= 1 << random.randrange(8)
        path.write_bytes(data)


def cut_short(index):
    for path in layers_of(index):
        data = path.read_bytes().rstrip(b"\0")
        path.write_bytes(data[: len(data) // 2])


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
            # A clean stop may leave tables and no checkpoint.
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
