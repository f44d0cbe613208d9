"""Running a session on an event loop, which every host has: a tab's thread, a browser's worker, a notebook's kernel."""

import asyncio
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol

from driftbloom.lab.session import Session

type Send = Callable[[bytes], object]

# During a slice, where its frames go. A wait that the session cannot report itself is told through this.
SENDING: ContextVar[Send | None] = ContextVar("sending", default=None)


class Planned(Protocol):
    def cancel(self) -> None: ...


class Loop(Protocol):
    """All that a driver needs of an event loop."""

    def call_later(self, delay: float, callback: Callable[[], None], /) -> Planned: ...


def loop_on_a_thread() -> asyncio.AbstractEventLoop:
    """A new loop, whose thread ends when it is stopped."""

    def serve() -> None:
        loop.run_forever()
        loop.close()

    loop = asyncio.new_event_loop()
    threading.Thread(target=serve, name="driftbloom session", daemon=True).start()
    return loop


class Driver:
    """Call it only on its loop's thread. Between two slices the loop is free to take messages."""

    def __init__(self, session: Session, loop: Loop) -> None:
        self.session, self._loop = session, loop
        self._send: Send | None = None
        self._next: Planned | None = None

    def connect(self, send: Send) -> None:
        self._send = send
        self._deliver(self.session.connect())

    def disconnect(self) -> None:
        """The session keeps its worlds, and finishes its short commands."""
        self._send = None
        self.session.disconnect()
        self._deliver([])

    def close(self) -> None:
        """Do no more. The planned slice refers to this driver, and would keep the worlds from being freed."""
        if self._next:
            self._next.cancel()
        self._next = self._send = None

    def receive(self, data: bytes | str) -> None:
        self.session.receive(data)
        self._deliver([])

    def _work(self) -> None:
        SENDING.set(self._send)
        try:
            frames = self.session.work()
        finally:
            SENDING.set(None)
        self._deliver(frames)

    def _deliver(self, frames: list[bytes]) -> None:
        """Send some frames, and plan the next slice."""
        for frame in frames:
            if self._send:
                self._send(frame)
        if self._next:
            self._next.cancel()
        wait = self.session.wait()
        self._next = None if wait is None else self._loop.call_later(wait, self._work)
