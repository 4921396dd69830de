"""Nodes on one store, and all that their callers have asked and been told."""

import json
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bank import Bank, Hold, Json, Moment
from node import BINARY, Node
from waiting import PATIENCE

PROJECT = Path(__file__).parent / "project"


class Deployment:
    def __init__(self, folder: Path, store: Path | str, bank: Bank) -> None:
        self.folder, self.store, self.bank = folder, store, bank
        self.nodes: list[Node] = []
        # By reference, which is also the request's key.
        self.requests: dict[str, Json] = {}
        self.told: dict[str, list[Json]] = defaultdict(list)
        # When each fault began and ended, for the judge to tell a true doubt from a needless one.
        self.faults: list[tuple[float, float]] = []
        self._env = {"BANK_URL": bank.url, "INTERLOCK_STORE": str(store), "INTERLOCK_EMBEDDING": "none"}
        self.tokens = {"job": self.ask("token", "create", "job", "--scope", "admin")["token"]}

    def close(self) -> None:
        for node in self.nodes:
            node.kill()

    def add_node(self) -> Node:
        """With its own copy of the files, as on a machine of its own."""
        project = shutil.copytree(PROJECT, self.folder / f"node-{len(self.nodes)}")
        self.nodes.append(node := Node(project, self._env, self.tokens))
        node.start()
        return node

    def add_approvers(self, *names: str) -> None:
        for name in names:
            grant = {"name": name, "scopes": ["operate"], "roles": ["finance"]}
            self.tokens[name] = self.nodes[0].call("tokens", grant)["token"]

    def command(self, *words: str, **env: str) -> subprocess.CompletedProcess[str]:
        line = [BINARY, "--json", "--project", str(PROJECT), *words]
        return subprocess.run(line, env=self._env | env, capture_output=True, text=True, timeout=PATIENCE, check=False)

    def ask(self, *words: str) -> Json:
        """Gives the JSON of a command that must succeed."""
        done = self.command(*words)
        assert done.returncode == 0, done.stdout + done.stderr
        reply: Json = json.loads(done.stdout)
        return reply

    def pay(self, node: Node, workflow: str, reference: str, customer: str = "", wait: int = 0, **fields: object) -> Json:
        """Unless they are given, its account and its customer are its own."""
        fields = {"reference": reference, "account": reference, "amount": 30, **fields}
        self.requests[reference] = {"workflow": workflow, "subject": customer or reference, "key": reference, "input": fields}
        return self.repeat(node, reference, wait)

    def pay_and_hold(self, node: Node, workflow: str, reference: str, moment: Moment) -> tuple[Json, Hold]:
        """Returns once the bank is holding that node's request."""
        hold = self.bank.hold(reference, moment)
        run = self.pay(node, workflow, reference)
        hold.wait()
        return run, hold

    def repeat(self, node: Node, reference: str, wait: int = 0) -> Json:
        return self.hear(reference, node.call(f"runs?wait={wait}", self.requests[reference]))

    def hear(self, reference: str, run: Json) -> Json:
        self.told[reference].append(run)
        return run

    def resolve(self, node: Node, run: Json) -> None:
        """As an operator would, by the ledger."""
        doubt = run["in_doubt"]
        landed = self.bank.void_unless_paid(doubt["args"]["reference"])
        finding = {"applied": True, "result": {"payment": landed[0]}} if landed else {"applied": False}
        node.call(f"runs/{run['id']}/resolve", {**finding, "digest": doubt["digest"], "comment": "by the ledger"})

    def crash(self, node: Node) -> None:
        node.kill()
        self.note_fault(time.time())

    @contextmanager
    def stalled(self, node: Node) -> Iterator[None]:
        """New requests go elsewhere meanwhile, as behind a load balancer."""
        began, port, node.port = time.time(), node.port, 0
        node.signal(signal.SIGSTOP)
        try:
            yield
        finally:
            node.signal(signal.SIGCONT)
            node.port = port
            self.note_fault(began)

    def note_fault(self, began: float) -> None:
        self.faults.append((began, time.time()))
