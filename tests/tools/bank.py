"""A server made with the official MCP SDK. `bank.py` speaks stdio, and `bank.py FD FORM` HTTP on that socket."""

import json
import os
import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("bank")
LEDGER = Path("ledger.json")


class Balance(BaseModel):
    refunded: float


def ledger() -> list[tuple[str, float]]:
    return json.loads(LEDGER.read_text()) if LEDGER.exists() else []


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def balance() -> Balance:
    return Balance(refunded=sum(amount for _, amount in ledger()))


@server.tool()
def refund(amount: float, key: str = "", then: str = "") -> Balance:
    if key and any(key == known for known, _ in ledger()):
        return balance()
    LEDGER.write_text(json.dumps([*ledger(), (key, amount)]))
    if then == "die":
        os._exit(1)
    if then == "raise":
        raise RuntimeError("the receipt could not be mailed")
    return balance()


if len(sys.argv) == 1:
    server.run()
else:
    app = server.streamable_http_app(json_response=sys.argv[2] == "json", stateless_http=sys.argv[2] == "json")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([socket.socket(fileno=int(sys.argv[1]))])
