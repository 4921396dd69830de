"""llama.cpp's server on loopback, with the model that LLAMA_MODEL names."""

import json
import os
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TEMPLATE = Path(__file__).with_name("with_tools.jinja")
START_SECONDS = 300


def post(url: str, body: bytes) -> Json:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with DIRECT.open(request) as reply:
        return dict(json.load(reply))


class Llama:
    def __init__(self, url: str, log: Path) -> None:
        self.url = url
        self.log = log

    def unusable_grammars(self) -> int:
        """A request whose schema gives none is served all the same, with the model held to nothing."""
        return self.log.read_bytes().count(b"failed to parse grammar")

    def ask(self, path: str, body: Json) -> Json:
        return post(self.url + path, json.dumps(body).encode())

    def count(self, text: str) -> int:
        return len(self.ask("/tokenize", {"content": text})["tokens"])

    def prompt_tokens(self, request: Json, kind: str = "openai") -> int:
        """How many the model would read for this request."""
        if kind == "anthropic":
            return int(self.ask("/v1/messages/count_tokens", request)["input_tokens"])
        return self.count(self.ask("/apply-template", request)["prompt"])


@contextmanager
def serving(log: Path) -> Iterator[Llama]:
    command: list[str | Path] = ["llama-server", "--model", os.environ["LLAMA_MODEL"]]
    command += ["--host", "127.0.0.1", "--port", "0", "--parallel", "1", "--fit", "off"]
    command += ["--temp", "0", "--seed", "1", "--jinja", "--chat-template-file", TEMPLATE]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield Llama(address(process, log), log)
        finally:
            process.kill()


def address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"listening on (http://\S+)\s", log.read_bytes()):
            return found[1].decode()
        time.sleep(0.1)
    raise RuntimeError(f"llama-server did not start:\n{log.read_text(errors='replace')}")
