"""PostgreSQL crashes, or one of its bits is wrong."""

import time
from contextlib import closing, contextmanager

import pytest
from bits import flipped
from deployment import Deployment
from judge import judge
from load import under_load
from node import Problem, Unreachable
from postgres import Postgres
from waiting import eventually

CRASHES = 5


@contextmanager
def outage(cluster, postgres):
    began = time.time()
    postgres.crash()
    yield
    postgres.start()
    cluster.note_fault(began)


def test_it_crashes_again_and_again_under_load(cluster, postgres):
    with under_load(cluster) as load:
        for _ in range(CRASHES):
            load.wait_for_writes(15)
            with outage(cluster, postgres):
                pass
        load.wait_for_writes(15)
    assert [node.process.poll() for node in cluster.nodes] == [None] * 3
    judge(cluster)


def test_replies_that_come_while_it_is_away_are_kept_and_no_write_is_begun(cluster, postgres, bank):
    node, other, _ = cluster.nodes
    held = [cluster.pay_and_hold(node, workflow, workflow, "before landing") for workflow in ("keyed", "bare", "probed")]
    held.append(cluster.pay_and_hold(node, "bare", "unbegun", "reading"))
    with outage(cluster, postgres):
        for _, hold in held:
            hold.release()
        # The warning is repeated after 10 seconds, so every lease has run out by then.
        eventually(lambda: node.log().count("waiting for") >= 2)
        assert sorted(bank.sent) == ["bare", "keyed", "probed"]
    assert [other.settled(run)["status"] for run, _ in held] == ["completed"] * 4
    judge(cluster)


def test_a_flipped_bit_in_a_record_is_found_by_its_chain(cluster, postgres, database):
    node, other, _ = cluster.nodes
    run = cluster.pay(node, "bare", "old", wait=60)
    # The amount becomes 20. Being written by PostgreSQL itself, the page has a good checksum.
    at = """position('"amount":'::bytea IN bytes) + 8"""
    flip = f"""UPDATE interlock.records SET bytes = set_byte(bytes, {at}, get_byte(bytes, {at}) # 1)
        WHERE stream = 'run/{run["id"]}' AND place = 0"""
    postgres.sql(database, flip)
    with pytest.raises(Problem, match="does not match its hash"):
        cluster.repeat(other, "old")
    assert cluster.pay(other, "bare", "new", wait=60)["status"] == "completed"
    postgres.sql(database, flip)
    judge(cluster)


@pytest.mark.parametrize("table", ["keys", "keys_pkey"])
def test_a_request_key_with_a_flipped_bit_on_the_disk_is_not_taken_for_free(cluster, postgres, database, bank, table):
    node = cluster.nodes[0]
    cluster.pay(node, "bare", "old", wait=60)
    path = postgres.data / postgres.sql(database, f"SELECT pg_relation_filepath('interlock.{table}')")
    for each in cluster.nodes:
        each.stop()
    postgres.stop()
    with flipped(path, rb"request/\w"):
        postgres.start()
        if node.try_start():
            with pytest.raises((Problem, Unreachable)):
                cluster.repeat(node, "old", wait=60)
            node.exit_code()
        assert node.process.returncode == 1 and "invalid page" in node.log()
        postgres.stop()
    postgres.start()
    node.start()
    judge(cluster)


def test_a_database_that_could_not_see_such_damage_draws_a_warning(tmp_path, bank):
    with closing(Postgres()) as postgres:
        deployment = Deployment(tmp_path, postgres.new_database("store"), bank)
        assert deployment.command("pauses").stderr == ""
        postgres.drop_checksums()
        assert "data_checksums off" in deployment.command("pauses").stderr
