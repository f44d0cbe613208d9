"""What joins a session to a page: a server, a browser's worker, or a notebook's widget."""

from pathlib import Path

PAGE = Path(__file__).parents[1] / "page"
