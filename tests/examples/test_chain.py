"""examples/chain against its backends, whose ledger is the judge."""

import json
import time
from urllib.parse import parse_qsl

import pytest
from example import eventually, kill
from web import fetch

SMALL = {"order_id": "o-1", "credit": 5}
LARGE = {"order_id": "o-2", "credit": 5}
CLOSED_CARD = {"order_id": "o-3", "credit": 5}
WHOLE_CHAIN = [
    ("hold", "o-1"),
    ("refund", "o-1", 59.9),
    ("restock", "o-1", "mug", 2),
    ("restock", "o-1", "tea", 1),
    ("credit", "c-100", 5),
]
RELEASED = [("hold", "o-3"), ("release", "o-3")]
SECRETS = {"WAREHOUSE_SECRET": "local-secret", "PAYMENTS_SECRET": "local-secret", "PAYMENTS_REFRESH_TOKEN": "local-refresh-token"}
FIELDS = ["write", "order_id", "customer_id", "sku", "quantity", "amount"]


def ledger_at(url):
    writes = fetch("GET", f"{url}/local/ledger").json()["writes"]
    return [tuple(write[field] for field in FIELDS if field in write) for write in writes]


def is_write(request):
    return "idempotency-key" in request.headers


@pytest.fixture
def example(copy_of):
    return copy_of("chain")


@pytest.fixture
def proxy(example, proxy_to):
    proxy = proxy_to(example.listen("python3", "server.py", "--port", "0").url)
    example.env |= {"BACKENDS_URL": proxy.url, **SECRETS}
    return proxy


@pytest.fixture
def ledger(proxy):
    return lambda: ledger_at(proxy.backend)


def cancel(example, fields=SMALL):
    return example.run("cancel-order", "c-100", fields)


def credit(example, amount):
    return example.run("issue-credit", "c-100", {"amount": amount})


def test_the_chain_is_one_run_that_gives_its_childrens_output(example, ledger):
    assert cancel(example)["output"] == {"refund_id": "refund-2", "refunded": 59.9, "restocked": 3, "credit_id": "credit-5"}
    assert (ledger(), len(example.runs())) == (WHOLE_CHAIN, 1)


def test_one_card_has_every_write_and_one_vote_lets_them_all_go(example, ledger):
    run = cancel(example, LARGE)
    [card] = example.ask("approvals", "list")
    writes = [write["tool"] for write in card["writes"] if not write.get("undo")]
    assert writes == ["parcel.hold", "payment.refund", "stock.put_back", "stock.put_back", "credit.issue"]
    assert ledger() == []
    assert example.decide(run)["status"] == "completed"
    assert ledger() == [
        ("hold", "o-2"),
        ("refund", "o-2", 480),
        ("restock", "o-2", "grinder", 1),
        ("restock", "o-2", "kettle", 2),
        ("credit", "c-100", 5),
    ]


def test_a_child_that_rests_on_its_parent_cannot_be_started_alone(example, ledger):
    done = example.command("run", "refund-order", "--subject", "c-100", "--input", '{"order_id": "o-1", "amount": 5}')
    assert (done.returncode, ledger()) == (2, [])
    assert "child" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("call: payment.get\n    with:\n      order_id: ${{ input.order_id }}", "call: payment.get\n    with:\n      order_id: o-9", "E041"),
        ("workflow: stop-warehouse\n", "workflow: stop-warehouse\n    if: input.credit > 0\n", "E042"),
        ("amount: ${{ steps.owed }}", "amount: ${{ input.order_id }}", "E024"),
        ("steps.refund.refund_id", "steps.refund.id", "E022"),
    ],
)
def test_the_check_sees_through_children(example, old, new, code):
    example.edit("workflows/cancel-order.yaml", old, new)
    assert code in {finding["code"] for finding in example.ask("check")["diagnostics"]}


def test_a_rejected_refund_releases_the_hold(example, ledger):
    run = cancel(example, CLOSED_CARD)
    assert (run["status"], run["reason"]["step"], run["standing_writes"]) == ("refused", "refund.pay", [])
    assert ledger() == RELEASED


@pytest.mark.parametrize(
    ("call", "status", "landed"), [("/restock", 422, 2), ('"tea"', 403, 3), ("/credit", 422, 4)], ids=["first_line", "second_line", "credit"]
)
def test_after_the_refund_a_failure_releases_nothing_and_a_retry_finishes(example, proxy, ledger, call, status, landed):
    with proxy.answer(status, call):
        run = cancel(example)
    assert (run["status"], run["needs_attention"], ledger()) == ("failed", True, WHOLE_CHAIN[:landed])
    assert example.ask("runs", "retry", run["id"])["status"] == "completed"
    assert ledger() == WHOLE_CHAIN


