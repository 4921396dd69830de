"""A backend whose ledger is the judge. It enforces no rule, so whatever the engine gets wrong is paid."""

import json
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

from waiting import PATIENCE

Json = dict[str, Any]
Moment = Literal["reading", "before landing", "after landing", "notice"]


@dataclass(frozen=True)
class Payment:
    number: int
    reference: str
    customer: str
    account: str
    amount: int


@dataclass
class Hold:
    """One request, kept waiting."""

    arrived: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def wait(self) -> None:
        assert self.arrived.wait(PATIENCE), "the request never came"

    def release(self) -> None:
        self.released.set()


class Bank(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ledger: list[Payment] = []
        self.notices: list[Json] = []
        # By reference: how often its write was sent, whether or not it landed.
        self.sent: Counter[str] = Counter()
        # The references whose first write is to get no answer.
        self.cut_off: dict[str, Moment] = {}
        self._lock = threading.Lock()
        self._by_key: dict[str, Payment] = {}
        self._voided: set[str] = set()
        self._holds: dict[tuple[str, Moment], Hold] = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        for hold in self._holds.values():
            hold.release()
        self.shutdown()
        self.server_close()

    def hold(self, name: str, moment: Moment) -> Hold:
        """Holds the next read of this account, write with this reference, or notice about this customer."""
        return self._holds.setdefault((name, moment), Hold())

    def payments(self, reference: str) -> list[int]:
        return [payment.number for payment in self.ledger if payment.reference == reference]

    def void_unless_paid(self, reference: str) -> list[int]:
        """What an operator does about a write in doubt. A request that is still on its way can then not land."""
        with self._lock:
            if not (numbers := self.payments(reference)):
                self._voided.add(reference)
            return numbers

    def read(self, account: str) -> Json:
        paid = sum(payment.amount for payment in self.ledger if payment.account == account)
        self._pause(account, "reading")
        return {"paid": paid}

    def write(self, order: Json, key: str | None) -> Json | None:
        reference = order["reference"]
        with self._lock:
            self.sent[reference] += 1
            cut_off = self.cut_off.get(reference) if self.sent[reference] == 1 else None
        self._pause(reference, "before landing")
        with self._lock:
            if cut_off == "before landing" or reference in self._voided:
                return None
            if not (payment := self._by_key.get(key or "")):
                self.ledger.append(payment := Payment(len(self.ledger) + 1, **order))
            if key:
                self._by_key[key] = payment
        self._pause(reference, "after landing")
        return None if cut_off else {"payment": payment.number}

    def notice(self, run: Json) -> Json:
        self.notices.append(run)
        self._pause(run["subject"], "notice")
        return {}

    def _pause(self, name: str, moment: Moment) -> None:
        with self._lock:
            hold = self._holds.get((name, moment))
            if not hold or hold.arrived.is_set():
                return
            hold.arrived.set()
        hold.released.wait()


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True
    server: Bank

    def handle(self) -> None:
        # A node that is killed resets its connections.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        _, kind, name = self.path.split("/")
        if kind == "accounts":
            self.answer(self.server.read(name))
        else:
            self.answer({"payment": max(self.server.payments(name), default=0)})

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) < length:
            self.answer(None)
        elif self.path == "/notices":
            self.answer(self.server.notice(json.loads(body)["data"]))
        else:
            self.answer(self.server.write(json.loads(body), self.headers["idempotency-key"]))

    def answer(self, reply: Json | None) -> None:
        """With no reply, the connection is just closed."""
        if reply is not None:
            body = json.dumps(reply).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
