"""The example against a real Vendure, which is then asked what happened."""

import json
import re
from contextlib import ExitStack

import pytest
from example import ROOT, Example, eventually, kill
from web import fetch

ORDERS = 32
ADDRESS = {"name": 'Sam "}) #', "street": "9 Neue Straße", "city": "Bend", "postal_code": "00544", "country": "US"}
OLD_STREET = "1 Old Road"
# Each workflow with its input, the mutation to disturb, and what Vendure must hold once it is done.
JOBS = {
    "refund": ({"amount": 19.99}, "refundOrder", ("PaymentSettled", OLD_STREET, 0, [1999])),
    "cancel-order": ({}, "cancelOrder", ("Cancelled", OLD_STREET, 0, [15000])),
    "change-address": ({"address": ADDRESS}, "modifyOrder", ("PaymentSettled", ADDRESS["street"], 1, [])),
}
UNTOUCHED = ("PaymentSettled", OLD_STREET, 0, [])


class Vendure:
    def __init__(self, example):
        self.example = example
        (example.folder / "shop/node_modules").symlink_to(ROOT / "target/examples-tests/vendure/node_modules")
        self.url = example.listen("node", "shop/start.js", "--port", "0", "--orders", str(ORDERS)).url
        self.env = dict(re.findall(r"export (\w+)=(.*)", (example.folder / "shop/.env").read_text()))
        self.owner = self.sign_in("owner")
        [self.role] = self.ask('{ roles(options: { filter: { code: { eq: "orders" } } }) { items { id } } }')["items"]
        # Not the README's account, since to end one session is to end all of that account's.
        clerk = {"firstName": "A", "lastName": "Clerk", "emailAddress": "clerk", "roleIds": [self.role["id"]]}
        clerk["password"] = self.env["VENDURE_PASSWORD"]
        self.ask("mutation($it: CreateAdministratorInput!) { createAdministrator(input: $it) { id } }", it=clerk)
        # The first three are the README's.
        self.unused = map(str, range(4, ORDERS + 1))

    def post(self, token, query, **variables):
        body = {"query": query, "variables": variables}
        return fetch("POST", f"{self.url}/admin-api", body, {"authorization": f"Bearer {token}"})

    def sign_in(self, name):
        query = "mutation($name: String!, $word: String!) { login(username: $name, password: $word) { __typename } }"
        return self.post("", query, name=name, word=self.env["VENDURE_PASSWORD"]).headers["vendure-auth-token"]

    def expire(self, token):
        assert self.post(token, "mutation { logout { success } }").json()["data"]["logout"]["success"]

    def ask(self, query, **variables):
        reply = self.post(self.owner, query, **variables).json()
        assert "errors" not in reply and "Error" not in json.dumps(reply), reply
        return next(iter(reply["data"].values()))

    def order(self, number):
        fields = """state lines { id } modifications { id } payments { id refunds { id total } }
            shippingAddress { fullName streetLine1 streetLine2 postalCode }"""
        return self.ask(f"query($id: ID!) {{ order(id: $id) {{ {fields} }} }}", id=number)

    def facts(self, number):
        """The order's state, its street, how often it was changed, and its refunds in cents."""
        order = self.order(number)
        refunds = [refund["total"] for refund in order["payments"][0]["refunds"]]
        return order["state"], order["shippingAddress"]["streetLine1"], len(order["modifications"]), refunds

    def refund(self, number, cents):
        fields = {"paymentId": self.order(number)["payments"][0]["id"], "amount": cents, "shipping": 0, "adjustment": 0}
        self.ask("mutation($it: RefundOrderInput!) { refundOrder(input: $it) { __typename } }", it=fields)

    def pack(self, number):
        handler = {"code": "manual-fulfillment", "arguments": [{"name": "method", "value": "Post"}]}
        fields = {"lines": [{"orderLineId": self.order(number)["lines"][0]["id"], "quantity": 1}], "handler": handler}
        self.ask("mutation($it: FulfillOrderInput!) { addFulfillmentToOrder(input: $it) { __typename } }", it=fields)


