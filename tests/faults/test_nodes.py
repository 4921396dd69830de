"""What runs share holds across nodes, whichever of them a caller reaches."""

import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from judge import judge
from node import Problem, Unreachable
from waiting import eventually


def at_once(cluster, count, request):
    """Gives `request(node, number)` for each number, with the nodes in turn."""
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda number: request(cluster.nodes[number % 3], number), range(count)))


def code_of(request):
    with pytest.raises(Problem) as raised:
        request()
    return raised.value.code


def test_runs_on_one_account_take_turns(cluster, bank):
    at_once(cluster, 12, lambda node, number: cluster.pay(node, "bare", f"r{number}", account="shared"))
    judge(cluster)
    assert len(bank.ledger) == 3


def test_a_limit_is_used_to_the_full_and_no_further(cluster, bank):
    at_once(cluster, 24, lambda node, number: cluster.pay(node, "bare", f"r{number}", customer="shared"))
    judge(cluster)
    assert len(bank.ledger) == 8


def test_a_request_key_has_one_run(cluster, bank):
    for reference in "abcde":
        runs = at_once(cluster, 9, lambda node, _, key=reference: cluster.pay(node, "bare", key, wait=60))
        assert {run["status"] for run in runs} == {"completed"}
    judge(cluster)
    assert len(bank.ledger) == 5


def test_of_different_requests_with_one_key_only_one_is_taken(cluster, bank):
    """They share no lock, which would also have made them take turns."""

    def ask(node, number, key):
        fields = {"reference": key, "account": f"{key}{number}", "amount": 30}
        try:
            return node.call("runs?wait=60", {"workflow": "bare", "subject": f"c{number}", "key": key, "input": fields})["status"]
        except Problem as problem:
            return problem.code

    for key in "abcde":
        assert sorted(at_once(cluster, 9, partial(ask, key=key))) == ["completed"] + ["key_reused"] * 8
    assert [payment.reference for payment in bank.ledger] == list("abcde")


def test_votes_are_counted_together_and_each_person_once(cluster, bank):
    first, second, third = cluster.nodes
    cluster.add_approvers("ann", "bo", "cy")
    run = cluster.pay(first, "reviewed", "one-by-one", wait=60)
    second.approve(run, "ann")
    assert code_of(lambda: third.approve(run, "ann")) == "second_vote"
    assert not bank.sent
    third.approve(run, "bo")

    run = cluster.pay(first, "reviewed", "at-once", wait=60)

    def vote(node, number):
        try:
            node.approve(run, ("ann", "bo", "cy")[number])
        except Problem as problem:
            return problem.code
        return "counted"

    assert sorted(at_once(cluster, 3, vote)) == ["approval_closed", "counted", "counted"]
    judge(cluster)
    assert len(bank.ledger) == 2


def test_a_pause_holds_a_run_that_another_node_is_about_to_pay(cluster, bank):
    first, second, third = cluster.nodes
    run, hold = cluster.pay_and_hold(first, "bare", "r", "reading")
    second.call("pause", {"tool": "pay.bare"})
    hold.release()
    assert third.until(run, "waiting", "completed")["waiting_for"] == {"pause": {"tool": "pay.bare"}}
    assert not bank.sent
    third.call("unpause", {"tool": "pay.bare"})
    assert second.settled(run)["status"] == "completed"
    judge(cluster)


def test_another_nodes_run_can_be_cancelled_unless_its_write_is_in_flight(cluster, bank):
    first, second, _ = cluster.nodes
    early, reading = cluster.pay_and_hold(first, "bare", "early", "reading")
    late, writing = cluster.pay_and_hold(first, "bare", "late", "before landing")
    assert cluster.hear("early", second.call(f"runs/{early['id']}/cancel?wait=60", {}))["status"] == "cancelled"
    assert code_of(lambda: second.call(f"runs/{late['id']}/cancel", {})) == "write_unsettled"
    reading.release()
    writing.release()
    judge(cluster)
    assert list(bank.sent) == ["late"]


def test_each_timer_fires_once(cluster, bank):
    runs = at_once(cluster, 12, lambda node, number: cluster.pay(node, "hurried", f"r{number}"))
    eventually(lambda: len(bank.notices) >= len(runs))
    judge(cluster)
    assert sorted((it["id"], it["reason"]["kind"]) for it in bank.notices) == sorted((it["id"], "expired") for it in runs)


def test_a_notice_that_one_node_is_delivering_is_left_alone_by_the_others(cluster, bank):
    runs = at_once(cluster, 4, lambda node, number: cluster.pay(node, "reviewed", f"r{number}", wait=60))
    hold = bank.hold("r0", "notice")
    # Each node has a notice of its own to deliver, and would find the first still owed.
    for node, run in zip([cluster.nodes[0], *cluster.nodes], runs):
        node.call(f"runs/{run['id']}/cancel", {})
        eventually(lambda run=run: run["id"] in [it["id"] for it in bank.notices])
    hold.release()
    judge(cluster)
    assert [it["id"] for it in bank.notices] == [it["id"] for it in runs]


def test_the_last_node_fires_the_timers_and_delivers_the_notices_of_the_others(cluster, bank):
    *others, _ = cluster.nodes
    runs = [cluster.pay(node, "hurried", f"r{number}", wait=60) for number, node in enumerate(others)]
    for node in others:
        cluster.crash(node)
    eventually(lambda: {it["id"] for it in bank.notices} == {it["id"] for it in runs})
    judge(cluster)


def tighten(node):
    tools, draft = node.project / "tools.yaml", node.project / ".draft"
    draft.write_text(tools.read_text().replace("args.amount <= 100", "args.amount <= 50"))
    draft.rename(tools)
    large = {"workflow": "bare", "subject": "dry", "input": {"reference": "dry", "account": "dry", "amount": 60}}
    eventually(lambda: node.call("dry-runs", large)["status"] == "refused")


def test_a_rule_that_is_tightened_on_one_node_holds_on_all(cluster, bank):
    old, new, _ = cluster.nodes

    def pay_through_the_old_node(stage):
        large, small = cluster.pay(old, "bare", f"large-{stage}", amount=60), cluster.pay(old, "bare", f"small-{stage}")
        assert (new.settled(large)["reason"] or {}).get("kind") == "interlock"
        assert new.settled(small)["status"] == "completed"

    tighten(new)
    pay_through_the_old_node("running")
    old.stop()
    old.start()
    pay_through_the_old_node("restarted")
    tighten(old)
    pay_through_the_old_node("updated")
    judge(cluster)


def is_listening(node):
    try:
        return node.call("me")
    except (Unreachable, Problem):
        return False


def test_a_node_that_is_stopped_hears_out_its_write_and_leaves_the_rest_to_the_others(cluster):
    leaver, other, _ = cluster.nodes
    reading, _ = cluster.pay_and_hold(leaver, "bare", "reading", "reading")
    writing, hold = cluster.pay_and_hold(leaver, "bare", "writing", "after landing")
    leaver.signal(signal.SIGTERM)
    eventually(lambda: not is_listening(leaver))
    hold.release()
    assert leaver.exit_code() == 0
    assert [other.settled(run)["status"] for run in (reading, writing)] == ["completed"] * 2
    judge(cluster)
