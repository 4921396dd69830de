import json
import os
import shutil
import subprocess
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock"))
ENV = {"INTERLOCK_EMBEDDING": "none"}


class Shopfront:
    """A copy of the shipped project with a shop of its own, and a way in for customer c-100."""

    def __init__(self, folder, stack, transport, mode):
        self.folder, self.stack, self.transport, self.mode = folder, stack, transport, mode
        self.shop = self.start("shop", "--port", "0")
        for name in ["workflows", "skills"]:
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "tools.yaml", folder)
        settings = (ROOT / "interlock.yaml").read_text()
        (folder / "interlock.yaml").write_text(settings.replace("http://127.0.0.1:7411", self.shop))
        if transport == "http":
            self.token = self.ask("token", "create", "agent", "--scope", "mcp", "--subject", "c-100")["token"]
            self.server = self.start("serve", "--listen", "127.0.0.1:0")

    def start(self, *words):
        """Gives the address at which it listens."""
        process = subprocess.Popen([BINARY, *words], cwd=self.folder, env=ENV, stdout=subprocess.PIPE, text=True)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return next(word.rstrip(".") for word in process.stdout.readline().split() if word.startswith("http://"))

    def ask(self, *words):
        command = [BINARY, "--json", *words]
        done = subprocess.run(command, cwd=self.folder, env=ENV, stdout=subprocess.PIPE, timeout=120, check=False)
        return json.loads(done.stdout)

    def ledger(self):
        return httpx2.get(f"{self.shop}/ledger", trust_env=False).json()

    @asynccontextmanager
    async def connect(self, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.transport == "http" else {}
        async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
            if self.transport == "http":
                server = streamable_http_client(f"{self.server}/mcp", http_client=http)
            else:
                words = ["mcp", "--subject", "c-100", "--as", "agent"]
                server = StdioServerParameters(command=BINARY, args=words, cwd=self.folder, env=ENV)
            async with Client(server, mode=self.mode, read_timeout_seconds=120, **options) as client:
                assert client.protocol_version.startswith("2025" if self.mode == "legacy" else "2026")
                yield client


@pytest.fixture(params=["stdio-auto", "stdio-legacy", "http-auto", "http-legacy"])
def shopfront(request, tmp_path):
    with ExitStack() as stack:
        yield Shopfront(tmp_path, stack, *request.param.split("-"))


@pytest.fixture
def anyio_backend():
    return "asyncio"
