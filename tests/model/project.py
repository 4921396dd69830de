"""A copy of the shipped project, with a shop of its own, and `interlock chat` on it."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.request import Request

from llama import DIRECT, Json

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock")).resolve()
CUSTOMER = "c-100"
TIMEOUT = "15m"


class Project:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder = folder
        self.stack = stack
        for name in ("skills", "workflows"):
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "tools.yaml", folder)
        # A busy machine can take minutes over one turn.
        for skill in folder.rglob("SKILL.md"):
            text = skill.read_text(encoding="utf-8")
            patient = re.sub(r"(?m)^  timeout: .*\n", "", text).replace(
                "\nconstraints:\n", f"\nconstraints:\n  timeout: {TIMEOUT}\n"
            )
            skill.write_text(patient, encoding="utf-8")
        self.shop = self.start("shop", "--port", "0").read()["url"]

    def use_model(self, url: str, **settings: object) -> None:
        model = {"url": url, "name": "smollm2", "timeout": TIMEOUT, **settings}
        whole = {"backends": {"shop": {"url": self.shop}}, "model": model}
        (self.folder / "interlock.yaml").write_text(json.dumps(whole))

    def start(self, *words: str) -> "Command":
        process = subprocess.Popen(
            [BINARY, *words, "--json"],
            cwd=self.folder,
            env=os.environ | {"INTERLOCK_EMBEDDING": "none"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return Command(process)

    def chat(self, tier: str = "customer") -> "Command":
        return self.start("chat", "--subject", CUSTOMER, "--tier", tier)

    def serve(self) -> "Api":
        token = self.start("token", "create", "host", "--scope", "chat").read()["token"]
        return Api(self.start("serve", "--listen", "127.0.0.1:0").read()["url"], token)

    def ledger(self) -> list[Json]:
        with DIRECT.open(f"{self.shop}/ledger") as reply:
            return list(json.load(reply))


class Api(NamedTuple):
    url: str
    token: str

    def call(self, path: str, body: Json | None = None) -> Json:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with DIRECT.open(Request(f"{self.url}/v1/{path}", data, headers)) as reply:
            return dict(json.load(reply))

    def say(self, text: str) -> Json:
        """The first turn of a new conversation."""
        opened = self.call("conversations", {"subject": CUSTOMER})
        return self.call(f"conversations/{opened['id']}/messages", {"text": text})


class Command:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def say(self, line: str) -> Json:
        print(line, file=self.process.stdin, flush=True)
        return self.read()

    def read(self) -> Json:
        """The next object that it prints, on one line or on several."""
        printed = ""
        for line in self.process.stdout or ():
            printed += line
            if line.rstrip().endswith("}") and not line.startswith(" "):
                return dict(json.loads(printed))
        raise RuntimeError(f"{self.process.args!r} ended without an answer")
