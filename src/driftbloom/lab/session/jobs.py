"""A request that is being worked on, a slice at a time."""

import logging
from collections.abc import Callable, Generator
from time import monotonic
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.progress import Task

SLICE_SECONDS = 0.004
LONG_WORK = 0.25  # seconds; quicker work is neither shown nor cancelled

type Reply = dict[str, Any]  # with a `result`, an `error` or `cancelled`


class Cancelled(Exception):
    """Thrown into a task to stop it."""


class Job:
    def __init__(self, number: int | None, run: Callable[[], Any], activity: str = "Working", size: int = 0) -> None:
        """`run` returns the result, or a `Task` that does. `size` is that of the request, in bytes."""
        self.number, self.activity, self.size = number, activity, size
        self.began: float | None = None
        self.share = 0.0  # that is done
        self.unwanted = False  # it is cancelled once it has proved long
        self._task = _as_task(run)

    @property
    def is_long(self) -> bool:
        return self.began is not None and monotonic() - self.began > LONG_WORK

    def advance(self) -> Reply | None:
        """Do one slice. At the end, return the reply."""
        if self.unwanted and self.is_long:
            return self.cancel()
        self.began = self.began or monotonic()
        return guarded(self._slice)

    def cancel(self) -> Reply:
        return guarded(lambda: self._task.throw(Cancelled)) or {"cancelled": True}

    def _slice(self) -> None:
        end = monotonic() + SLICE_SECONDS
        while monotonic() < end:
            done, total = next(self._task)
            self.share = done / max(total, 1)


def _as_task(run: Callable[[], Any]) -> Task[Any]:
    result = run()
    return (yield from result) if isinstance(result, Generator) else result


def guarded(act: Callable[[], object]) -> Reply | None:
    """How some work ended, or None if it simply returned. No failure may end a session, and its undo with it."""
    try:
        act()
    except StopIteration as end:
        return {"result": end.value}
    except Cancelled:
        return {"cancelled": True}
    except BadInput as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "There is not enough memory for that. Try a smaller world."}
    except Exception as error:
        logging.getLogger("driftbloom").exception("The lab failed.")
        return {"error": f"The lab failed: {error!r}"}
    return None
