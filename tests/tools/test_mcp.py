"""Tools of a server that was made with the official Python SDK."""

import json
import shlex
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from test_sandbox import eventually, is_running

BANK = [sys.executable, str(Path(__file__).with_name("bank.py"))]


@pytest.fixture(params=["stdio", "events", "json"])
def bank(project, request):
    fields = {"amount": {"type": "number"}, "then": {"type": "string", "default": ""}}
    output = {"refunded": {"type": "number"}}
    refund = {"mcp": {"server": "bank", "tool": "refund"}, "input": fields, "output": output}
    # On a busy machine each start of the server may use up an attempt.
    refund["retry"] = {"attempts": 6}
    project.add_tool("balance", "read", mcp={"server": "bank", "tool": "balance"}, output=output)
    project.add_tool("refund", "write", **refund)
    project.add_tool("keyed", "write", **refund, idempotency={"argument": "key", "lifetime": "1h"})
    if request.param == "stdio":
        project.write("interlock.yaml", {"mcp_servers": {"bank": {"command": BANK}}})
        yield project
        return
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        project.write("interlock.yaml", {"mcp_servers": {"bank": {"url": url}}})
        command = [*BANK, str(listener.fileno()), request.param]
        with subprocess.Popen(command, cwd=project.folder, pass_fds=[listener.fileno()]) as server:
            yield project
            server.kill()


def amounts(bank):
    return [amount for _, amount in json.loads((bank.folder / "ledger.json").read_text())]


def test_a_read_a_write_and_an_error_after_a_write(bank):
    assert bank.output("refund", amount=19.99) == {"refunded": 19.99}
    assert bank.output("balance") == {"refunded": 19.99}
    assert bank.run("refund", amount=5, then="raise")["status"] == "in_doubt"
    assert bank.run("keyed", amount=7, then="raise")["status"] == "completed"
    assert amounts(bank) == [19.99, 5, 7]


@pytest.mark.parametrize("bank", ["stdio"], indirect=True)
def test_a_server_that_dies_after_a_write_is_asked_again_only_under_a_key(bank):
    assert bank.run("refund", amount=5, then="die")["status"] == "in_doubt"
    assert bank.output("keyed", amount=7, then="die") == {"refunded": 12}
    assert amounts(bank) == [5, 7]


def test_a_server_behind_a_wrapper_ends_with_interlock(project):
    marker = str(uuid.uuid4())
    lingering = shlex.join([sys.executable, "-c", "import time; time.sleep(90)", marker])
    project.write("start.sh", f"{lingering} >/dev/null 2>&1 &\n{shlex.join(BANK)}\n")
    project.write("interlock.yaml", {"mcp_servers": {"bank": {"command": ["sh", "start.sh"]}}})
    project.add_tool("balance", "read", mcp={"server": "bank", "tool": "balance"})
    assert project.output("balance") == {"refunded": 0}
    eventually(lambda: not is_running(marker))


def test_imported_tools_work_once_their_owner_has_had_a_say(bank):
    (bank.folder / "tools.yaml").unlink()
    (bank.folder / "workflows/keyed.yaml").unlink()
    draft = bank.ask("tools", "import", "--mcp", "bank", "--add")
    assert {tool["name"]: tool["effect"] for tool in draft["operations"]} == {"balance": "read", "refund": "write"}
    assert [finding["message"] for finding in bank.ask("check")["diagnostics"]] == [
        "the write `refund` has no `lock`",
        "the write `refund` has no `requires`",
    ]
    with (bank.folder / "tools.yaml").open("a") as tools:
        tools.write("  lock: all\n  requires: []\n")
    assert bank.output("refund", amount=19.99) == bank.output("balance") == {"refunded": 19.99}
