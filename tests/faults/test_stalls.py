"""A node that stops for longer than its lease, and then goes on as if nothing had happened."""

import time

from judge import judge
from load import under_load
from waiting import eventually

# What another node makes of a run, by where it was when its own node stalled.
TAKEN_OVER = {
    ("bare", "reading"): "completed",
    ("keyed", "before landing"): "completed",
    ("keyed", "after landing"): "completed",
    ("bare", "before landing"): "in_doubt",
    ("bare", "after landing"): "in_doubt",
    # The probe says no, and the write lands later.
    ("probed", "before landing"): "in_doubt",
    ("probed", "after landing"): "completed",
}


def test_its_writes_in_flight_land_once(cluster, bank, capsys):
    sleeper, other, _ = cluster.nodes
    held = {case: cluster.pay_and_hold(sleeper, case[0], "-".join(case).replace(" ", "-"), case[1]) for case in TAKEN_OVER}
    with cluster.stalled(sleeper):
        began = time.monotonic()
        other.settled(held["bare", "reading"][0])
        with capsys.disabled():
            print(f"\nanother node finished a stalled node's run after {time.monotonic() - began:.1f} s")
        assert {case: other.settled(run)["status"] for case, (run, _) in held.items()} == TAKEN_OVER
        for _, hold in held.values():
            hold.release()
        eventually(lambda: all(map(bank.payments, cluster.requests)))

    assert cluster.pay(sleeper, "bare", "awake", wait=60)["status"] == "completed"
    judge(cluster)
    assert len(bank.ledger) == len(TAKEN_OVER) + 1
    assert bank.sent["probed-before-landing"] == 1


def test_each_node_stalls_in_turn_under_load(cluster):
    with under_load(cluster) as load:
        for turn, sleeper in enumerate(cluster.nodes):
            witness, hold = cluster.pay_and_hold(sleeper, "bare", f"witness-{turn}", "reading")
            load.wait_for_writes(10)
            with cluster.stalled(sleeper):
                hold.release()
                load.wait_for_writes(10)
                assert cluster.nodes[turn - 1].settled(witness)["status"] == "completed"
        load.wait_for_writes(10)
    judge(cluster)
