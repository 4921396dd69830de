"""A shop for this example. It reads orders.csv, and keeps its refunds in memory.

GET /orders/ID, POST /orders/ID/refunds with an Idempotency-Key, and GET /refunds for the ledger.
"""

import argparse
import csv
import json
import threading
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Record = dict[str, Any]


class Shop(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, port: int, orders: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        with orders.open(newline="") as file:
            self.orders: dict[str, Record] = {
                row["order_id"]: {**row, "paid": Decimal(row["paid"]), "refunded": Decimal(0)} for row in csv.DictReader(file)
            }
        self.refunds: dict[str, Record] = {}
        self.lock = threading.Lock()

    def answer(self, method: str, path: str, key: str, body: bytes) -> tuple[int, object]:
        match method, path.split("/")[1:]:
            case "GET", ["refunds"]:
                return 200, list(self.refunds.values())
            case "GET", ["orders", order] if order in self.orders:
                return 200, self.orders[order]
            case "POST", ["orders", order, "refunds"] if order in self.orders and key:
                return 200, self.refund(order, key, json.loads(body, parse_float=Decimal))
        return 404, {"error": "not found"}

    def refund(self, order: str, key: str, asked: Record) -> Record:
        """It pays whatever it is asked to, once for each key, so its ledger shows any refund that was sent twice."""
        if key not in self.refunds:
            self.orders[order]["refunded"] += asked["amount"]
            self.refunds[key] = {**asked, "order_id": order, "refund_id": f"r-{len(self.refunds) + 1}"}
        return self.refunds[key]


class Handler(BaseHTTPRequestHandler):
    server: Shop

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            status, value = self.server.answer(self.command, self.path, self.headers.get("Idempotency-Key", ""), body)
            # A float prints these amounts, of fewer than 16 digits, as they are.
            reply = json.dumps(value, default=float).encode()
        with suppress(ConnectionError):
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_POST = serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7431)
    with Shop(parser.parse_args().port, Path(__file__).with_name("orders.csv")) as shop, suppress(KeyboardInterrupt):
        print(f"The shop is at http://127.0.0.1:{shop.server_port}", flush=True)
        shop.serve_forever()


if __name__ == "__main__":
    main()
