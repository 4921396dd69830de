"""One wrong bit in the journal. It must never pass for data, nor for the absence of any."""

import re
from contextlib import contextmanager

import pytest
from bits import flipped
from judge import judge
from node import Problem


def segments(deployment):
    return sorted((deployment.store / "journal").glob("*.seg"))


def assert_stops_at(node, segment, offset):
    before = segment.read_bytes()
    node.start_in_vain()
    named = re.search(rf"{re.escape(str(segment))} is damaged at offset (\d+)", node.log())
    assert named and int(named[1]) <= offset, node.log()
    assert segment.read_bytes() == before


@pytest.mark.parametrize("pattern", [rb'"reference":"last', rb"FRAM", rb'"reference":"first'], ids=["last frame", "its header", "earlier frame"])
def test_in_the_newest_segment_it_stops_the_server(embedded, pattern):
    [node] = embedded.nodes
    embedded.pay(node, "bare", "first", wait=60)
    # The last frame is then the intent of a write that has landed. Dropped as torn, it would be paid again.
    embedded.pay_and_hold(node, "bare", "last", "after landing")
    embedded.crash(node)
    # The index hears of a frame a moment after its sync, or else at the next opening.
    embedded.ask("pauses")

    [segment] = segments(embedded)
    with flipped(segment, pattern) as offset:
        assert_stops_at(node, segment, offset)
    node.start()
    judge(embedded)


def stop_in_a_new_segment(deployment):
    """Gives the old one, which opening does not read through."""
    [node] = deployment.nodes
    while len(segments(deployment)) < 2:
        deployment.pay(node, "keyed", f"padding-{len(deployment.requests)}", wait=60, padding="x" * 1_000_000)
    node.stop()
    return segments(deployment)[0]


@contextmanager
def serving_over_old_damage(deployment, pattern):
    [node] = deployment.nodes
    with flipped(stop_in_a_new_segment(deployment), pattern):
        node.start()
        yield
        node.stop()
    node.start()


def assert_names_the_damage(request):
    with pytest.raises(Problem) as raised:
        request()
    assert raised.value.status == 500 and "0000000001.seg is damaged at offset" in raised.value.detail


def test_an_old_run_is_not_paid_again_for_its_key(embedded):
    [node] = embedded.nodes
    run = embedded.pay(node, "bare", "old", wait=60)
    with serving_over_old_damage(embedded, rb'"reference":"old'):
        assert_names_the_damage(lambda: embedded.repeat(node, "old"))
        assert_names_the_damage(lambda: node.call(f"runs/{run['id']}/retry", {}))
        assert embedded.pay(node, "bare", "new", wait=60)["status"] == "completed"
        export = embedded.command("audit", "export", "--output", str(embedded.folder / "partial.jsonl"))
        assert export.returncode == 1 and not (embedded.folder / "partial.jsonl").exists()
    judge(embedded)


def test_an_old_run_in_doubt_keeps_its_lock(embedded, bank):
    [node] = embedded.nodes
    bank.cut_off["old"] = "after landing"
    old = embedded.pay(node, "bare", "old", wait=60)
    with serving_over_old_damage(embedded, rb'"reference":"old'):
        behind = embedded.pay(node, "bare", "behind", wait=60, account="old")
        assert behind["waiting_for"] == {"run": old["id"]}
        assert_names_the_damage(lambda: node.call(f"runs/{old['id']}/cancel", {}))
    judge(embedded)


def test_an_old_budget_is_not_taken_for_an_empty_one(embedded):
    [node] = embedded.nodes
    # So many amounts that the index holds only their place in the journal.
    for number in range(50):
        embedded.pay(node, "bare", f"r{number}", "spent", wait=60, amount=5)
    with serving_over_old_damage(embedded, rb'"spent":\[(\[[^\]]*\],){49}\["2'):
        assert_names_the_damage(lambda: embedded.pay(node, "bare", "over", "spent", wait=60))
    assert embedded.repeat(node, "over", wait=60)["reason"]["kind"] == "limit"
    judge(embedded)


def test_an_old_pause_still_holds(embedded):
    [node] = embedded.nodes
    node.call("pause", {"tool": "pay.bare", "comment": "paying twice"})
    with serving_over_old_damage(embedded, rb"paying twice"):
        assert embedded.pay(node, "bare", "held", wait=60)["waiting_for"] == {"pause": {"tool": "pay.bare"}}
    node.call("unpause", {"tool": "pay.bare"})
    judge(embedded)


@pytest.mark.parametrize("pattern", [rb'"name":"job', rb"args.amount <= 100"], ids=["a token", "a rule"])
def test_an_old_token_or_a_rule_in_force_stops_the_server(embedded, pattern):
    [node] = embedded.nodes
    embedded.pay(node, "bare", "old", wait=60)
    segment = stop_in_a_new_segment(embedded)
    with flipped(segment, pattern, 0) as offset:
        assert_stops_at(node, segment, offset)
    node.start()
    judge(embedded)
