"""Payments and their refunds, after https://docs.stripe.com/api/refunds."""

import re
import threading
import time
from dataclasses import dataclass

from events import Events
from replies import Json, Params, Refusal, find, only, positive_integer

STATUSES = ["pending", "requires_action", "succeeded", "failed", "canceled"]
REASONS = ["duplicate", "fraudulent", "requested_by_customer"]


def payment(id: str, customer: str | None, amount: int, currency: str = "usd", paid: bool = True) -> Json:
    return {
        "id": id,
        "object": "payment_intent",
        "amount": amount,
        "amount_received": amount if paid else 0,
        "currency": currency,
        "customer": customer,
        "livemode": False,
        "status": "succeeded" if paid else "requires_payment_method",
    }


PAYMENTS = {
    payment["id"]: payment
    for payment in [
        payment("pi_card", "cus_100", 50000),
        payment("pi_bank", "cus_100", 8000),
        payment("pi_konbini", "cus_100", 3000, "jpy"),
        payment("pi_disputed", "cus_100", 4000),
        payment("pi_unpaid", "cus_100", 2500, paid=False),
        payment("pi_other", "cus_200", 6000),
        payment("pi_guest", None, 1500),
    ]
}
FIRST_STATUS = {"pi_bank": "pending", "pi_konbini": "requires_action"}


@dataclass(frozen=True)
class NewRefund:
    payment_intent: str
    amount: int | None
    reason: str | None
    metadata: dict[str, str]

    @classmethod
    def parse(cls, params: Params) -> "NewRefund":
        only(params, "payment_intent", "amount", "reason", "metadata")
        if "payment_intent" not in params:
            raise Refusal(400, "payment_intent is missing.", code="parameter_missing", param="payment_intent")
        if params.get("reason") not in [None, *REASONS]:
            raise Refusal(400, f"reason is one of {', '.join(REASONS)}.", param="reason")
        metadata = {}
        for name in filter(lambda name: name.startswith("metadata"), params):
            key = re.fullmatch(r"metadata\[([^\[\]]{1,40})\]", name)
            if not key or len(params[name]) > 500:
                raise Refusal(400, "metadata has keys of up to 40 characters and texts of up to 500.", param=name)
            metadata[key[1]] = params[name]
        return cls(params["payment_intent"], positive_integer(params, "amount"), params.get("reason"), metadata)


class Account:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.refunds: dict[str, Json] = {}
        self.lock = threading.Lock()

    def refund(self, new: NewRefund) -> Json:
        paid = find(PAYMENTS, new.payment_intent, status=400)
        if paid["status"] != "succeeded":
            raise Refusal(400, "This payment has no successful charge.")
        if paid["id"] == "pi_disputed":
            raise Refusal(400, "This charge is disputed.", code="charge_disputed")
        with self.lock:
            standing = [old for old in self.newest_first(paid["id"]) if old["status"] not in ("failed", "canceled")]
            left = paid["amount_received"] - sum(old["amount"] for old in standing)
            if left == 0:
                raise Refusal(400, "Nothing is left of this charge.", code="charge_already_refunded")
            if (new.amount or left) > left:
                raise Refusal(400, f"Only {left} is left of this charge.", param="amount")
            refund = {
                "id": f"re_{len(self.refunds) + 1}",
                "object": "refund",
                "amount": new.amount or left,
                "created": int(time.time()),
                "currency": paid["currency"],
                "metadata": new.metadata,
                "payment_intent": paid["id"],
                "reason": new.reason,
                "status": FIRST_STATUS.get(paid["id"], "succeeded"),
            }
            self.refunds[refund["id"]] = refund
            self.events.emit(refund, "refund.created")
            return refund

    def newest_first(self, payment_intent: str | None) -> list[Json]:
        refunds = list(self.refunds.values())[::-1]
        return [refund for refund in refunds if payment_intent in (None, refund["payment_intent"])]

    def page(self, params: Params) -> Json:
        only(params, "payment_intent", "limit", "starting_after")
        limit = min(positive_integer(params, "limit") or 10, 100)
        refunds = self.newest_first(params.get("payment_intent"))
        if "starting_after" in params:
            last = find({refund["id"]: refund for refund in refunds}, params["starting_after"], status=400)
            refunds = refunds[refunds.index(last) + 1 :]
        return {"object": "list", "url": "/v1/refunds", "has_more": len(refunds) > limit, "data": refunds[:limit]}

    def hear_from_bank(self, id: str, params: Params) -> Json:
        """Any status can follow any other: a refund that has succeeded can still fail."""
        refund = find(self.refunds, id)
        if params.get("status") not in STATUSES:
            raise Refusal(400, f"status is one of {', '.join(STATUSES)}.", param="status")
        with self.lock:
            if params["status"] == "failed":
                refund.update(status="failed", failure_reason=params.get("failure_reason", "declined"))
                self.events.emit(refund, "refund.updated", "refund.failed")
            else:
                refund.update(status=params["status"])
                self.events.emit(refund, "refund.updated")
        return refund
