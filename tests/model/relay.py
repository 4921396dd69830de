"""Stands between Interlock and the model's server, and keeps every request and reply."""

import json
import threading
import urllib.error
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

from llama import Json, post


class Exchange(NamedTuple):
    request: Json
    status: int
    reply: Json


class Call(NamedTuple):
    name: str
    arguments: Json


class Relay(HTTPServer):
    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.exchanges: list[Exchange] = []
        # What it answers in the model's place, in order. The model answers for a None, and after the last.
        self.script: list[Call | str | None] = []

    def answer(self, path: str, body: bytes) -> tuple[int, Json]:
        if self.script and (step := self.script.pop(0)):
            return 200, FORMATS[path](step)
        try:
            return 200, post(self.upstream + path, body)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, reply = self.server.answer(self.path, body)
        self.server.exchanges.append(Exchange(json.loads(body), status, reply))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def as_openai(step: Call | str) -> Json:
    if isinstance(step, str):
        return {"choices": [{"message": {"content": step}}]}
    function = {"name": step.name, "arguments": json.dumps(step.arguments)}
    return {"choices": [{"message": {"tool_calls": [{"function": function}]}}]}


def as_anthropic(step: Call | str) -> Json:
    if isinstance(step, str):
        return {"content": [{"type": "text", "text": step}]}
    return {"content": [{"type": "tool_use", "name": step.name, "input": step.arguments}]}


FORMATS = {"/v1/chat/completions": as_openai, "/v1/messages": as_anthropic}


@contextmanager
def relaying(upstream: str) -> Iterator[Relay]:
    with Relay(upstream) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,)).start()
        try:
            yield relay
        finally:
            relay.shutdown()
