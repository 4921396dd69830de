"""One `interlock serve`, and its API."""

import http.client
import json
import os
import re
import signal
import subprocess
from contextlib import closing
from pathlib import Path

from bank import Json
from waiting import PATIENCE, eventually

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock"))
ENDED = ("completed", "refused", "failed", "cancelled")


class Unreachable(Exception):
    """The request may have taken effect."""


class Problem(Exception):
    def __init__(self, document: Json) -> None:
        super().__init__(document)
        self.status: int = document["status"]
        self.code: str = document["code"]
        self.detail: str = document["detail"]


class Node:
    def __init__(self, project: Path, env: dict[str, str], tokens: dict[str, str]) -> None:
        self.project, self._env, self._tokens = project, env, tokens
        self._log = project.with_suffix(".log")
        # Zero while it does not listen.
        self.port = 0

    def try_start(self) -> bool:
        """False if it exits instead."""
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [BINARY, "serve", "--listen", "127.0.0.1:0"],
                cwd=self.project,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                # It goes on ignoring SIGXFSZ, so a write past RLIMIT_FSIZE fails as on a full disk.
                restore_signals=False,
            )
        assert self.process.stdout
        if address := re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline()):
            self.port = int(address[1])
        else:
            self.exit_code()
        return bool(address)

    def start(self) -> None:
        assert self.try_start(), self.log()

    def start_in_vain(self) -> None:
        """It may listen for a moment before it meets what stops it."""
        if self.try_start():
            self.exit_code()
        assert self.process.returncode == 1, self.log()

    def signal(self, number: signal.Signals) -> None:
        self.process.send_signal(number)

    def exit_code(self) -> int:
        self.port = 0
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode

    def kill(self) -> None:
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)
            self.exit_code()

    def stop(self) -> None:
        self.signal(signal.SIGTERM)
        assert self.exit_code() == 0, self.log()

    def log(self) -> str:
        return self._log.read_text()

    def call(self, path: str, body: Json | None = None, by: str = "job") -> Json:
        """A GET, or with a body a POST."""
        if not (port := self.port):
            raise Unreachable
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
                connection.request(method, f"/v1/{path}", sent, {"authorization": f"Bearer {self._tokens[by]}"})
                response = connection.getresponse()
                reply: Json = json.loads(response.read())
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable from error
        if response.status >= 400:
            raise Problem(reply)
        return reply

    def show(self, run: Json) -> Json:
        return self.call(f"runs/{run['id']}")

    def until(self, run: Json, *statuses: str) -> Json:
        """It only looks, so the run must get there by itself."""
        return eventually(lambda: now if (now := self.show(run))["status"] in statuses else None)

    def settled(self, run: Json) -> Json:
        return self.until(run, *ENDED, "in_doubt")

    def runs(self) -> list[Json]:
        page = self.call("runs?limit=500")
        runs: list[Json] = page["items"]
        while page["next"]:
            page = self.call(f"runs?limit=500&cursor={page['next']}")
            runs += page["items"]
        return runs

    def approve(self, run: Json, by: str) -> Json:
        [card] = run["approvals"]
        return self.call(f"approvals/{card['id']}/decision", {"decision": "approve", "digest": card["digest"]}, by)
