"""What a host decides for its sessions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History


@dataclass(frozen=True)
class Exhibit:
    """A world in the page's gallery, ahead of the presets."""

    name: str
    description: str
    picture: bytes  # a PNG
    data: bytes  # a saved world, a scenario or a link


@dataclass(frozen=True)
class Setup:
    opening: History | None = None  # a new session starts with a copy; else with the first exhibit, or the default
    shared: bool = False  # the session works on `opening` itself, which others may change between two slices
    exhibits: Sequence[Exhibit] = ()
    budget: Budget = field(default_factory=Budget)
    # It is told how many sites the session wants in all, and raises `BadInput` if there is no room for them.
    claim: Callable[[int], None] = lambda sites: None
    atlas: Any = None  # the results that the host has open, which answer the queries that it defines
    twin: History | None = None  # with one, a new session starts with a pair, of which `opening` is A
    finds: Any = None  # the census or search that it has open: a `name`, and `read()`, which gives the rows
