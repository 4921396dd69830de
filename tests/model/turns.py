"""One typical message to each shipped skill, and what a capable model would do with it."""

from typing import NamedTuple

from relay import Call


class Turn(NamedTuple):
    message: str
    steps: list[Call | str]


# The end of the customer's number. A model may see only its last four digits.
PHONE = "555 0142"
ADDRESS = {
    "recipient": "Front desk",
    "street": "12 Elm Street",
    "city": "Salem",
    "region": "OR",
    "postal_code": "97301",
    "country": "US",
}
TYPICAL = {
    "order-query": Turn(
        "Where is my order o-1004?",
        [Call("order_query", {"order_id": "o-1004"}), "It is with the carrier."],
    ),
    "coupon-explain": Turn(
        "What does the coupon SAVE20 give me?",
        [Call("coupon_query", {"code": "SAVE20"}), "It takes 20 off an order of 100."],
    ),
    "invoice": Turn(
        "Show me the invoice for order o-1005",
        [Call("order_query", {"order_id": "o-1005"}), "The invoice is for 59.50."],
    ),
    "human-transfer": Turn(
        "Let me speak to a human agent",
        [
            Call("support_transfer", {"topic": "other", "request": "They want a person."}),
            "A person will answer.",
        ],
    ),
    "address-update": Turn(
        "Change the address of order o-1001 to Front desk, 12 Elm Street, Salem, OR 97301, US",
        [Call("propose_address_update", {"order_id": "o-1001", "address": ADDRESS})],
    ),
    "refund": Turn(
        "I want a refund for order o-1005",
        [Call("propose_refund", {"order_id": "o-1005"})],
    ),
    "cancel-order": Turn(
        "Please cancel my order o-1001",
        [Call("propose_cancel_order", {"order_id": "o-1001"})],
    ),
}
