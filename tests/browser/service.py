"""A server of its own, on the shipped project and a voucher workflow, with backends that it starts."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BINARY = Path(
    os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock")
).resolve()
PROVIDER = ROOT / "target/browser-tools/js/provider.js"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
ADDRESS = {
    "recipient": "Front desk",
    "street": "PO Box 88",
    "city": "Boston",
    "region": "MA",
    "postal_code": "02108",
    "country": "US",
}

Json = dict[str, Any]


class Vouchers(ThreadingHTTPServer):
    """A backend that answers each path with the status that it was last told to."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), VoucherHandler)
        self.statuses: dict[str, int] = {}
        self.received: list[tuple[str, Json]] = []


class VoucherHandler(BaseHTTPRequestHandler):
    server: Vouchers

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.path, json.loads(body)))
        self.send_response(self.server.statuses.get(self.path, 200))
        self.end_headers()
        self.wfile.write(b'{"code": "V-1"}')

    def log_message(self, *_: object) -> None:
        pass


class Service:
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.vouchers = stack.enter_context(Vouchers())
        threading.Thread(target=self.vouchers.serve_forever, args=(0.05,)).start()
        stack.callback(self.vouchers.shutdown)
        self.shop = self.launch(BINARY, "shop", "--port", "0", "--json")
        self.write_project()
        self.url = self.launch(BINARY, "serve", "--listen", "127.0.0.1:0", "--json")
        self.job = self.token("support-agent", scope="start")

    def launch(self, *command: str | Path) -> str:
        """Starts a program that first prints its `url` as JSON, and stops it with the service."""
        process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        printed = ""
        for line in process.stdout or ():
            printed += line
            if line.rstrip().endswith("}") and not line.startswith(" "):
                return str(json.loads(printed)["url"])
        raise RuntimeError(f"{command} ended without telling its address")

    def write_project(self) -> None:
        shutil.copytree(ROOT / "workflows", self.folder / "workflows")
        shutil.copytree(ROOT / "skills", self.folder / "skills")
        shutil.copy(HERE / "project/voucher.yaml", self.folder / "workflows")
        tools = [
            (folder / "tools.yaml").read_text() for folder in (ROOT, HERE / "project")
        ]
        (self.folder / "tools.yaml").write_text("".join(tools))
        self.configure()

    def configure(self, **settings: Json) -> None:
        vouchers = f"http://127.0.0.1:{self.vouchers.server_port}"
        backends = {"shop": {"url": self.shop}, "vouchers": {"url": vouchers}}
        (self.folder / "interlock.yaml").write_text(
            json.dumps(
                {"backends": backends, "skills": {"embedding": "none"}, **settings}
            )
        )

    def add_single_sign_on(self) -> None:
        issuer = self.launch("node", PROVIDER, f"{self.url}/sign-in/callback")
        client = {"client_id": "interlock", "client_secret": "a secret: 100% +/="}
        self.configure(oidc={"issuer": issuer, **client, "operate": ["finance"]})

    def add_canary(self) -> None:
        stable = (self.folder / "workflows/voucher.yaml").read_text()
        (self.folder / "workflows/voucher-next.yaml").write_text(
            stable.replace("1.0.0", "1.1.0")
        )
        self.configure(
            versions={"voucher": {"stable": "1.0.0", "canary": "1.1.0", "share": 10}}
        )

    def token(self, name: str, *roles: str, scope: str = "operate") -> str:
        flags = [word for role in roles for word in ("--role", role)]
        return str(
            self.command("token", "create", name, "--scope", scope, *flags)["token"]
        )

    def command(self, *words: str) -> Any:
        done = subprocess.run(
            [BINARY, *words, "--json"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(done.stdout)

    def start(self, workflow: str, subject: str = "c-100", **fields: object) -> Json:
        body = json.dumps(
            {"workflow": workflow, "subject": subject, "input": fields}
        ).encode()
        return self.call("/v1/runs?wait=20", body)

    def refund(self, amount: float = 250) -> Json:
        return self.start("refund", order_id="o-1006", amount=amount)

    def move(self, order: str = "o-1001", **changes: str) -> Json:
        return self.start("address-update", order_id=order, address=ADDRESS | changes)

    def talk(self, *messages: str, subject: str = "c-100") -> str:
        """Holds a conversation with no model, and gives the address of its trace."""
        subprocess.run(
            [BINARY, "chat", "--subject", subject, "--as", "shopfront"],
            cwd=self.folder,
            input="\n".join(messages).encode(),
            capture_output=True,
            check=True,
        )
        return f"/conversations/{self.command('conversations', 'list')[0]['id']}"

    def run(self, run: Json) -> Json:
        return self.call(f"/v1/runs/{run['id']}?wait=20")

    def call(self, path: str, body: bytes | None = None) -> Json:
        headers = {
            "Authorization": f"Bearer {self.job}",
            "Content-Type": "application/json",
        }
        with DIRECT.open(
            urllib.request.Request(self.url + path, body, headers)
        ) as reply:
            return dict(json.load(reply))

    def written(self) -> list[Json]:
        """The bodies of the shop's writes, with each decimal as its digits."""
        with DIRECT.open(f"{self.shop}/ledger") as reply:
            ledger = json.load(reply, parse_float=str)
        return [entry["body"] for entry in ledger if entry["action"] != "ticket"]


def card_of(run: Json) -> str:
    return f"/approvals/{run['approvals'][0]['id']}"


@contextmanager
def running() -> Iterator[Service]:
    with ExitStack() as stack:
        yield Service(stack)
