"""examples/stripe against its local server, whose ledger is the judge."""

import json
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

import pytest
import standardwebhooks
import stripe
from example import eventually, kill
from local_stripe import API_KEY, SIGNING_SECRET, LocalStripe
from web import fetch

RETURNS_SECRET = "whsec_bG9jYWwtc2VjcmV0LWZvci10aGUtcmV0dXJucy1kZXNr"
CREATE = "POST /v1/refunds"
CARD = {"payment_id": "pi_card", "amount": 1250}
BANK = {"payment_id": "pi_bank", "amount": 3000}
PAID_ONCE = [("pi_card", 1250)]


@pytest.fixture
def example(copy_of):
    return copy_of("stripe")


@pytest.fixture
def local(example):
    return LocalStripe(example)


@pytest.fixture(autouse=True)
def proxy(example, local, proxy_to):
    proxy = proxy_to(local.url)
    example.env |= {
        "STRIPE_URL": proxy.url,
        "STRIPE_API_KEY": API_KEY,
        "STRIPE_WEBHOOK_SECRET": SIGNING_SECRET,
        "HELPDESK_URL": f"{local.url}/helpdesk",
        "RETURNS_WEBHOOK_SECRET": RETURNS_SECRET,
    }
    return proxy


def refund(example, fields=CARD, subject="cus_100"):
    return example.run("refund", subject, fields)


def serve_with_events(example, local):
    server = example.serve()
    local.control("webhook", url=f"{server.url}/v1/webhooks/stripe")
    return server


def answers(proxy):
    """What Stripe said to each attempt at a refund."""
    return [request.reply and request.reply.status for request in proxy.requests(CREATE)]


def outcomes(local, event_type):
    return [json.loads(sent["answer"])["outcome"] for sent in local.deliveries() if sent["type"] == event_type]


def test_a_refund_is_sent_as_a_form_with_its_key_in_the_metadata(example, local, proxy):
    run = refund(example)
    assert run["output"] == {"refund_id": "re_1", "amount": 1250, "currency": "usd"}
    assert local.refunds() == PAID_ONCE
    [sent] = proxy.requests(CREATE)
    assert dict(parse_qsl(sent.body.decode())) == {
        "payment_intent": "pi_card",
        "amount": "1250",
        "reason": "requested_by_customer",
        "metadata[interlock_key]": sent.headers["idempotency-key"],
        "metadata[interlock_customer]": "cus_100",
    }
    assert sent.headers["stripe-version"] == stripe.api_version
    assert API_KEY not in example.journal()


def test_only_the_customers_own_collected_payment_is_refunded(example, local):
    names = ["pi_missing", "pi_other", "pi_guest", "pi_unpaid", "pi_disputed"]
    missing, other, guest, unpaid, disputed = (refund(example, {**CARD, "payment_id": name})["reason"] for name in names)
    assert missing == other == guest
    assert [missing["step"], unpaid["step"], disputed["step"]] == ["payment", "collected", "pay"]
    assert local.refunds() == []


def test_a_pending_refund_counts_against_what_is_left(example, local):
    assert refund(example, {**BANK, "amount": 5000})["status"] == "waiting"
    assert refund(example, {**BANK, "amount": 3001})["reason"]["step"] == "covered"
    assert refund(example, BANK)["status"] == "waiting"
    assert local.refunds() == [("pi_bank", 5000), ("pi_bank", 3000)]


def test_refunds_past_the_first_ten_count_towards_the_threshold(example, local):
    for _ in range(19):
        local.refund_elsewhere("pi_card", 1000)
    run = refund(example)
    assert (run["approvals"][0]["show"]["refunded"], len(local.refunds())) == (19000, 19)
    assert example.decide(run)["status"] == "completed"
    assert local.refunds()[19:] == PAID_ONCE


def test_a_pending_refund_outlasts_a_restart_and_an_event_ends_its_wait(example, local):
    server = serve_with_events(example, local)
    run = refund(example, BANK)
    assert run["status"] == "waiting"
    assert datetime.fromisoformat(run["deadline"]) - datetime.fromisoformat(run["started_at"]) >= timedelta(hours=1)
    kill(server)
    serve_with_events(example, local)
    assert example.show(run)["status"] == "waiting"
    local.control("refunds/re_1", status="succeeded")
    assert example.ended(run)["output"] == {"refund_id": "re_1", "amount": 3000, "currency": "usd"}
    assert local.refunds() == [("pi_bank", 3000)]


def test_a_refund_that_needs_the_customer_waits_through_each_status(example, local, proxy):
    serve_with_events(example, local)
    run = example.decide(refund(example, {"payment_id": "pi_konbini", "amount": 3000}))
    assert run["status"] == "waiting"
    local.control("refunds/re_1", status="pending")
    eventually(lambda: any(read.reply and read.reply.json()["status"] == "pending" for read in proxy.requests("/re_1")))
    assert example.show(run)["status"] in ("running", "waiting")
    local.control("refunds/re_1", status="succeeded")
    assert example.ended(run)["output"] == {"refund_id": "re_1", "amount": 3000, "currency": "jpy"}


