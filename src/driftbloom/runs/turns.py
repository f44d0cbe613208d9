"""Making calls take turns. Kernels release the GIL and check no bounds, so two at once would wreck a world."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any


def taking_turns[Class: type](cls: Class) -> Class:
    """Make every method and property that users reach hold `self._history.lock`, so that a new one cannot forget."""
    for name, member in list(vars(cls).items()):
        if name == "__init__" or (name.startswith("_") and not name.endswith("_")):
            continue
        if isinstance(member, property) and member.fget and name != "lock":
            setattr(cls, name, property(_in_turn(member.fget)))
        elif isfunction(member):
            setattr(cls, name, _in_turn(member))
    return cls


def _in_turn(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        with self._history.lock:
            return method(self, *arguments, **keywords)

    return call
