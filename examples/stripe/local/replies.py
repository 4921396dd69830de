"""What the server answers, and errors in Stripe's shape."""

import json
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
# A form or a query, with its names as they were sent: `metadata[order]`.
Params = dict[str, str]


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, value: Json, status: int = 200) -> "Reply":
        return cls(status, json.dumps(value, indent=2).encode())


class Refusal(Exception):
    def __init__(self, status: int, message: str, type: str = "invalid_request_error", **details: str) -> None:
        self.reply = Reply.of({"error": {"type": type, "message": message, **details}}, status)


def only(params: Params, *known: str) -> None:
    for name in params:
        if name.partition("[")[0] not in known:
            raise Refusal(400, f"There is no parameter {name}.", code="parameter_unknown", param=name)


def positive_integer(params: Params, name: str) -> int | None:
    if name not in params:
        return None
    if not params[name].isdecimal() or int(params[name]) == 0:
        raise Refusal(400, f"{name} must be a whole number above 0.", code="parameter_invalid_integer", param=name)
    return int(params[name])


def find(objects: dict[str, Json], id: str, status: int = 404) -> Json:
    if id not in objects:
        raise Refusal(status, f"{id} does not exist.", code="resource_missing")
    return objects[id]
