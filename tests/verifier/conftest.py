import json
import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock"))
ENV = {"INTERLOCK_EMBEDDING": "none"}


class History:
    """A copy of the shipped project. Its folder has an export of each stage of its store's life."""

    def __init__(self, folder):
        self.folder, self.keys = folder, {}

    def interlock(self, *words, exits=0, says=""):
        done = subprocess.run(
            [BINARY, *words], cwd=self.folder, env=ENV, input=says, capture_output=True, text=True, timeout=120, check=False
        )
        assert exits is None or done.returncode == exits, done.stdout + done.stderr
        return done.stdout

    def refund(self, subject, order, amount, exits=0):
        request = json.dumps({"order_id": order, "amount": amount})
        self.interlock("run", "refund", "--subject", subject, "--input", request, "--as", "agent", exits=exits)

    def export(self, name, *flags):
        self.interlock("audit", "export", "--output", name, *flags)
        self.keys[name] = self.interlock("audit", "key").strip()

    def live(self):
        self.refund("c-100", "o-1005", 12.5)
        self.refund("c-100", "o-2002", 5, exits=3)
        self.refund("c-100", "o-1006", 300, exits=4)
        self.export("waiting")
        (self.folder / "seal").write_text(self.interlock("audit", "seal"))

        card = json.loads(self.interlock("approvals", "list", "--json"))[0]
        self.interlock("approvals", "approve", card["id"], "--digest", card["digest"], "--as", "ann", "--role", "finance")
        self.refund("c-200", "o-2002", 5)
        # Past ten actions, the order of numbers is not that of their text.
        for _ in range(5):
            self.interlock("pause", "--everything", "--comment", '盘点 ,"digest": \u2028')
            self.interlock("unpause", "--everything")
        self.export("approved")

        for subject, order in [("c-100", "o-1004"), ("c-200", "o-2001")]:
            self.interlock("chat", "--subject", subject, says=f"where is order {order}\n")
        self.export("talked")
        self.export("filtered", "--subject", "c-200")
        self.export("empty", "--until", "2001-01-01")

        self.interlock("audit", "rotate")
        self.export("rotated")
        self.interlock("audit", "erase", "c-200", "--yes")
        self.export("erased")
        self.interlock("audit", "archive", "--before", datetime.now(UTC).isoformat())
        self.export("archived")
        [archive] = (self.folder / ".interlock/archive").glob("*.jsonl")
        shutil.copy(archive, self.folder / "archive")
        self.keys["archive"] = self.keys["archived"]

        self.interlock("audit", "rotate", "--without-handover", "--to", str(self.folder / "key.pem"))
        self.export("rekeyed")


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ["workflows", "skills"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "tools.yaml", folder)
    history = History(folder)
    with subprocess.Popen([BINARY, "shop", "--port", "0"], cwd=folder, env=ENV, stdout=subprocess.PIPE, text=True) as shop:
        try:
            url = next(word.rstrip(".") for word in shop.stdout.readline().split() if word.startswith("http://"))
            settings = (ROOT / "interlock.yaml").read_text()
            (folder / "interlock.yaml").write_text(settings.replace("http://127.0.0.1:7411", url))
            history.live()
        finally:
            shop.kill()
    return history
