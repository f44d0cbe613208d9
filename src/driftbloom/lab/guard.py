"""Who may use the server: its own page, under its own name, and with the token if it has one."""

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Cache-Control": "no-cache",  # an upgrade must not meet an old page
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, host: str, token: str | None) -> None:
        self._app, self._token = app, token
        machine = socket.gethostname().lower()
        self._names = {*LOOPBACK, host.lower(), *((machine, f"{machine}.local") if token else ())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        # Cookies ignore ports, so two labs on one machine need different names.
        cookie = f"driftbloom-{scope['server'][1]}"
        if refusal := self._refusal(request, cookie):
            response = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
            await response(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if self._token and "token" in request.query_params:
                    headers.append("Set-Cookie", f"{cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        await self._app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection, cookie: str) -> str | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host):
            return "This lab does not answer to that host name."
        if request.headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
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
