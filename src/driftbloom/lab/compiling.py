"""Whether Numba is compiling, which is the one long wait that reports no progress."""

from typing import Any

from numba.core import event


class Compiling(event.Listener):  # type: ignore[misc]
    """Numba compiles under one lock, so these calls do not race."""

    def __init__(self) -> None:
        self._depth = 0
        event.register("numba:compile", self)

    def __bool__(self) -> bool:
        return self._depth > 0

    def on_start(self, _: Any) -> None:
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1


COMPILING = Compiling()