@pytest.fixture(scope="module")
def vendure(tmp_path_factory):
    with ExitStack() as stack:
        yield Vendure(Example("vendure", tmp_path_factory.mktemp("vendure"), stack))


@pytest.fixture
def proxy(vendure, proxy_to):
    return proxy_to(vendure.url)


@pytest.fixture
def shop(vendure, proxy, copy_of):
    shop = copy_of("vendure")
    shop.env |= {"VENDURE_URL": proxy.url, "VENDURE_TOKEN": vendure.sign_in("clerk")}
    return shop


@pytest.fixture
def order(vendure):
    return next(vendure.unused)


def job(name, order):
    return name, "1", {"order_id": order, **JOBS[name][0]}


def finished(process):
    return json.loads(process.communicate()[0])


def parked(shop):
    return next((run for run in shop.runs() if "outage" in (run["waiting_for"] or {})), None)


def test_the_readmes_commands(vendure):
    start, use = vendure.example.readme_blocks()
    assert start.endswith("node start.js\n")
    done = vendure.example.shell(use.removeprefix("cd examples/vendure\n"))
    statuses = re.findall(r"^Run \S+ of .*: (\w+)$", done.stdout, re.MULTILINE)
    assert statuses == ["completed", "completed", "completed", "refused", "waiting"], done.stderr
    assert vendure.facts("1") == ("PaymentSettled", "9 New Street", 1, [])
    assert vendure.facts("2") == ("Cancelled", OLD_STREET, 0, [15000])
    assert vendure.facts("3")[-1] == [1999]
    [waiting] = [run for run in vendure.example.runs() if run["status"] == "waiting"]
    vendure.example.env |= vendure.env
    assert vendure.example.decide(waiting)["status"] == "completed"
    assert vendure.facts("3")[-1] == [1999, 9000]


@pytest.mark.parametrize("option", ["--orders=x", "--orders=101", "--port=65536"])
def test_the_shop_does_not_start_with_a_bad_number(vendure, option):
    done = vendure.example.finish("node", "shop/start.js", option)
    assert (done.returncode, "must be a whole number" in done.stderr) == (2, True)


def test_an_address_arrives_as_it_was_typed_with_nothing_of_the_old_one(vendure, shop, order):
    assert shop.run(*job("change-address", order))["status"] == "completed"
    assert vendure.order(order)["shippingAddress"] == {
        "fullName": ADDRESS["name"],
        "streetLine1": ADDRESS["street"],
        "streetLine2": "",
        "postalCode": "00544",
    }


def test_a_cancellation_pays_back_only_what_is_left(vendure, shop, order):
    vendure.refund(order, 4050)
    assert shop.run(*job("cancel-order", order))["output"] == {"state": "Cancelled", "refunded": 109.5}
    assert vendure.facts(order)[-1] == [4050, 10950]


def test_a_strangers_order_a_missing_one_and_another_spelling_are_refused_alike(vendure, shop, order):
    asked = [("2", order), ("1", "9999"), ("1", f"0{order}"), ("1", '") { id } #')]
    runs = [shop.run("refund", subject, {"order_id": number, "amount": 1}) for subject, number in asked]
    reason = {"kind": "tool", "step": "order", "message": "We could not find that order."}
    assert [(run["status"], run["reason"]) for run in runs] == [("refused", reason)] * 4
    assert vendure.facts(order) == UNTOUCHED


def test_a_packed_order_is_neither_cancelled_nor_sent_elsewhere_even_without_the_gate(vendure, shop, order):
    vendure.pack(order)
    for name in ("cancel-order", "change-address"):
        assert shop.run(*job(name, order))["reason"]["step"] == "unsent"
        shop.edit(f"workflows/{name}.yaml", " && !steps.order.packed", "")
        assert shop.run(*job(name, order))["reason"]["kind"] == "interlock"
    assert vendure.facts(order) == UNTOUCHED


