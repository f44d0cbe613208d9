"""`driftbloom lab`: the laboratory, in the browser."""

import os
import threading
from contextlib import suppress
from typing import Annotated

import typer

from driftbloom.cli.common import SOURCE_HELP, PatternFile, Settings, note, open_world


def lab(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help=f"{SOURCE_HELP} Or the folder of a sweep, a census or a search.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or a free one if that is taken.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="H", help="0.0.0.0 lets a phone connect. Any but the default needs a token.")
    ] = "127.0.0.1",
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where a reverse proxy shows the lab. It then needs a token.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    settings: Settings = None,
    pattern: PatternFile = None,
) -> None:
    """Open the laboratory in the browser."""
    import webbrowser

    import segno

    from driftbloom.lab.hosts.server.listening import Server
    from driftbloom.lab.hosts.server.tabs import Tabs
    from driftbloom.lab.session import Setup
    from driftbloom.pair import Pair
    from driftbloom.systems.registry import DEFAULT_SYSTEM

    finds = _finds_in(source)
    if (atlas := None if finds else _atlas_in(source)) or finds:
        source = None
    # With nothing to open, the first world is made once the page is up, and can show the wait for the kernels.
    given = source is not None or settings or pattern
    opening = twin = None
    if source and not (settings or pattern) and (pair := Pair._found_in(source, 0, None)):
        opening, twin = pair._histories
    elif given:
        opening = open_world(source or DEFAULT_SYSTEM.default_preset, settings, pattern, history=0)._history
    server = Server(Tabs(Setup(opening, atlas=atlas, twin=twin, finds=finds)), host, port, url)
    address, *others = server.addresses
    print(f"Driftbloom is at {address}", *(f"          and at {other}" for other in others), sep="\n", flush=True)
    if url:
        note(f"The proxy should pass it to http://{host}:{server.port}/, WebSockets included.")
    if server.token:
        with suppress(UnicodeEncodeError):  # an old code page has no block characters
            segno.make_qr(address).terminal(compact=True)
            print(flush=True)
    note("Press Ctrl-C to stop. An open page keeps its world, and brings it back to the next server.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # some browsers block
    with suppress(KeyboardInterrupt):
        server.run()


def _finds_in(source: str | None) -> object:
    """Of the census or search in a folder, if that is what SOURCE names."""
    from driftbloom.disk.output import expanded
    from driftbloom.lab.hosts.server.finds import FindsFolder

    return FindsFolder.at(folder) if source and os.path.isdir(folder := expanded(source)) else None  # noqa: PTH112


def _atlas_in(source: str | None) -> object:
    """Of the sweep in a folder, if that is what SOURCE names. A preset's name counts only if it holds a sweep."""
    from driftbloom.disk.output import expanded
    from driftbloom.experiments.sweeps.api import read_sweep
    from driftbloom.systems.registry import presets

    if not source or not os.path.isdir(folder := expanded(source)):  # noqa: PTH112 (a link is too long for pathlib)
        return None
    if source in presets() and not (folder / "sweep.json").exists():
        return None
    results = read_sweep(folder)
    from driftbloom.lab.hosts.server.atlas import Atlas

    return Atlas(results.folder)
