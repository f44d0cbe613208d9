"""Listening: the socket, the address to tell the user, and uvicorn."""

import errno
import secrets
import socket
from collections.abc import Sequence

import psutil
import uvicorn
from starlette.routing import BaseRoute

from driftbloom.errors import BadInput
from driftbloom.lab.app import create_app
from driftbloom.lab.guard import LOOPBACK
from driftbloom.lab.tabs import Tabs
from driftbloom.lab.wire import LARGEST_MESSAGE

# A few fixed ports come before any free one, so that a restarted server is where its open pages look for it.
USUAL_PORTS = range(8765, 8775)
EVERYWHERE = ("0.0.0.0", "::")


class Server:
    """It listens as soon as it is made, so its address can be opened before `run` is called."""

    def __init__(
        self, tabs: Tabs, host: str = "127.0.0.1", port: int | None = None, routes: Sequence[BaseRoute] = ()
    ) -> None:
        self.host, self._socket = host, _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        self.token = None if host in LOOPBACK else secrets.token_urlsafe(16)
        config = uvicorn.Config(
            create_app(tabs, host, self.token, routes),
            ws="websockets-sansio",
            ws_max_size=LARGEST_MESSAGE,
            ws_per_message_deflate=False,
            lifespan="off",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn, self._tabs = uvicorn.Server(config), tabs

    @property
    def addresses(self) -> list[str]:
        """Where the lab can be opened, the likeliest first."""
        hosts = _own_addresses() if self.host in EVERYWHERE else [self.host]
        query = f"?token={self.token}" if self.token else ""
        return [f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{query}" for host in hosts]

    def run(self) -> None:
        """Serve until `stop`, or until Ctrl-C, which is then raised."""
        try:
            self._uvicorn.run([self._socket])
        finally:
            self._tabs.close()

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    candidates = [*USUAL_PORTS, 0] if port is None else [port]
    while True:
        try:
            return socket.create_server((host, candidates.pop(0)), family=family, dualstack_ipv6=host == "::")
        except (OSError, TypeError, ValueError) as error:
            if candidates and getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                continue
            where = host if port is None else f"{host}, port {port}"
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise BadInput(f"Cannot listen on {where}: {cause}. Check --host, or choose another --port.") from None


def _own_addresses() -> list[str]:
    """Of this machine's interfaces that are up. Home networks come first, and loopback last."""
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    interfaces = (addresses for name, addresses in psutil.net_if_addrs().items() if name in up)
    found = [it.address for addresses in interfaces for it in addresses if it.family == socket.AF_INET]
    return sorted(found or ["127.0.0.1"], key=lambda it: (it.startswith("127."), not it.startswith("192.168.")))