def test_vendures_reason_for_refusing_reaches_the_operator_and_not_the_customer(vendure, proxy, shop, order):
    with proxy.hold_request("refundOrder") as held:
        process = shop.start_run(*job("refund", order))
        held.wait()
        vendure.refund(order, 15000)
    run = finished(process)
    assert (run["status"], run["reason"]["message"]) == ("refused", "We could not make this refund.")
    assert "REFUND_AMOUNT_ERROR" not in json.dumps(run)
    assert "REFUND_AMOUNT_ERROR" in shop.command("runs", "show", run["id"]).stdout
    assert vendure.facts(order)[-1] == [15000]


def test_a_refused_change_of_address_closes_the_order_again(vendure, shop, order):
    shop.edit("tools.yaml", "countryCode: ${{ args.address.country }}", "countryCode: X${{ args.address.country }}")
    run = shop.run(*job("change-address", order))
    assert (run["status"], run["reason"]["step"], run["standing_writes"]) == ("refused", "change", [])
    assert vendure.facts(order) == UNTOUCHED


def test_a_throttled_write_is_sent_again_with_no_probe(vendure, proxy, shop, order):
    token = shop.env["VENDURE_TOKEN"]
    burst = " ".join(f'o{n}: transitionOrderToState(id: 0, state: "Draft") {{ __typename }}' for n in range(301))
    with proxy.hold_request("transitionOrderToState") as held:
        process = shop.start_run(*job("change-address", order))
        held.wait()
        vendure.post(token, f"mutation {{ {burst} }}")
    run = finished(process)
    assert (run["status"], run["reason"]) == ("completed", None)
    throttled = proxy.requests("mutation")[0].reply
    assert (throttled.status, b"ThrottlerException" in throttled.body) == (200, True)
    assert "probe" not in shop.command("runs", "show", run["id"]).stdout
    assert vendure.facts(order) == JOBS["change-address"][2]


def test_an_internal_error_is_no_refusal(vendure, proxy, shop, order):
    shop.edit("tools.yaml", "          shipping: 0\n", "")
    shop.edit("tools.yaml", "settle: 30s", "settle: 1h")
    run = shop.run(*job("refund", order))
    [sent] = proxy.requests("refundOrder")
    assert (sent.reply.status, b"NOT NULL" in sent.reply.body) == (200, True)
    assert (run["status"], run["reason"]) == ("waiting", None)
    assert b"it: order(" in proxy.requests()[-1].body
    assert vendure.facts(order) == UNTOUCHED


@pytest.mark.parametrize("name", JOBS)
def test_every_write_lands_once_though_its_reply_is_lost(vendure, proxy, shop, order, name):
    proxy.lose_reply("mutation", times=3)
    assert shop.run(*job(name, order))["status"] == "completed"
    assert len(proxy.requests("mutation")) == {"refund": 1, "cancel-order": 2, "change-address": 3}[name]
    assert vendure.facts(order) == JOBS[name][2]


def test_a_lost_refund_is_not_mistaken_for_an_equal_one_by_staff(vendure, proxy, shop, order):
    shop.edit("tools.yaml", "settle: 30s", "settle: 1s")
    with proxy.hold_request("refundOrder", deliver=False) as held:
        process = shop.start_run(*job("refund", order))
        held.wait()
        vendure.refund(order, 1999)
    run = finished(process)
    refunds = vendure.order(order)["payments"][0]["refunds"]
    assert ([refund["total"] for refund in refunds], run["output"]["refund_id"]) == ([1999, 1999], refunds[1]["id"])


def test_a_token_that_expires_before_the_write_fails_the_run_and_a_new_one_finishes_it(vendure, proxy, shop, order):
    token = shop.env["VENDURE_TOKEN"]
    with proxy.hold_request("refundOrder") as held:
        process = shop.start_run(*job("refund", order))
        held.wait()
        vendure.expire(token)
    run = finished(process)
    assert (run["status"], proxy.requests("refundOrder")[0].reply.status) == ("failed", 200)
    assert "could not make this refund" not in json.dumps(run)
    assert vendure.facts(order) == UNTOUCHED
    shop.env["VENDURE_TOKEN"] = vendure.sign_in("clerk")
    assert shop.ask("runs", "retry", run["id"])["status"] == "completed"
    assert vendure.facts(order) == JOBS["refund"][2]
    assert token not in shop.journal()


