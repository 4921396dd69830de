"""Waiting for a condition, and never for a length of time."""

import time
from collections.abc import Callable
from typing import TypeVar

# Only a test that fails waits this long.
PATIENCE = 120

T = TypeVar("T")


def eventually(look: Callable[[], T | None], every: float = 0.05) -> T:
    """Gives the first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return seen
