"""One user's worlds and commands, the same in every host. Nothing here has a thread, a socket or a file."""

# Importing a module of messages is what makes its types known.
from driftbloom.lab.session import (  # noqa: F401
    commands,
    discovery,
    naming,
    nearby,
    pairs,
    stamps,
    thumbnails,
    transfers,
    viewing,
)
from driftbloom.lab.session.session import Session
from driftbloom.lab.session.setup import Exhibit, Setup

__all__ = ["Exhibit", "Session", "Setup"]
