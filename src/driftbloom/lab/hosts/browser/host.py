"""The session of a site, on the event loop of its worker. `static/worker.js` carries the bytes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.lab.hosts.driver import Driver
from driftbloom.lab.session import Session, wire
from driftbloom.lab.session.setup import Exhibit, Setup
from driftbloom.runs.checkpoints import Budget

MOST_MEMORY = 2**31  # bytes. WebAssembly ends at twice that, and never gives memory back or closes its gaps.
BYTES_A_SITE = 500  # measured in Drifting Chains: a world, the twin that explains it, and its organisms' ids
CHECKPOINT_SHARE = 1 / 8


def set_up(gallery: Any, device_memory: float) -> Setup:
    """The gallery, like each message, comes as a JavaScript array of bytes."""
    memory = int(min(MOST_MEMORY, device_memory / 4))
    return Setup(
        exhibits=[Exhibit(**fields) for fields in wire.unpack(gallery.to_bytes())["exhibits"]],
        budget=Budget(int(memory * CHECKPOINT_SHARE)),
        claim=partial(claim, memory=memory),
    )


class Call:
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback: Callable[[], None] | None = callback

    def run(self) -> None:
        if self._callback:
            self._callback()

    def cancel(self) -> None:
        self._callback = None


class WorkerLoop:
    """The worker's own event loop, by way of `later` in `worker.js`."""

    def __init__(self, later: Callable[[float, Callable[[], None]], object]) -> None:
        self._later = later

    def call_later(self, delay: float, callback: Callable[[], None], /) -> Call:
        self._later(delay, (call := Call(callback)).run)
        return call


def start(setup: Setup, later: Any, send: Callable[[bytes], object]) -> Callable[[Any], None]:
    """Start a session, and return the function that takes its page's messages, or None when the page has gone."""
    driver = Driver(Session(setup), WorkerLoop(later))
    driver.connect(send)
    return lambda message: driver.disconnect() if message is None else driver.receive(message.to_bytes())


def claim(sites: int, memory: int = MOST_MEMORY) -> None:
    if sites > (most := memory // BYTES_A_SITE):
        raise BadInput(
            f"That world is too large for a browser's memory, which has room for {most:,} sites here, and would need "
            f"{sites:,} in all. Use a smaller world, or install Driftbloom to run this one."
        )
