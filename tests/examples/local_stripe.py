"""The local server of examples/stripe, and its controls."""

from urllib.parse import urlencode

from example import eventually
from web import fetch

API_KEY = "sk_test_local"
SIGNING_SECRET = "whsec_local_signing_secret"


class LocalStripe:
    def __init__(self, example):
        self.url = example.listen("python3", "local/server.py", "--port", "0").url

    def control(self, path, **form):
        reply = fetch("POST", f"{self.url}/local/{path}", urlencode(form))
        assert reply.status == 200, reply.body
        return reply.json()

    def ledger(self):
        return fetch("GET", f"{self.url}/local/ledger").json()

    def refunds(self):
        return [(refund["payment_intent"], refund["amount"]) for refund in self.ledger()["refunds"]]

    def refund_elsewhere(self, payment, amount, **form):
        """As from the Dashboard, or another program."""
        headers = {"authorization": f"Bearer {API_KEY}", "content-type": "application/x-www-form-urlencoded"}
        body = urlencode({"payment_intent": payment, "amount": amount, **form})
        assert fetch("POST", f"{self.url}/v1/refunds", body, headers).status == 200

    def await_fault(self):
        eventually(lambda: self.ledger()["fault"] is None)

    def deliveries(self):
        """Once every event so far has had its 2xx."""
        eventually(lambda: self.ledger()["events_owed"] == 0)
        return self.ledger()["deliveries"]
