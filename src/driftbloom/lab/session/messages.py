"""The kinds of message that a page may send. Pydantic checks their fields."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from driftbloom.errors import BadInput, unknown
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.workspace import Workspace

Name = Annotated[str, Field(max_length=300)]
Pair = tuple[StrictInt, StrictInt]
Number = Annotated[StrictInt, Field(ge=0, le=2**53)]

TYPES: dict[str, type[Message]] = {}


class Message(BaseModel):
    """Its `type` is its class's name in lower case."""

    # Most types are never used in a visit, and building them all would slow a browser's start.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    id: Number | None = None  # comes back with the reply

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if not abstract:
            TYPES[cls.__name__.lower()] = cls


class Seen(Message):
    """The page has drawn some frames. It acts at once, and has no reply."""

    frames: Annotated[int, Field(ge=1)] = 1


class Cancel(Message):
    """Give up one query, or else all long commands. It acts at once, and has no reply."""

    query: Number | None = None


class Command(Message, abstract=True):
    """Work on the worlds. Commands run in order, and play waits for them."""

    activity: ClassVar[str] = "Working"  # shown if it takes long

    def run(self, workspace: Workspace) -> Any:
        """Return the reply, or be a `Task` that does."""
        raise NotImplementedError


class Query(Message, abstract=True):
    """Work that touches none of the session's worlds. Queries run in order, in the time that commands leave."""

    def run(self, setup: Setup) -> Any:
        """Return the reply, or be a `Task` that does."""
        raise NotImplementedError


class Errand(Message, abstract=True):
    """A query that keeps its work in the workspace from one to the next. It changes no world."""

    def run(self, workspace: Workspace) -> Any:
        """Return the reply, or be a `Task` that does."""
        raise NotImplementedError


def parse(fields: dict[str, Any]) -> Message:
    name = fields.pop("type", None)
    if not isinstance(name, str) or name not in TYPES:
        raise unknown("message", name, TYPES)
    try:
        return TYPES[name].model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"Bad '{name}' message: {'.'.join(map(str, first['loc']))[:80]}: {first['msg']}.") from None
