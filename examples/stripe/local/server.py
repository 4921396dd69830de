"""A stand-in for the part of Stripe's API v1 that this example calls, and for a help desk. It keeps nothing on disk."""

import argparse
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from account import PAYMENTS, Account, NewRefund
from events import Events
from idempotency import Keys
from replies import Json, Params, Refusal, Reply, find, only, positive_integer

FAULTS = ["429", "500_before", "500_after", "stall"]
FORM = "application/x-www-form-urlencoded"


class Stripe(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, webhook: str | None) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.events = Events(webhook)
        self.account = Account(self.events)
        self.keys = Keys()
        self.api_keys = ["sk_test_local"]
        self.fault: str | None = None
        self.released = threading.Event()
        self.tickets: list[Json] = []

    def authenticate(self, header: str) -> None:
        key = header.removeprefix("Bearer ")
        if key in self.api_keys[:-1]:
            raise Refusal(401, "This API key has expired.", code="api_key_expired")
        if key != self.api_keys[-1]:
            raise Refusal(401, "This API key is not valid.")

    def strikes(self, fault: str) -> bool:
        if self.fault != fault:
            return False
        self.fault = None
        return True

    def api(self, route: list[str], params: Params, key: str | None) -> Reply:
        match route:
            case ["GET", "payment_intents", id]:
                only(params)
                return Reply.of(find(PAYMENTS, id))
            case ["GET", "refunds", id]:
                only(params)
                return Reply.of(find(self.account.refunds, id))
            case ["GET", "refunds"]:
                return Reply.of(self.account.page(params))
            case ["POST", "refunds"]:
                # Neither a 429 nor a parameter's error is saved: both come before the key is looked at.
                if self.strikes("429"):
                    raise Refusal(429, "Too many requests.", code="rate_limit")
                new = NewRefund.parse(params)
                return self.keys.once(key, params, lambda: self.execute(new))
        raise Refusal(404, "There is no such route.")

    def execute(self, new: NewRefund) -> Reply:
        broken = Refusal(500, "Something went wrong on our side.", type="api_error").reply
        if self.strikes("stall"):
            self.released.wait()
            self.released.clear()
        if self.strikes("500_before"):
            return broken
        try:
            refund = self.account.refund(new)
        except Refusal as refusal:
            return refusal.reply
        return broken if self.strikes("500_after") else Reply.of(refund)

    def control(self, route: list[str], params: Params) -> Json:
        """What the bank, the Dashboard or bad luck would do."""
        match route:
            case ["GET", "ledger"]:
                return {
                    "refunds": list(self.account.refunds.values()),
                    "tickets": self.tickets,
                    "events_owed": len(self.events.owed),
                    "deliveries": self.events.delivered,
                    "fault": self.fault,
                }
            case ["POST", "refunds", id]:
                return self.account.hear_from_bank(id, params)
            case ["POST", "roll_key"]:
                self.api_keys.append(f"sk_test_local_{len(self.api_keys) + 1}")
                return {"key": self.api_keys[-1]}
            case ["POST", "fault"] if params.get("next") in FAULTS:
                self.fault = params["next"]
            case ["POST", "release"]:
                self.released.set()
            case ["POST", "age_keys"]:
                self.keys.age((positive_integer(params, "hours") or 24) * 3600)
            case ["POST", "webhook"]:
                self.events.url = params.get("url")
            case _:
                raise Refusal(404, "There is no such control.")
        return {}


class Handler(BaseHTTPRequestHandler):
    server: Stripe

    def route(self) -> Reply:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        params = dict(parse_qsl(body or url.query, keep_blank_values=True))
        match [self.command, *url.path.split("/")[1:]]:
            case [method, "v1", *path]:
                self.server.authenticate(self.headers.get("Authorization", ""))
                if body and self.headers.get_content_type() != FORM:
                    raise Refusal(400, f"The body must be {FORM}.")
                return self.server.api([method, *path], params, self.headers.get("Idempotency-Key"))
            case [method, "local", *path]:
                return Reply.of(self.server.control([method, *path], params))
            case ["POST", "helpdesk", "tickets"]:
                self.server.tickets.append(json.loads(body))
                return Reply.of({"id": len(self.server.tickets)})
        raise Refusal(404, "There is no such route.")

    def answer(self) -> None:
        try:
            reply = self.route()
        except Refusal as refusal:
            reply = refusal.reply
        with suppress(ConnectionError):
            self.send_response_only(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": str(len(reply.body)), **reply.headers}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

    do_GET = do_POST = answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7412, help="0 takes a free one")
    parser.add_argument("--webhook", metavar="URL", help="where events are posted, over plain HTTP")
    options = parser.parse_args()
    with Stripe(options.port, options.webhook) as server, suppress(KeyboardInterrupt):
        print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
