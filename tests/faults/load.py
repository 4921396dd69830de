"""Callers who keep asking for more than the rules allow, of any node, and repeat whatever gets no answer."""

import itertools
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from bank import Json, Moment
from deployment import Deployment
from node import Node, Problem, Unreachable
from waiting import eventually

CALLERS = 12
# Five requests of 30 for each account's 100, and four accounts for each customer's 250.
PER_ACCOUNT, PER_CUSTOMER = 5, 20
WORKFLOWS = ("keyed", "bare", "keyed", "probed")
CUT_OFF: dict[int, Moment] = {7: "before landing", 18: "after landing"}
CUT_OFF_EVERY = 23


class Load:
    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.callers: list[Future[None]] = []
        self.calm = threading.Event()
        self._numbers = itertools.count()
        # Callers ask without end only while a test waits, so that a slow fault does not make a long history.
        self._allowed = 0

    def until(self, is_time: Callable[[], object]) -> None:
        """It returns with work under way, for a fault to meet, and the callers go on for a little longer."""

        def look() -> object:
            self._allowed = len(self.deployment.requests) + CALLERS
            return is_time() or any(caller.done() for caller in self.callers)

        eventually(look, every=0.002)

    def wait_for_writes(self, count: int) -> None:
        sent = self.deployment.bank.sent
        wanted = len(sent) + count
        self.until(lambda: len(sent) >= wanted)

    def keep_asking(self) -> None:
        while not self.calm.is_set():
            if len(self.deployment.requests) < self._allowed:
                self._ask(next(self._numbers))
            else:
                self.calm.wait(0.01)

    def _ask(self, number: int) -> None:
        customer, reference = number // PER_CUSTOMER, f"r{number}"
        workflow, account = WORKFLOWS[customer % len(WORKFLOWS)], f"a{number // PER_ACCOUNT}"
        if moment := CUT_OFF.get(number % CUT_OFF_EVERY):
            self.deployment.bank.cut_off[reference] = moment
        # It does not wait out a takeover, or the next fault would find the nodes idle.
        wait = random.choice((0, 1))
        self._insist(lambda node: self.deployment.pay(node, workflow, reference, f"c{customer}", wait, account=account))
        if number % 3 == 0:
            self._insist(lambda node: self.deployment.repeat(node, reference))

    def _insist(self, request: Callable[[Node], Json]) -> None:
        def attempt() -> Json | None:
            try:
                return request(random.choice(self.deployment.nodes))
            except Unreachable:
                return None
            except Problem as problem:
                assert problem.status >= 500, problem
                return None

        eventually(attempt)


@contextmanager
def under_load(deployment: Deployment) -> Iterator[Load]:
    """When it ends, each request has had an answer."""
    load = Load(deployment)
    with ThreadPoolExecutor(CALLERS) as pool:
        load.callers = [pool.submit(load.keep_asking) for _ in range(CALLERS)]
        try:
            yield load
        finally:
            load.calm.set()
    for caller in load.callers:
        caller.result()
