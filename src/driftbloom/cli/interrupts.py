"""Ctrl-C: never lost, never doubled, and in a run a request to stop between two Steps, so that it can be saved."""

import _thread
import math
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
HANGUP = getattr(signal, "SIGHUP", None)  # the terminal has closed; Windows has no such signal
# SIGTERM is how job schedulers and `timeout` ask.
SIGNALS = (signal.SIGINT, signal.SIGTERM, *([HANGUP] if HANGUP else []))


@dataclass
class Interrupt:
    """The handler of all the signals. It ignores an echo, which would break into the tidying up."""

    patient: bool = False  # until there is something to lose, Ctrl-C ends the command at once
    number: int = 0  # of the first signal, once there has been one
    since: float = -math.inf

    def __call__(self, number: int, _frame: object) -> None:
        if number == HANGUP and self.number:  # the terminal and the shell each send one, and nobody is insisting
            return
        self.number = self.number or number
        if number != signal.SIGINT:
            signal.raise_signal(signal.SIGINT)  # so that whatever holds Ctrl-C back holds this too
        elif time.monotonic() - self.since > ECHO_SECONDS:
            first, self.since = self.since == -math.inf, time.monotonic()
            if not (first and self.patient):
                raise KeyboardInterrupt

    @property
    def status(self) -> int:
        """To exit with."""
        return 128 + (self.number or signal.SIGINT)


def listen() -> Interrupt:
    """The present handler, which is installed if need be."""
    if not isinstance(interrupt := signal.getsignal(signal.SIGINT), Interrupt):
        interrupt = Interrupt()
        for number in SIGNALS:
            if number != HANGUP or signal.getsignal(number) != signal.SIG_IGN:  # under `nohup` a run goes on
                signal.signal(number, interrupt)
    return interrupt


@contextmanager
def listening() -> Iterator[Interrupt]:
    before = {number: signal.getsignal(number) for number in SIGNALS}
    try:
        yield listen()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def insisting(interrupt: Interrupt) -> Iterator[None]:
    """Ctrl-C can land in a finalizer, or in a callback from LLVM, which drops it and may then fail. Repeat it."""
    repeats: list[threading.Timer] = []
    before = sys.unraisablehook

    def dropped(unraisable: Any) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            interrupt.since = -math.inf  # the repeat is no echo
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