@pytest.mark.parametrize("name", JOBS)
def test_an_expired_token_is_not_told_to_the_customer_as_a_missing_order(vendure, proxy, shop, order, name):
    token = shop.env["VENDURE_TOKEN"]
    vendure.expire(token)
    run = shop.run(*job(name, order))
    [read] = proxy.requests()
    assert (read.reply.status, read.reply.json()["data"]) == (200, {"it": None})
    assert run["status"] == "failed"
    assert "could not find" not in json.dumps(run)


def test_an_order_left_open_by_an_expired_token_is_closed_with_a_new_one(vendure, proxy, shop, order):
    token = shop.env["VENDURE_TOKEN"]
    with proxy.hold_request("modifyOrder") as held:
        process = shop.start_run(*job("change-address", order))
        held.wait()
        vendure.expire(token)
    run = finished(process)
    assert (run["status"], vendure.facts(order)[0]) == ("failed", "Modifying")
    assert [run["id"] for run in shop.ask("runs", "list", "--attention")] == [run["id"]]
    shop.env["VENDURE_TOKEN"] = vendure.sign_in("clerk")
    assert shop.ask("runs", "retry", run["id"])["standing_writes"] == []
    assert vendure.facts(order) == UNTOUCHED


@pytest.mark.parametrize("name", JOBS)
def test_a_run_parks_in_an_outage_that_cuts_off_its_write_and_ends_by_itself(vendure, proxy, shop, order, name):
    shop.edit("tools.yaml", "backoff: 1s", "backoff: 10ms")
    shop.serve()
    with proxy.hold_reply(JOBS[name][1]) as held:
        shop.start_run(*job(name, order))
        held.wait()
        outage = proxy.answer(503)
        # The shop goes down with the write done and its reply unsent.
        proxy.requests(JOBS[name][1])[0].reply.status = 502
    with outage:
        run = eventually(lambda: parked(shop))
    assert run["waiting_for"]["outage"]["backend"] == "vendure"
    assert shop.ended(run)["status"] == "completed"
    assert len(proxy.requests(JOBS[name][1])) == 1
    assert vendure.facts(order) == JOBS[name][2]


def test_a_run_that_was_parked_judges_the_order_as_it_is_after_the_outage(vendure, proxy, shop, order):
    shop.edit("tools.yaml", "backoff: 1s", "backoff: 10ms")
    shop.serve()
    with proxy.answer(429, "cancelOrder"):
        shop.start_run(*job("cancel-order", order))
        run = eventually(lambda: parked(shop))
        vendure.pack(order)
        run = shop.ended(run)
    assert (run["status"], run["reason"]["step"]) == ("refused", "unsent")
    assert vendure.facts(order) == UNTOUCHED


def test_an_api_key_serves_in_place_of_a_session(vendure, shop, order):
    fields = {"roleIds": [vendure.role["id"]], "translations": [{"languageCode": "en", "name": "Interlock"}]}
    key = vendure.ask("mutation($it: CreateApiKeyInput!) { createApiKey(input: $it) { apiKey } }", it=fields)
    shop.edit("interlock.yaml", "Authorization: Bearer", "vendure-api-key:")
    shop.env["VENDURE_TOKEN"] = key["apiKey"]
    assert shop.run(*job("refund", order))["status"] == "completed"
    assert vendure.facts(order) == JOBS["refund"][2]


@pytest.mark.parametrize("name", JOBS)
def test_a_run_that_is_killed_halfway_is_finished_by_resume(vendure, proxy, shop, order, name):
    with proxy.hold_reply(JOBS[name][1]) as held:
        process = shop.start_run(*job(name, order))
        held.wait()
        kill(process)
    shop.command("resume")
    assert [run["status"] for run in shop.runs()] == ["completed"]
    assert len(proxy.requests(JOBS[name][1])) == 1
    assert vendure.facts(order) == JOBS[name][2]
    export = shop.folder / "export.jsonl"
    export.write_text(shop.command("audit", "export").stdout)
    assert shop.command("audit", "replay", str(export)).returncode == 0
