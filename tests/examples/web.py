"""One HTTP exchange, with no redirect, retry or system proxy."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from urllib.parse import urlsplit

from example import PATIENCE


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)

    @classmethod
    def of(cls, status, value, headers=None):
        return cls(status, json.dumps(value).encode(), {"content-type": "application/json", **(headers or {})})

    def json(self):
        return json.loads(self.body)


def fetch(method, url, body=None, headers=None):
    """A dict is sent as JSON. The reply's headers are named in lower case."""
    if isinstance(body, dict):
        body, headers = json.dumps(body), {"content-type": "application/json", **(headers or {})}
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=PATIENCE)) as connection:
        connection.request(method, parts.path + (parts.query and f"?{parts.query}"), body, headers or {})
        reply = connection.getresponse()
        return Reply(reply.status, reply.read(), {name.lower(): value for name, value in reply.getheaders()})