@pytest.mark.parametrize("call", [CREATE, "GET /v1/refunds/re_1"])
def test_an_event_that_comes_before_the_wait_is_not_lost(example, local, proxy, call):
    serve_with_events(example, local)
    with proxy.hold_reply(call) as held:
        example.start_run("refund", "cus_100", BANK)
        held.wait()
        local.control("refunds/re_1", status="succeeded")
        local.deliveries()
    assert proxy.requests(call)[0].reply.json()["status"] == "pending"
    [run] = example.runs()
    assert example.ended(run)["status"] == "completed"


def test_a_refund_that_fails_is_not_completed_and_is_reported(example, local):
    serve_with_events(example, local)
    run = refund(example, BANK)
    local.control("refunds/re_1", status="failed")
    run = example.ended(run)
    assert (run["status"], run["reason"]["step"], run["needs_attention"]) == ("refused", "succeeded", True)
    [ticket] = eventually(lambda: local.ledger()["tickets"])
    assert ticket == {"customer": "cus_100", "refund_id": "re_1", "amount": 3000, "currency": "usd", "task": "pay_another_way"}


def test_an_event_that_comes_twice_starts_one_run(example, local):
    serve_with_events(example, local)
    assert refund(example)["status"] == "completed"
    local.control("refunds/re_1", status="failed")
    assert outcomes(local, "refund.failed") == ["accepted", "repeated"]
    _, report = example.runs()
    assert (example.ended(report)["status"], report["caller"], report["subject"]) == ("completed", "webhook:stripe", "cus_100")
    assert len(local.ledger()["tickets"]) == 1


def test_events_about_others_refunds_are_taken_and_start_nothing(example, local):
    serve_with_events(example, local)
    local.refund_elsewhere("pi_card", 1250)
    local.control("refunds/re_1", status="failed")
    assert len(local.deliveries()) == 6
    assert example.runs() == []


def test_an_event_with_a_bad_or_stale_signature_does_nothing(example, local):
    refund(example)
    failed = local.control("refunds/re_1", status="failed")
    url = f"{example.serve().url}/v1/webhooks/stripe"
    body = json.dumps({"id": "evt_9", "object": "event", "type": "refund.failed", "data": {"object": failed}})
    sign = stripe.WebhookSignature.generate_signature_header
    for signature in [
        "",
        sign(body, "whsec_another"),
        sign(body + " ", SIGNING_SECRET),
        sign(body, SIGNING_SECRET, int(time.time()) - 301),
        sign(body, SIGNING_SECRET).replace("v1=", "v0="),
    ]:
        assert fetch("POST", url, body, {"stripe-signature": signature}).status == 401, signature
    assert len(example.runs()) == 1
    assert fetch("POST", url, body, {"stripe-signature": sign(body, SIGNING_SECRET)}).json()["outcome"] == "accepted"
    eventually(lambda: local.ledger()["tickets"])


def test_a_standard_webhook_pays_once_also_across_a_restart(example, local):
    body = json.dumps({"type": "return.received", "data": {"customer": "cus_100", "payment_intent": "pi_card", "amount": 1250}})

    def post(server, age=timedelta(), signed_id="msg_1"):
        at = datetime.now(UTC) - age
        signature = standardwebhooks.Webhook(RETURNS_SECRET).sign(signed_id, at, body)
        headers = {"webhook-id": "msg_1", "webhook-timestamp": str(int(at.timestamp())), "webhook-signature": signature}
        return fetch("POST", f"{server.url}/v1/webhooks/returns", body, headers)

    server = example.serve()
    assert [post(server, age=timedelta(minutes=6)).status, post(server, signed_id="msg_2").status] == [401, 401]
    assert post(server).json()["outcome"] == "accepted"
    kill(server)
    assert post(example.serve()).json()["outcome"] == "repeated"
    [run] = example.runs()
    assert example.ended(run)["status"] == "completed"
    assert local.refunds() == PAID_ONCE


def test_a_saved_500_is_settled_by_finding_this_runs_refund_among_equal_ones(example, local, proxy):
    refund(example)
    local.control("fault", next="500_after")
    with proxy.hold_reply(CREATE) as held:
        process = example.start_run("refund", "cus_100", CARD)
        held.wait()
        for _ in range(11):
            local.refund_elsewhere("pi_card", 1250)
    assert json.load(process.stdout)["output"]["refund_id"] == "re_2"
    assert answers(proxy) == [200, 500, 500, 500]
    assert local.refunds() == 13 * PAID_ONCE


def test_a_saved_500_with_no_refund_is_not_believed_at_once(example, local):
    refund(example)
    local.control("fault", next="500_before")
    run = refund(example)
    assert (run["status"], run["output"]) == ("waiting", None)
    assert local.refunds() == PAID_ONCE


