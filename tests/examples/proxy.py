"""A proxy that stands before a backend and goes wrong when told to.

A `match` is text to find in `METHOD /path?query body`, or a function of the `Request`. The empty text matches all.
"""

import math
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from example import PATIENCE
from web import Reply, fetch

OF_ONE_HOP = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    at: float
    # What the backend said, if the request reached it.
    reply: Reply | None = None

    def matches(self, match):
        if callable(match):
            return match(self)
        return match in f"{self.method} {self.path} {self.body.decode(errors='replace')}"


class Fault:
    """Its `act` gives the reply to a request, or None to hang up."""

    def __init__(self, match, act, times, skip):
        self.match, self.act, self.times, self.skip = match, act, times, skip
        self.hits = 0
        self.struck, self.over = threading.Event(), threading.Event()

    def takes(self, request):
        if self.over.is_set() or self.hits >= self.times or not request.matches(self.match):
            return False
        self.skip -= 1
        self.hits += self.skip < 0
        return self.skip < 0

    def wait(self):
        """Until it has struck once."""
        assert self.struck.wait(PATIENCE), f"no request matched {self.match!r}"

    def end(self):
        """It strikes no more, and lets go of what it holds."""
        self.over.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()


class Handler(BaseHTTPRequestHandler):
    def relay(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server.proxy.take(Request(self.command, self.path, headers, body, time.monotonic()))
        if reply is None:
            return
        # The caller may have been killed meanwhile.
        with suppress(ConnectionError):
            self.send_response_only(reply.status)
            for name in reply.headers.keys() - OF_ONE_HOP:
                self.send_header(name, reply.headers[name])
            self.send_header("content-length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(reply.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay


class Listener(ThreadingHTTPServer):
    allow_reuse_port = True
    request_queue_size = 512


class Proxy:
    def __init__(self, backend):
        self.backend = backend
        self.seen, self.faults = [], []
        # Sees each request ahead of the faults, and may answer it. See oauth.py.
        self.gate = lambda request: None
        self.lock = threading.Lock()
        # Bound and never listening, so that the port stays ours while connections are refused.
        self.port_holder = socket.socket()
        self.port_holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self.port_holder.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.port_holder.getsockname()[1]}"
        self.open()

    def lose_reply(self, match, times=1, skip=0):
        """The backend gets the request, and the caller a closed connection. The first `skip` matches pass."""

        def act(request, fault):
            self.forward(request)
            fault.struck.set()

        return self.add(Fault(match, act, times, skip))

    def hold_reply(self, match, times=1, skip=0):
        """The backend gets the request, and its reply is kept until the fault ends."""

        def act(request, fault):
            reply = self.forward(request)
            fault.struck.set()
            fault.over.wait()
            return reply

        return self.add(Fault(match, act, times, skip))

    def hold_request(self, match, times=1, skip=0, deliver=True):
        """The request is kept until the fault ends. The backend then gets it late, or never."""

        def act(request, fault):
            fault.struck.set()
            fault.over.wait()
            return self.forward(request) if deliver else None

        return self.add(Fault(match, act, times, skip))

    def answer(self, status, match="", body=None, headers=None, times=math.inf, skip=0):
        """The proxy answers in the backend's place, until the fault ends."""

        def act(_, fault):
            fault.struck.set()
            return Reply.of(status, body or {}, headers)

        return self.add(Fault(match, act, times, skip))

    @contextmanager
    def refusing(self):
        """No connection can be made."""
        self.shut()
        try:
            yield
        finally:
            self.open()

    def requests(self, match=""):
        return [request for request in self.seen if request.matches(match)]

    def add(self, fault):
        self.faults.append(fault)
        return fault

    def take(self, request):
        with self.lock:
            self.seen.append(request)
            if reply := self.gate(request):
                return reply
            fault = next((fault for fault in self.faults if fault.takes(request)), None)
        return fault.act(request, fault) if fault else self.forward(request)

    def forward(self, request):
        headers = {name: request.headers[name] for name in request.headers.keys() - OF_ONE_HOP}
        # A backend that hangs up is passed on as one.
        with suppress(ConnectionError):
            request.reply = fetch(request.method, self.backend + request.path, request.body or None, headers)
        return request.reply

    def open(self):
        self.listener = Listener(self.port_holder.getsockname(), Handler)
        self.listener.proxy = self
        threading.Thread(target=self.listener.serve_forever, args=[0.02], daemon=True).start()

    def shut(self):
        self.listener.shutdown()
        self.listener.server_close()

    def close(self):
        self.shut()
        for fault in self.faults:
            fault.end()
        self.port_holder.close()
