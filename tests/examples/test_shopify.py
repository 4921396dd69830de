"""The example against Shopify's published schema, filled with canned values. No Shopify takes part."""

import gzip
import json
import re
import tarfile
from contextlib import closing

import pytest
from example import ROOT
from graphql import (
    NoDeprecatedCustomRule,
    build_client_schema,
    execute_sync,
    parse,
    specified_rules,
    validate,
)
from proxy import Proxy
from web import Reply

CUSTOMER, ORDER = "gid://shopify/Customer/1", "gid://shopify/Order/5001"
PAYMENT, REFUND = "gid://shopify/OrderTransaction/7", "gid://shopify/Refund/9"
TOKEN = "shpat_of_the_stand_in"
THROTTLED = {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
INTERNAL = {"errors": [{"message": "Internal error.", "extensions": {"code": "INTERNAL_SERVER_ERROR"}}]}
DENIED = {"data": {"it": None}, "errors": [{"message": "No.", "path": ["it"], "extensions": {"code": "ACCESS_DENIED"}}]}


@pytest.fixture(scope="module")
def schema():
    """Of the API version that the example names."""
    [version] = re.findall(r"/admin/api/(\S+)", (ROOT / "examples/shopify/interlock.yaml").read_text())
    with tarfile.open(ROOT / "target/examples-tests/shopify-schemas.tgz") as package:
        introspection = json.loads(gzip.decompress(package.extractfile(f"package/dist/data/admin_{version}.json.gz").read()))
    return build_client_schema(introspection["data"], assume_valid=True)


class StandIn(Proxy):
    """Answers from one paid order, and notes each mutation's arguments as the schema has read them."""

    def __init__(self, schema):
        super().__init__(None)
        self.schema, self.mutations, self.user_errors = schema, [], []
        money = {"presentmentMoney": {"amount": "150.0"}}
        self.order = {
            "customer": {"id": CUSTOMER},
            "displayFulfillmentStatus": "UNFULFILLED",
            "presentmentCurrencyCode": "USD",
            "shippingAddress": {"address1": "1 Old Road", "countryCodeV2": "US"},
            "refunds": [],
            "transactions": [{"id": PAYMENT, "kind": "SALE", "status": "SUCCESS", "gateway": "bogus", "amountSet": money}],
        }

    def forward(self, request):
        if request.path == "/admin/oauth/access_token":
            return Reply.of(200, {"access_token": TOKEN, "expires_in": 86399})
        body = json.loads(request.body)
        query = parse(body["query"])
        if mistakes := validate(self.schema, query, [*specified_rules, NoDeprecatedCustomRule]):
            return Reply.of(400, {"errors": [mistake.formatted for mistake in mistakes]})
        root = {
            "order": lambda _, id: self.order if id == ORDER else None,
            "refund": {"transactions": {"nodes": [{"status": "SUCCESS"}]}},
            "orderUpdate": self.mutation(self.update),
            "orderCancel": self.mutation(self.cancel),
            "refundCreate": self.mutation(self.refund),
        }
        return Reply.of(200, execute_sync(self.schema, query, root, variable_values=body["variables"]).formatted)

    def mutation(self, act):
        def resolve(_, **arguments):
            self.mutations.append(arguments)
            made = {} if self.user_errors else act(arguments)
            return {**made, "userErrors": self.user_errors, "orderCancelUserErrors": self.user_errors}

        return resolve

    def update(self, arguments):
        address = arguments["input"]["shippingAddress"]
        self.order["shippingAddress"] = {**address, "countryCodeV2": address["countryCode"]}
        return {}

    def cancel(self, arguments):
        self.order |= {"cancelledAt": "2027-01-01T00:00:00Z", "cancellation": {"staffNote": arguments["staffNote"]}}
        return {"job": {"id": "gid://shopify/Job/1"}}

    def refund(self, arguments):
        self.order["refunds"] = [{"id": REFUND, "note": arguments["input"]["note"]}]
        return {"refund": {"id": REFUND}}


@pytest.fixture
def shopify(schema, stack):
    return stack.enter_context(closing(StandIn(schema)))


@pytest.fixture
def shop(shopify, copy_of):
    shop = copy_of("shopify")
    shop.env |= {"SHOPIFY_URL": shopify.url, "SHOPIFY_CLIENT_ID": "app", "SHOPIFY_CLIENT_SECRET": "shpss_of_the_stand_in"}
    shop.edit("tools.yaml", "backoff: 1s", "backoff: 10ms")
    return shop


def refund(shop):
    return shop.run("refund", CUSTOMER, {"order_id": ORDER, "amount": 19.99})


def keys(shopify):
    return [json.loads(request.body)["variables"]["key"] for request in shopify.requests("@idempotent(key: $key)")]


def follow_the_readme(shop):
    offline, _, use = shop.readme_blocks()
    done = shop.shell(f"set -e\n{offline}{use}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [run["status"] for run in shop.runs()] == ["completed"] * 3


def test_the_readmes_commands_send_what_the_schema_takes(shopify, shop):
    follow_the_readme(shop)
    assert {(request.path, request.headers.get("x-shopify-access-token")) for request in shopify.requests()} == {
        ("/admin/oauth/access_token", None),
        ("/admin/api/2026-10/graphql.json", TOKEN),
    }
    change, payback, cancel = shopify.mutations
    assert (change["input"]["id"], change["input"]["shippingAddress"]["address2"]) == (ORDER, None)
    assert payback["input"]["transactions"] == [
        {"orderId": ORDER, "parentId": PAYMENT, "gateway": "bogus", "kind": "REFUND", "amount": "19.99"}
    ]
    assert (cancel["orderId"], cancel["refundMethod"]) == (ORDER, {"originalPaymentMethodsRefund": True})


def test_the_probes_find_the_writes_that_have_no_key(shopify, shop):
    lost = [shopify.lose_reply(name) for name in ("orderUpdate", "orderCancel")]
    follow_the_readme(shop)
    assert ([fault.hits for fault in lost], len(shopify.mutations)) == ([1, 1], 3)


def test_a_user_error_is_a_refusal_in_our_words(shopify, shop):
    shopify.user_errors = [{"message": "The gateway says no."}]
    run = refund(shop)
    assert (run["status"], run["reason"]["message"]) == ("refused", "We could not make this refund.")
    assert len(shopify.mutations) == 1


@pytest.mark.parametrize(("first", "status"), [(THROTTLED, "refused"), (INTERNAL, "in_doubt")], ids=["throttled", "internal"])
def test_a_user_error_is_believed_after_throttling_and_not_after_an_internal_error(shopify, shop, first, status):
    shopify.answer(200, "refundCreate", first, times=1)
    shopify.user_errors = [{"message": "The gateway says no."}]
    assert refund(shop)["status"] == status


@pytest.mark.parametrize("first", [THROTTLED, INTERNAL], ids=["throttled", "internal"])
def test_a_refund_is_sent_again_under_the_same_key(shopify, shop, first):
    shopify.answer(200, "refundCreate", first, times=1)
    assert refund(shop)["output"] == {"refund_id": REFUND}
    one, other = keys(shopify)
    assert (one, len(shopify.mutations)) == (other, 1)


@pytest.mark.parametrize("call", ["it: order(", "refundCreate"])
@pytest.mark.parametrize(("status", "body"), [(401, {"errors": "Invalid token"}), (200, DENIED)], ids=["token", "scope"])
def test_our_own_fault_is_no_refusal(shopify, shop, call, status, body):
    shopify.answer(status, call, body)
    run = refund(shop)
    assert run["status"] == "failed"
    assert "We could not" not in json.dumps(run)
