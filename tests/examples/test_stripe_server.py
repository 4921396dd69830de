"""The local server keeps to what Stripe documents, with Stripe's own client as the witness."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import stripe
from local_stripe import API_KEY, SIGNING_SECRET, LocalStripe
from web import fetch

REFUND = {"payment_intent": "pi_card", "amount": 100}
KEY = {"idempotency_key": "k-1"}


@pytest.fixture
def local(copy_of):
    return LocalStripe(copy_of("stripe"))


@pytest.fixture
def api(local, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(stripe, "enable_telemetry", False)
    return stripe.StripeClient(API_KEY, base_addresses={"api": local.url}, max_network_retries=0).v1


def error_of(call, *arguments):
    with pytest.raises(stripe.StripeError) as caught:
        call(*arguments)
    return caught.value


def test_the_client_reads_a_payment_and_makes_a_refund(api):
    payment = api.payment_intents.retrieve("pi_bank")
    assert (type(payment), payment.customer, payment.amount_received) == (stripe.PaymentIntent, "cus_100", 8000)
    made = api.refunds.create({"payment_intent": "pi_bank", "metadata": {"note": "a&b=c ü"}})
    refund = api.refunds.retrieve(made.id)
    assert (type(refund), refund.amount, refund.status, refund.metadata["note"]) == (stripe.Refund, 8000, "pending", "a&b=c ü")
    assert error_of(api.refunds.create, {"payment_intent": "pi_bank"}).code == "charge_already_refunded"
    assert error_of(api.refunds.retrieve, "re_9").code == "resource_missing"


def test_every_field_is_one_that_the_client_declares(local, api):
    api.refunds.create(REFUND)
    refund = local.control("refunds/re_1", status="failed")
    assert refund.keys() <= stripe.Refund.__annotations__.keys()
    assert api.payment_intents.retrieve("pi_card").to_dict().keys() <= stripe.PaymentIntent.__annotations__.keys()


def test_only_forms_are_taken(local):
    assert fetch("POST", f"{local.url}/v1/refunds", REFUND, {"authorization": f"Bearer {API_KEY}"}).status == 400
    assert local.refunds() == []


def test_lists_are_paged_newest_first(api):
    made = [api.refunds.create(REFUND).id for _ in range(12)]
    page = api.refunds.list({"payment_intent": "pi_card"})
    assert (len(page.data), page.has_more) == (10, True)
    assert [refund.id for refund in page.auto_paging_iter()] == made[::-1]


def test_a_key_gives_its_first_reply_for_24_hours(local, api):
    first = api.refunds.create(REFUND, KEY)
    local.control("age_keys", hours=23)
    again = api.refunds.create(REFUND, KEY)
    assert (again.id, again.last_response.headers["Idempotent-Replayed"]) == (first.id, "true")
    assert isinstance(error_of(api.refunds.create, {**REFUND, "amount": 101}, KEY), stripe.IdempotencyError)
    local.control("age_keys", hours=1)
    assert api.refunds.create(REFUND, KEY).id != first.id


@pytest.mark.parametrize(("fault", "refunds"), [("500_before", 0), ("500_after", 1)])
def test_a_500_is_saved(local, api, fault, refunds):
    local.control("fault", next=fault)
    assert [error_of(api.refunds.create, REFUND, KEY).http_status for _ in range(2)] == [500, 500]
    assert len(local.refunds()) == refunds


def test_a_400_is_saved_even_when_its_cause_has_gone(local, api):
    api.refunds.create({"payment_intent": "pi_card"})
    assert error_of(api.refunds.create, REFUND, KEY).code == "charge_already_refunded"
    local.control("refunds/re_1", status="failed")
    assert error_of(api.refunds.create, REFUND, KEY).code == "charge_already_refunded"
    assert api.refunds.create(REFUND).status == "succeeded"


def test_a_429_and_a_bad_parameter_are_not_saved(local, api):
    local.control("fault", next="429")
    assert isinstance(error_of(api.refunds.create, REFUND, KEY), stripe.RateLimitError)
    assert error_of(api.refunds.create, {**REFUND, "amount": 1.5}, KEY).code == "parameter_invalid_integer"
    assert api.refunds.create(REFUND, KEY).status == "succeeded"


def test_a_key_in_flight_is_a_conflict(local, api):
    local.control("fault", next="stall")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(api.refunds.create, REFUND, KEY)
        try:
            local.await_fault()
            assert error_of(api.refunds.create, REFUND, KEY).http_status == 409
        finally:
            local.control("release")
    assert first.result().id == api.refunds.create(REFUND, KEY).id


def test_an_expired_key_is_turned_away(local, api):
    local.control("roll_key")
    error = error_of(api.refunds.create, REFUND)
    assert (type(error), error.error.code) == (stripe.AuthenticationError, "api_key_expired")


def test_the_client_accepts_the_events_which_come_twice_and_newest_first(local, api, proxy_to):
    receiver = proxy_to(local.url)
    receiver.answer(200)
    api.refunds.create(REFUND)
    local.control("refunds/re_1", status="failed")
    local.control("webhook", url=f"{receiver.url}/events")
    local.deliveries()
    events = [stripe.Webhook.construct_event(sent.body, sent.headers["stripe-signature"], SIGNING_SECRET) for sent in receiver.seen]
    assert [event.type for event in events] == 2 * ["refund.failed"] + 2 * ["refund.updated"] + 2 * ["refund.created"]
    assert {(type(event.data.object), event.api_version) for event in events} == {(stripe.Refund, stripe.api_version)}
