"""Idempotency keys, after https://docs.stripe.com/api/idempotent_requests and /error-low-level."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from replies import Params, Refusal, Reply

LIFETIME = 24 * 3600


@dataclass
class Use:
    params: Params
    at: float
    reply: Reply | None = None


class Keys:
    def __init__(self) -> None:
        self.uses: dict[str, Use] = {}
        self.lock = threading.Lock()

    def once(self, key: str | None, params: Params, execute: Callable[[], Reply]) -> Reply:
        """Whatever `execute` first gives for a key is given again, be it a 400 or a 500."""
        if key is None:
            return execute()
        if len(key) > 255:
            raise Refusal(400, "An idempotency key has at most 255 characters.")
        with self.lock:
            earlier = self.uses.get(key)
            if earlier and time.time() - earlier.at < LIFETIME:
                return replay(earlier, params)
            use = self.uses[key] = Use(params, time.time())
        use.reply = execute()
        return use.reply

    def age(self, seconds: float) -> None:
        with self.lock:
            for use in self.uses.values():
                use.at -= seconds


def replay(earlier: Use, params: Params) -> Reply:
    if earlier.params != params:
        raise Refusal(400, "This key was first used with other parameters.", type="idempotency_error")
    if earlier.reply is None:
        raise Refusal(409, "The first request with this key is still running.", code="idempotency_key_in_use")
    return replace(earlier.reply, headers={"Idempotent-Replayed": "true", "Stripe-Should-Retry": "false"})
