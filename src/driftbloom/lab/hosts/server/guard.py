"""Who may use the server: its own page, under its own name, and with the token if it has one."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from driftbloom.errors import BadInput

LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Cache-Control": "no-cache",  # an upgrade must not meet an old page
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Address:
    """Where a reverse proxy shows the lab."""

    origin: str  # as a browser sends it
    name: str  # of the host
    prefix: str  # of every path, without a closing slash

    @classmethod
    def of(cls, url: str) -> Self:
        wrong = BadInput(f"--url must be an address such as https://example.org/lab/, with no query, not {url!r}.")
        try:
            parts = urlsplit(url.strip())
            name, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise wrong from None
        usual_port = {"http": 80, "https": 443}.get(parts.scheme)
        if not usual_port or not name or parts.query or parts.fragment or parts.username:
            raise wrong
        host = (f"[{name}]" if ":" in name else name) + ("" if port in (None, usual_port) else f":{port}")
        return cls(f"{parts.scheme}://{host}", name, unquote(parts.path).rstrip("/"))

    @property
    def path(self) -> str:
        return quote(self.prefix + "/", safe="/@:")


class Guard:
    def __init__(self, app: ASGIApp, host: str, token: str | None, public: Address | None) -> None:
        self._app, self._token, self._public = app, token, public
        machine = socket.gethostname().lower()
        self._names = {*LOOPBACK, host.lower(), *((machine, f"{machine}.local") if token else ())}
        self._names |= {public.name} if public else set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        # Cookies ignore ports, so two labs on one machine need different names.
        cookie = f"driftbloom-{scope['server'][1]}"
        if refusal := self._refusal(request, cookie):
            response = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
            await response(scope, receive, send)
            return
        app = self._app
        # Some proxies take the prefix off, and some pass it on.
        if (public := self._public) and public.prefix and f"{scope['path']}/".startswith(f"{public.prefix}/"):
            scope = {**scope, "path": scope["path"].removeprefix(public.prefix)}
            if not scope["path"] and scope["type"] == "http":
                app = RedirectResponse(public.path)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if self._token and "token" in request.query_params:
                    headers.append("Set-Cookie", f"{cookie}={self._token}; {self._cookie_terms()}")
            await send(message)

        await app(scope, receive, send_with_headers)

    def _cookie_terms(self) -> str:
        """Behind a proxy, the token is not sent to the other applications there."""
        secure = "; Secure" if self._public and self._public.origin.startswith("https:") else ""
        return f"Path={self._public.path if self._public else '/'}; HttpOnly; SameSite=Lax{secure}"

    def _refusal(self, request: HTTPConnection, cookie: str) -> str | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host):
            return "This lab does not answer to that host name. Behind a proxy, start it with --url."
        origins = (self._public.origin,) if self._public else (f"http://{host}", f"https://{host}")
        if request.headers.get("origin", origins[0]).lower() not in origins:
            return "This lab answers only to its own page."
        offered = request.query_params.get("token", ""), request.cookies.get(cookie, "")
        if self._token and not any(secrets.compare_digest(it.encode(), self._token.encode()) for it in offered):
            return "This lab needs its token. Open the address that it printed when it started."
        return None

    def _is_own(self, host: str) -> bool:
        """A foreign name may have been pointed here by another site. A bare address cannot have been."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (name in self._names or bool(self._token and ipaddress.ip_address(name)))
        except ValueError:
            return False