def test_a_saved_500_with_no_refund_fails_in_the_end_and_a_new_run_pays(example, local):
    example.edit("tools.yaml", "settle: 12h", "settle: 1ms")
    example.edit("tools.yaml", "timeout: 30s", "timeout: 2s")
    example.edit("interlock.yaml", "    outage: 2h\n", "")
    local.refund_elsewhere("pi_card", 1250)
    local.control("fault", next="500_before")
    run = refund(example)
    assert (run["status"], run["standing_writes"]) == ("failed", [])
    assert local.refunds() == PAID_ONCE
    assert refund(example)["output"]["refund_id"] == "re_2"


def test_a_probe_does_not_take_part_of_the_list_for_a_no(example, local, proxy):
    local.control("fault", next="500_after")
    with proxy.hold_reply(CREATE) as held:
        process = example.start_run("refund", "cus_100", CARD)
        held.wait()
        for _ in range(100):
            local.refund_elsewhere("pi_card", 1)
    assert json.load(process.stdout)["status"] == "in_doubt"
    assert local.refunds().count(PAID_ONCE[0]) == 1


def test_a_429_is_tried_again(example, local, proxy):
    local.control("fault", next="429")
    assert refund(example)["status"] == "completed"
    assert (answers(proxy), local.refunds()) == ([429, 200], PAID_ONCE)


def test_a_lost_reply_is_replayed(example, local, proxy):
    proxy.lose_reply(CREATE)
    assert refund(example)["output"]["refund_id"] == "re_1"
    assert proxy.requests(CREATE)[1].reply.headers["idempotent-replayed"] == "true"
    assert local.refunds() == PAID_ONCE


def test_an_expired_api_key_is_our_fault_and_a_retry_with_the_new_one_finishes(example, local, proxy):
    with proxy.hold_request(CREATE) as held:
        process = example.start_run("refund", "cus_100", CARD)
        held.wait()
        example.env["STRIPE_API_KEY"] = local.control("roll_key")["key"]
    run = json.load(process.stdout)
    assert (run["status"], run["reason"]["kind"], local.refunds()) == ("failed", "tool", [])
    assert "401" in run["reason"]["message"]
    assert example.ask("runs", "retry", run["id"])["status"] == "completed"
    assert (answers(proxy), local.refunds()) == ([401, 200], PAID_ONCE)


def test_an_outage_parks_the_run_which_then_carries_on(example, local, proxy):
    example.serve()
    with proxy.refusing():
        run = refund(example)
        assert run["waiting_for"]["outage"]["backend"] == "stripe"
    assert example.ended(run)["status"] == "completed"
    assert local.refunds() == PAID_ONCE


@pytest.mark.parametrize("down", [CREATE, ""], ids=["only_writes", "everything"])
def test_an_outage_that_begins_at_the_write_is_outlasted(example, local, proxy, down):
    example.serve()
    with proxy.answer(503, lambda request: proxy.requests(CREATE) and request.matches(down)):
        run = refund(example)
        assert (run["status"], local.refunds()) == ("waiting", [])
    assert example.ended(run)["status"] == "completed"
    assert local.refunds() == PAID_ONCE


def test_a_kill_while_stripe_is_at_work_pays_once(example, local, proxy):
    server = example.serve()
    local.control("fault", next="stall")
    example.start_run("refund", "cus_100", CARD)
    local.await_fault()
    kill(server)
    with proxy.hold_reply(CREATE) as held:
        example.serve()
        held.wait()
        local.control("release")
        eventually(local.refunds)
    [run] = example.runs()
    assert example.ended(run)["output"]["refund_id"] == "re_1"
    assert (answers(proxy), local.refunds()) == ([200, 409, 200], PAID_ONCE)


def test_after_a_kill_and_a_day_the_dropped_key_is_not_sent_again(example, local, proxy):
    example.edit("tools.yaml", "lifetime: 24h", "lifetime: 1s")
    with proxy.hold_reply(CREATE) as held:
        process = example.start_run("refund", "cus_100", CARD)
        held.wait()
        kill(process)
    local.control("age_keys", hours=24)
    [run] = example.ask("resume")
    assert run["output"]["refund_id"] == "re_1"
    assert (answers(proxy), local.refunds()) == ([200], PAID_ONCE)


def test_the_readme(copy_of):
    example = copy_of("stripe")
    backend, engine, refunds, bank = example.readme_blocks()
    # Each needs the other's address, and neither port is known before it starts.
    url = example.listen("bash", "-c", backend.partition(" --webhook ")[0].replace("7412", "0")).url
    server = example.listen("bash", "-c", engine.replace("http://127.0.0.1:7412", url).rstrip() + " --listen 127.0.0.1:0")
    fetch("POST", f"{url}/local/webhook", "url=" + backend.split()[-1].replace("http://127.0.0.1:7410", server.url))
    assert [example.shell(line).returncode for line in refunds.splitlines()] == [0, 4]
    assert example.shell("set -e\n" + bank.replace("http://127.0.0.1:7412", url)).returncode == 0
    eventually(lambda: [run["status"] for run in example.runs()] == 3 * ["completed"])
    assert [ticket["refund_id"] for ticket in fetch("GET", f"{url}/local/ledger").json()["tickets"]] == ["re_1"]
