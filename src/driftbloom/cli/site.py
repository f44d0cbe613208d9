"""`driftbloom site`: the laboratory as a static web site."""

from pathlib import Path
from typing import Annotated

import typer

from driftbloom.cli.common import SOURCE_HELP, note
from driftbloom.errors import quoted

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A new or empty folder, or a site to replace.", show_default=False)
]
Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SOURCE]...",
        help=f"The site's gallery, the first of which it opens. {SOURCE_HELP}",
        show_default=False,
    ),
]


def site(folder: Folder, sources: Sources = None) -> None:
    """Write the laboratory as a web site that needs no install."""
    from driftbloom.disk.output import expanded
    from driftbloom.lab.hosts.browser.site import build

    folder = Path(expanded(folder))
    build(folder, sources or (), note)
    print(f"Wrote a site to {folder}. To try it: python -m http.server --bind 127.0.0.1 --directory {quoted(folder)}")
