"""Ctrl-C: never lost, and in a run a request to stop between two Steps, so that what was reached can be saved."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

ECHO_SECONDS = 1.0  # launchers pass one Ctrl-C on as two, and people press it twice
REPEAT_SECONDS = 0.1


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


@contextmanager
def insisting() -> Iterator[None]:
    """While kernels compile, Ctrl-C can land in a callback from LLVM, which drops it and may then fail. Repeat it."""
    repeats: list[threading.Timer] = []
    before = sys.unraisablehook

    def dropped(unraisable: Any) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            repeats.append(threading.Timer(REPEAT_SECONDS, _thread.interrupt_main))
            repeats[-1].start()
        else:
            before(unraisable)

    sys.unraisablehook = dropped
    try:
        yield
    except Exception:
        if repeats:
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.unraisablehook = before
        for repeat in repeats:
            repeat.cancel()
