"""Listening: the socket, the address to tell the user, and uvicorn."""

import errno
import re
import secrets
import socket

import psutil
import uvicorn
from websockets import http11

from driftbloom.errors import BadInput
from driftbloom.lab.hosts.compiling import tell_of_compiling
from driftbloom.lab.hosts.server.app import create_app
from driftbloom.lab.hosts.server.guard import LOOPBACK, Address
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session.wire import LARGEST_MESSAGE

# A few fixed ports come before any free one, so that a restarted server is where its open pages look for it.
USUAL_PORTS = range(8765, 8775)
EVERYWHERE = ("0.0.0.0", "::")
LARGEST_HEADERS = 2**20  # bytes. Browsers send the cookies of every program on localhost, whatever its port.
VIRTUAL = re.compile(
    r"vbox|virtual|vmnet|vmware|veth|docker|podman|virbr|br-|bridge|^u?tun|^tap|^wg|tailscale|^zt", re.I
)


class Server:
    """It listens as soon as it is made, so its address can be opened before `run` is called."""

    def __init__(self, tabs: Tabs, host: str = "127.0.0.1", port: int | None = None, url: str | None = None) -> None:
        """`url` is where a reverse proxy shows it."""
        self._public = None if url is None else Address.of(url)
        self.host, self._socket = host, _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        self.token = None if host in LOOPBACK and url is None else secrets.token_urlsafe(16)
        http11.MAX_LINE_LENGTH = LARGEST_HEADERS  # the library has no other way to set it
        tell_of_compiling()
        config = uvicorn.Config(
            create_app(tabs, host, self.token, self._public),
            http="h11",
            h11_max_incomplete_event_size=LARGEST_HEADERS,
            ws="websockets-sansio",
            ws_max_size=LARGEST_MESSAGE,
            ws_ping_timeout=None,  # a pong waits behind a large file, for as long as that takes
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
        roots = [f"http://{f'[{host}]' if ':' in host else host}:{self.port}/" for host in hosts]
        page = ("atlas/" if self._tabs.setup.atlas else "") + (f"?token={self.token}" if self.token else "")
        return [root + page for root in ([self._public.origin + self._public.path] if self._public else roots)]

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
            made = socket.create_server((host, candidates.pop(0)), family=family, dualstack_ipv6=host == "::")
            # asyncio sets TCP_NODELAY only on sockets that say that they are TCP. Without it, replies wait 40 ms.
            return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, made.detach())
        except (OSError, TypeError, ValueError) as error:
            if candidates and getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                continue
            where = host if port is None else f"{host}, port {port}"
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise BadInput(f"Cannot listen on {where}: {cause}. Check --host, or choose another --port.") from None


def _own_addresses() -> list[str]:
    """Of this machine's interfaces that are up, with the one that a phone most likely reaches first."""
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    traffic = {name: counters.bytes_recv for name, counters in psutil.net_io_counters(pernic=True).items()}
    found = [
        (it.address.startswith("127."), _is_virtual(name, it.address), -traffic.get(name, 0), it.address)
        for name, addresses in psutil.net_if_addrs().items()
        for it in addresses
        if name in up and it.family == socket.AF_INET
    ]
    return [address for *_, address in sorted(found)] or ["127.0.0.1"]


def _is_virtual(interface: str, address: str) -> bool:
    """On a real network .1 is the router. A machine has it on the networks that it makes for its own guests."""
    return bool(VIRTUAL.search(interface)) or address.endswith(".1") or address.startswith("169.254.")