@pytest.mark.parametrize(
    ("child", "left"),
    [("refund-order", [("hold", "o-1"), ("release", "o-1")]), ("restock-line", WHOLE_CHAIN[:2])],
)
def test_a_cancellation_releases_the_hold_only_before_the_refund(example, ledger, child, left):
    example.serve()
    example.ask("pause", "--workflow", child)
    run = cancel(example)
    assert run["waiting_for"] == {"pause": {"workflow": child}}
    assert example.ask("runs", "cancel", run["id"])["status"] == "cancelled"
    assert ledger() == left


def test_a_pause_on_a_child_holds_its_write_until_it_ends(example, ledger):
    example.serve()
    example.ask("pause", "--workflow", "issue-credit")
    run = cancel(example)
    assert (run["status"], ledger()) == ("waiting", WHOLE_CHAIN[:4])
    example.ask("unpause", "--workflow", "issue-credit")
    assert (example.ended(run)["status"], ledger()) == ("completed", WHOLE_CHAIN)


def test_two_chains_on_one_order_take_turns(example, proxy, ledger):
    # Otherwise the wallet's lock would keep them apart as well.
    example.edit("tools.yaml", "wallet:${{ args.customer_id }}", "wallet:${{ caller.session }}")
    example.serve()
    # Until the hold arrives, the backends would let a second chain through as well.
    with proxy.answer(503, "/hold"):
        first, second = cancel(example), cancel(example)
        assert second["waiting_for"] == {"run": first["id"]}
    first, second = example.ended(first), example.ended(second)
    assert (first["status"], second["status"], second["reason"]["step"]) == ("completed", "refused", "unrefunded")
    assert ledger() == WHOLE_CHAIN


def test_a_chain_uses_up_the_allowance_of_the_child_alone(example, ledger):
    cancel(example)
    assert credit(example, 15.01)["reason"]["kind"] == "limit"
    assert credit(example, 15)["status"] == "completed"
    assert ledger() == [*WHOLE_CHAIN, ("credit", "c-100", 15)]


def test_the_child_alone_uses_up_the_allowance_of_a_chain_and_the_hold_stays(example, ledger):
    credit(example, 16)
    reason = cancel(example)["reason"]
    assert (reason["kind"], reason["step"]) == ("limit", "credit.allowance")
    assert ledger() == [("credit", "c-100", 16), *WHOLE_CHAIN[:4]]


def test_runs_together_keep_to_the_warehouses_rate_and_share_a_token(example, proxy, ledger):
    example.edit("interlock.yaml", "rate: 20/s", "rate: 8/s")
    example.serve()
    began = time.monotonic()
    orders = {"c-100": "o-1", "c-200": "o-5", "c-300": "o-6"}
    processes = [example.start_run("cancel-order", customer, {"order_id": order}) for customer, order in orders.items()]
    assert [json.load(process.stdout)["status"] for process in processes] == 3 * ["completed"]
    arrivals = sorted(request.at - began for request in proxy.requests("/warehouse/") if not request.matches("/token"))
    assert len(arrivals) >= len(ledger()) == 12
    # A slow machine can only make a call later.
    assert all(at >= earlier_calls / 8 for earlier_calls, at in enumerate(arrivals))
    assert len(proxy.requests("/warehouse/token")) == 1


@pytest.mark.parametrize(("fields", "writes", "attempts"), [(SMALL, WHOLE_CHAIN, 10), (CLOSED_CARD, RELEASED, 5)])
def test_a_lost_reply_at_each_write_and_undo_repeats_none(example, proxy, ledger, fields, writes, attempts):
    for call in ["/hold", "/release", '"mug"', '"tea"', "/credit", lambda sent: "/refund" in sent.path and b"o-1" in sent.body]:
        proxy.lose_reply(call)
    assert cancel(example, fields)["standing_writes"] == []
    assert (ledger(), len(proxy.requests(is_write))) == (writes, attempts)


def test_a_refund_in_doubt_keeps_the_hold(example, proxy, ledger):
    # The rejection of a second attempt says nothing of the first.
    proxy.lose_reply("/refund")
    run = cancel(example, CLOSED_CARD)
    assert (run["status"], run["in_doubt"]["step"], ledger()) == ("in_doubt", "refund.pay", RELEASED[:1])
    example.ask("runs", "resolve", run["id"], "--not-applied", "--comment", "The bank has no such refund.")
    assert ledger() == RELEASED


@pytest.mark.parametrize("call", ["/hold", "/refund", '"tea"'])
def test_a_token_that_expires_on_the_way_is_replaced(example, proxy, ledger, call):
    with proxy.hold_request(call) as held:
        process = example.start_run("cancel-order", "c-100", SMALL)
        held.wait()
        fetch("POST", f"{proxy.backend}/local/expire_tokens")
    assert (json.load(process.stdout)["status"], ledger()) == ("completed", WHOLE_CHAIN)
    assert [request.reply.status for request in proxy.requests(call)] == [401, 201]
    grants = [request.reply.json() for request in proxy.requests("/token")]
    tokens = [token for grant in grants for name, token in grant.items() if name.endswith("_token")]
    journal = example.journal()
    assert "o-1" in journal
    assert [secret for secret in [*tokens, *SECRETS.values()] if secret in journal] == []


