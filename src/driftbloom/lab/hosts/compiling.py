"""Telling a page that Numba is compiling, which is the one long wait that cannot be cut into slices."""

from functools import cache
from typing import Any

from numba.core import event

from driftbloom.lab.hosts.driver import SENDING
from driftbloom.lab.session import wire

TEXT = "Compiling this system's kernels. It happens once, and takes 10 to 20 seconds."


class _Listener(event.Listener):  # type: ignore[misc]
    """Numba compiles under one lock, so these calls do not race."""

    depth = 0

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            _tell({"text": TEXT, "share": None, "cancellable": False})

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            _tell(None)


def _tell(busy: dict[str, Any] | None) -> None:
    if send := SENDING.get():
        send(wire.pack({"busy": busy}))


@cache
def tell_of_compiling() -> None:
    event.register("numba:compile", _Listener())
