"""Stand-ins for four backends: orders, store credit, and behind OAuth2 a warehouse and payments. Nothing is kept on disk.

They drop a repeated Idempotency-Key and check next to nothing else, so the ledger shows whatever a workflow gets wrong.
"""

import argparse
import json
import secrets
import threading
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

Json = dict[str, Any]
Reply = tuple[int, Json]

CLIENT = "Basic " + b64encode(b"interlock:local-secret").decode()
GRANTS = {"warehouse": "client_credentials", "payments": "refresh_token"}
TOKEN_LIFETIME = 3600
NOT_FOUND: Reply = 404, {"error": "not_found"}


@dataclass
class Order:
    customer_id: str
    paid: Decimal
    lines: dict[str, int]
    stage: str = "queued"
    refunded: Decimal = Decimal(0)
    card_is_closed: bool = False


class Shop:
    def __init__(self) -> None:
        self.orders = {
            "o-1": Order("c-100", Decimal("59.90"), {"mug": 2, "tea": 1}),
            "o-2": Order("c-100", Decimal("480.00"), {"grinder": 1, "kettle": 2}),
            "o-3": Order("c-100", Decimal("35.00"), {"teapot": 1}, card_is_closed=True),
            "o-4": Order("c-100", Decimal("12.50"), {"tea": 1}, stage="packed"),
            "o-5": Order("c-200", Decimal("24.00"), {"mug": 1, "filter": 3}),
            "o-6": Order("c-300", Decimal("18.00"), {"tea": 2, "spoon": 4}),
        }
        self.ledger: list[Json] = []
        self.replies: dict[str, Reply] = {}

    def read(self, path: list[str]) -> Reply:
        if not (order := self.orders.get(path[-1])):
            return NOT_FOUND
        match path[:-1]:
            case ["shop", "orders"]:
                lines = [{"sku": sku, "quantity": quantity} for sku, quantity in order.lines.items()]
                return 200, {"customer_id": order.customer_id, "lines": lines}
            case ["warehouse", "parcels"]:
                return 200, {"stage": order.stage}
            case ["payments", "orders"]:
                return 200, {"paid": order.paid, "refunded": order.refunded}
        return NOT_FOUND

    def write_once(self, key: str, path: list[str], body: Json) -> Reply:
        if key not in self.replies:
            self.replies[key] = self.write(path, body)
        return self.replies[key]

    def write(self, path: list[str], body: Json) -> Reply:
        order = self.orders.get(body.get("order_id", ""))
        match path:
            case ["warehouse", "hold"] if order:
                order.stage = "held"
            case ["warehouse", "release"] if order:
                order.stage = "queued"
            case ["payments", "refund"] if order:
                if order.card_is_closed:
                    return 422, {"error": "card_closed"}
                order.refunded += body["amount"]
            case ["warehouse", "restock"] | ["wallet", "credit"]:
                pass
            case _:
                return NOT_FOUND
        self.ledger.append({"write": path[-1], **body})
        return 201, {"id": f"{path[-1]}-{len(self.ledger)}"}


class Tokens:
    """Two grants of RFC 6749: client credentials for the warehouse, and for payments a refresh token that is good once."""

    def __init__(self) -> None:
        self.expiries: dict[tuple[str, str], float] = {}
        self.refresh_token = "local-refresh-token"

    def grant(self, backend: str, authorization: str, form: dict[str, str]) -> Reply:
        if authorization != CLIENT:
            return 401, {"error": "invalid_client"}
        if form.get("grant_type") != GRANTS[backend]:
            return 400, {"error": "unsupported_grant_type"}
        granted: Json = {"access_token": secrets.token_hex(), "token_type": "Bearer", "expires_in": TOKEN_LIFETIME}
        if GRANTS[backend] == "refresh_token":
            if form.get("refresh_token") != self.refresh_token:
                return 400, {"error": "invalid_grant"}
            granted["refresh_token"] = self.refresh_token = secrets.token_hex()
        self.expiries[backend, granted["access_token"]] = time.time() + TOKEN_LIFETIME
        return 200, granted

    def accepts(self, backend: str, authorization: str) -> bool:
        return time.time() < self.expiries.get((backend, authorization.removeprefix("Bearer ")), 0)


class Backends(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.shop, self.tokens = Shop(), Tokens()
        self.down: set[str] = set()
        self.lock = threading.Lock()

    def control(self, route: list[str]) -> Reply:
        match route:
            case ["GET", "ledger"]:
                return 200, {"writes": self.shop.ledger}
            case ["POST", "expire_tokens"]:
                self.tokens.expiries.clear()
            case ["POST", "down", backend]:
                self.down.add(backend)
            case ["POST", "up", backend]:
                self.down.discard(backend)
            case _:
                return NOT_FOUND
        return 200, {"down": sorted(self.down)}


class Handler(BaseHTTPRequestHandler):
    server: Backends

    def route(self, body: str) -> Reply:
        path = self.path.split("/")[1:]
        authorization = self.headers.get("Authorization", "")
        if path[0] == "local":
            return self.server.control([self.command, *path[1:]])
        if path[0] in self.server.down:
            return 503, {"error": "unavailable"}
        if path[0] in GRANTS:
            if path[1:] == ["token"]:
                return self.server.tokens.grant(path[0], authorization, dict(parse_qsl(body)))
            if not self.server.tokens.accepts(path[0], authorization):
                return 401, {"error": "invalid_token"}
        if self.command == "GET":
            return self.server.shop.read(path)
        key = self.headers.get("Idempotency-Key") or secrets.token_hex()
        return self.server.shop.write_once(key, path, json.loads(body, parse_float=Decimal))

    def answer(self) -> None:
        request = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        with self.server.lock:
            status, reply = self.route(request)
            body = json.dumps(reply, indent=2, default=float).encode()
        with suppress(ConnectionError):
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7413, help="0 takes a free one")
    with Backends(parser.parse_args().port) as server, suppress(KeyboardInterrupt):
        print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
