"""Ctrl-C as a request to stop between two Steps, so that what was reached can be saved."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

ECHO_SECONDS = 1.0  # launchers pass one Ctrl-C on as two, and people press it twice


@dataclass
class Interrupt:
    patient: bool = False  # until there is something to lose, Ctrl-C ends the command at once
    number: int = 0  # of the signal, once there has been one
    since: float = 0.0

    def receive(self, number: int, _frame: object) -> None:
        if not self.number:
            self.number, self.since = number, time.monotonic()
        if not self.patient or time.monotonic() - self.since > ECHO_SECONDS:
            raise KeyboardInterrupt


@contextmanager
def noting_interrupts() -> Iterator[Interrupt]:
    """SIGTERM counts too: it is how job schedulers and `timeout` ask."""
    interrupt = Interrupt()
    before = {number: signal.signal(number, interrupt.receive) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupt
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
