"""Signed events, after https://docs.stripe.com/webhooks.

Stripe promises neither their order nor a single delivery, so each goes twice here, and the newest first.
"""

import hmac
import json
import threading
import time
from contextlib import closing
from copy import deepcopy
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from replies import Json

API_VERSION = "2026-12-16.endive"
SECRET = "whsec_local_signing_secret"


def signature(body: bytes) -> str:
    now = int(time.time())
    digest = hmac.new(SECRET.encode(), b"%d.%s" % (now, body), "sha256").hexdigest()
    # Test events also have a v0, which a receiver must pass over.
    return f"t={now},v1={digest},v0={'0' * 64}"


class Events:
    def __init__(self, url: str | None) -> None:
        self.url = url
        self.count = 0
        self.owed: list[Json] = []
        self.delivered: list[Json] = []
        self.lock = threading.Lock()
        threading.Thread(target=self.deliver_for_ever, daemon=True).start()

    def emit(self, subject: Json, *types: str) -> None:
        with self.lock:
            for type in types:
                self.count += 1
                event = {
                    "id": f"evt_{self.count}",
                    "object": "event",
                    "api_version": API_VERSION,
                    "created": int(time.time()),
                    "livemode": False,
                    "type": type,
                    "data": {"object": deepcopy(subject)},
                }
                self.owed += [event, event]

    def deliver_for_ever(self) -> None:
        while True:
            for event in self.owed[::-1]:
                if self.url:
                    self.deliver(self.url, event)
            time.sleep(0.1)

    def deliver(self, url: str, event: Json) -> None:
        """It stays owed until it gets a 2xx, and is signed anew for each attempt."""
        body = json.dumps(event, indent=2).encode()
        headers = {"Content-Type": "application/json; charset=utf-8", "Stripe-Signature": signature(body)}
        address = urlsplit(url)
        try:
            with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
                connection.request("POST", address.path, body, headers)
                reply = connection.getresponse()
                answer = reply.read().decode(errors="replace")
        except (OSError, HTTPException):
            return
        if 200 <= reply.status < 300:
            with self.lock:
                self.delivered.append({"event": event["id"], "type": event["type"], "answer": answer})
                self.owed.remove(event)
