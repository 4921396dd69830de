"""A store that cannot be written."""

import errno
import os
import resource
import subprocess
import time
from contextlib import closing

import pytest
from deployment import Deployment
from judge import judge
from load import under_load

ROOM = 256 << 20


@pytest.fixture
def disk(tmp_path):
    """A file system of its own."""
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={ROOM}", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("this user cannot mount a tmpfs, so only RLIMIT_FSIZE stands for a full disk")
    yield folder
    subprocess.run(["umount", folder], check=True)


def fill(disk, leaving):
    with (disk / "filler").open("ab", buffering=0) as filler:
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            while True:
                filler.write(bytes(1 << 20))
        filler.truncate(filler.tell() - leaving)


def test_a_disk_fills_under_load_and_room_is_made(tmp_path, disk, bank):
    with closing(Deployment(tmp_path, disk / "store", bank)) as deployment:
        node = deployment.add_node()
        with under_load(deployment) as load:
            # With a little left, either the journal or the index may be the first to find none.
            for leaving in (0, 20_000, 300_000):
                load.wait_for_writes(10)
                began = time.time()
                fill(disk, leaving)
                load.until(node.process.poll)
                assert node.exit_code() == 1
                assert "make room on the disk" in node.log().splitlines()[-1]

                # As a supervisor would, before anyone has made room.
                fill(disk, 0)
                node.start_in_vain()
                deployment.note_fault(began)
                (disk / "filler").unlink()
                node.start()
        judge(deployment)


def forbid_growth(deployment, node):
    size = max((deployment.store / "journal").glob("*.seg")).stat().st_size
    # A little more, so that the next frame is begun and cannot be finished.
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (size + 100, size + 100))


def test_a_write_whose_intent_cannot_be_stored_is_not_sent(embedded, bank):
    [node] = embedded.nodes
    run, hold = embedded.pay_and_hold(node, "bare", "r", "reading")
    forbid_growth(embedded, node)
    hold.release()
    assert node.exit_code() == 1
    assert not bank.sent

    node.start()
    assert node.settled(run)["status"] == "completed"
    judge(embedded)


def test_a_reply_that_cannot_be_stored_leaves_its_write_in_doubt(embedded):
    [node] = embedded.nodes
    run, hold = embedded.pay_and_hold(node, "bare", "r", "after landing")
    forbid_growth(embedded, node)
    hold.release()
    assert node.exit_code() == 1
    embedded.note_fault(time.time())

    node.start()
    assert node.settled(run)["status"] == "in_doubt"
    judge(embedded)
