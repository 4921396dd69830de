"""Makes a proxy an OAuth2 provider (RFC 6749), and lets only its tokens through to the backend."""

import secrets
import time
from base64 import b64decode
from urllib.parse import parse_qsl, unquote_plus

from web import Reply


class Provider:
    client_id = "interlock"
    client_secret = "client-secret-0123456789"

    def __init__(self, proxy, path="/oauth/token", lifetime=3600, header="authorization", backend_headers=None):
        """`backend_headers` are added to what passes, for a backend that has a sign-in of its own."""
        self.url, self.path, self.lifetime, self.header = proxy.url + path, path, lifetime, header.lower()
        self.backend_headers = {name.lower(): value for name, value in (backend_headers or {}).items()}
        # Each is good for one use.
        self.refresh_token = secrets.token_hex()
        self.issued, self.expiries, self.turned_away = [], {}, 0
        proxy.gate = self.gate

    def expire(self):
        """Every token so far, ahead of its stated time."""
        self.expiries = {}

    def gate(self, request):
        if request.path == self.path:
            return self.grant(request)
        token = request.headers.get(self.header, "").removeprefix("Bearer ")
        if self.expiries.get(token, 0) <= time.monotonic():
            self.turned_away += 1
            return Reply.of(401, {"error": "invalid_token"}, {"www-authenticate": 'Bearer error="invalid_token"'})
        request.headers.update(self.backend_headers)
        return None

    def grant(self, request):
        form = dict(parse_qsl(request.body.decode()))
        client = [form.get("client_id"), form.get("client_secret")]
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme == "Basic":
            client = [unquote_plus(part) for part in b64decode(credentials).decode().split(":", 1)]
        if client != [self.client_id, self.client_secret]:
            return Reply.of(401, {"error": "invalid_client"})
        granted = {"access_token": secrets.token_hex(), "token_type": "Bearer", "expires_in": self.lifetime}
        if form.get("grant_type") == "refresh_token":
            if form.get("refresh_token") != self.refresh_token:
                return Reply.of(400, {"error": "invalid_grant"})
            granted["refresh_token"] = self.refresh_token = secrets.token_hex()
        elif form.get("grant_type") != "client_credentials":
            return Reply.of(400, {"error": "unsupported_grant_type"})
        self.issued.append(granted["access_token"])
        self.expiries[granted["access_token"]] = time.monotonic() + self.lifetime
        return Reply.of(200, granted)