def test_each_command_goes_on_from_the_last_refresh_token(example, proxy, ledger):
    cancel(example)
    assert cancel(example, CLOSED_CARD)["status"] == "refused"
    first, second = proxy.requests("/payments/token")
    assert dict(parse_qsl(second.body.decode()))["refresh_token"] == first.reply.json()["refresh_token"]
    assert ledger() == WHOLE_CHAIN + RELEASED


def test_an_outage_at_each_write_parks_the_run_which_then_carries_on(example, proxy, ledger):
    example.serve()
    calls = [("/hold", "warehouse"), ("/refund", "payments"), ('"mug"', "warehouse"), ('"tea"', "warehouse"), ("/credit", "wallet")]
    outages = [proxy.answer(503, call) for call, _ in calls]
    run = cancel(example)
    for landed, (outage, (_, backend)) in enumerate(zip(outages, calls, strict=True)):
        with outage:
            outage.wait()
            parked = eventually(lambda: (now := example.show(run))["status"] != "running" and now)
            assert (parked["waiting_for"]["outage"]["backend"], ledger()) == (backend, WHOLE_CHAIN[:landed])
    assert (example.ended(run)["status"], ledger()) == ("completed", WHOLE_CHAIN)


@pytest.mark.parametrize(
    ("last_write", "left"), [("/hold", [("hold", "o-1"), ("release", "o-1")]), ("/refund", WHOLE_CHAIN[:2])]
)
def test_an_outage_that_lasts_too_long_releases_the_hold_only_before_the_refund(example, proxy, ledger, last_write, left):
    example.edit("interlock.yaml", "outage: 2h", "outage: 1s")
    example.serve()
    proxy.answer(503, lambda request: proxy.requests(last_write) and request.matches("/shop/"))
    assert (example.ended(cancel(example))["status"], ledger()) == ("failed", left)


def test_runs_that_are_parked_outlast_a_restart(example, proxy, ledger):
    server = example.serve()
    with proxy.refusing():
        runs = [cancel(example), example.run("cancel-order", "c-200", {"order_id": "o-5"})]
        assert [run["status"] for run in runs] == ["waiting", "waiting"]
        kill(server)
        example.serve()
    assert [example.ended(run)["status"] for run in runs] == ["completed", "completed"]
    assert [write for write in ledger() if write[1] != "o-5"] == WHOLE_CHAIN
    assert len(ledger()) == 9


@pytest.mark.parametrize("arrived", [True, False], ids=["after_it_landed", "before_it_arrived"])
def test_a_kill_at_each_write_repeats_none_and_skips_none(example, proxy, ledger, arrived):
    calls = ["/hold", "/refund", '"mug"', '"tea"', "/credit"]
    holds = [proxy.hold_reply(call) if arrived else proxy.hold_request(call, deliver=False) for call in calls]
    process = example.start_run("cancel-order", "c-100", SMALL)
    for before, held in enumerate(holds):
        with held:
            held.wait()
            kill(process)
        assert ledger() == WHOLE_CHAIN[: before + arrived]
        process = example.start("resume")
    [run] = json.load(process.stdout)
    assert (run["status"], ledger()) == ("completed", WHOLE_CHAIN)


def test_a_kill_at_the_undo_releases_once(example, proxy, ledger):
    with proxy.hold_reply("/release") as held:
        process = example.start_run("cancel-order", "c-100", CLOSED_CARD)
        held.wait()
        kill(process)
    [run] = example.ask("resume")
    assert (run["status"], run["standing_writes"], ledger()) == ("refused", [], RELEASED)


def test_the_readme(example):
    backends, engine, runs, outage = example.readme_blocks()
    url = example.listen("bash", "-c", backends.replace("7413", "0")).url
    engine, outage = (block.replace("http://127.0.0.1:7413", url) for block in [engine, outage])
    example.listen("bash", "-c", engine.rstrip() + " --listen 127.0.0.1:0")
    assert [example.shell(line).returncode for line in runs.splitlines()] == [0, 3, 3, 4, 0]
    assert example.decide(example.runs()[-1])["status"] == "completed"
    assert [example.shell(line).returncode for line in outage.splitlines() if not line.startswith("sleep")] == [0, 4, 0, 0]
    assert example.ended(example.runs()[-1])["status"] == "completed"
    chain = ["hold", "refund", "restock", "restock", "credit"]
    assert [write[0] for write in ledger_at(url)] == [*chain, "hold", "release", *chain, *chain]
