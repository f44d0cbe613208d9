"""The lab as a cell's output. Each view of the widget has a session, and all of them work on the notebook's world.

Sessions run on the event loop that runs the cells, so a cell sees a world that stands still.
"""

import asyncio
import json
import secrets
import weakref
from functools import cache, partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from driftbloom import pictures
from driftbloom.lab.hosts import PAGE
from driftbloom.lab.hosts.compiling import tell_of_compiling
from driftbloom.lab.hosts.driver import Driver, loop_on_a_thread
from driftbloom.lab.session import Session, Setup
from driftbloom.runs.history import History
from driftbloom.world import World

GRACE_SECONDS = 3  # for which a world outlives its last view, since moving a cell makes a new one
# A view that answers no frame for this long is taken for closed. Even a hidden tab answers once a minute.
PATIENCE_SECONDS = 90
GONE = "This world is no longer in the notebook. Run the cell again."


def _module() -> str:
    """A widget is one module, so the page's files go inside it."""
    paths = (path for path in PAGE.rglob("*") if path.suffix in (".js", ".css", ".html"))
    files = {path.relative_to(PAGE).as_posix(): path.read_text(encoding="utf-8") for path in sorted(paths)}
    source = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return source.replace("const FILES = {};", f"const FILES = {json.dumps(files)};")


_spare_loop = cache(loop_on_a_thread)


def _cells_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # a notebook that is run as a script has none
        return _spare_loop()


class View:
    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.pieces: list[bytes] = []  # of a message that is still coming
        self.expiry: asyncio.Handle | None = None


class Lab(anywidget.AnyWidget):
    _esm = _module()
    height = traitlets.Int(640).tag(sync=True)
    picture_class = traitlets.Unicode().tag(sync=True)  # a live view hides the saved picture by this

    def __init__(self, history: History, height: int) -> None:
        super().__init__(height=height, picture_class=f"driftbloom-{secrets.token_hex(6)}")
        self._history = weakref.ref(history)
        # Widgets live as long as their kernel, so this one holds its world only for as long as it is on show.
        self._held: History | None = history
        self._views: dict[str, View] = {}
        self._loop = _cells_loop()
        self.on_msg(self._on_message)
        tell_of_compiling()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        if history := self._history():  # for wherever no kernel runs
            world = World(history)
            data |= {"text/plain": repr(world), "image/png": pictures.notebook_png(world)}
        return data, metadata

    def _ipython_display_(self) -> None:
        """With no kernel, JupyterLab shows a widget as an error, picture or not. So that is a second output."""
        from IPython.display import display

        data, metadata = self._repr_mimebundle_()
        png = data.pop("image/png", None)
        display(data, metadata=metadata, raw=True)
        if png and (history := self._history()):
            html = f'<div class="{self.picture_class}">{pictures.notebook_html(World(history))}</div>'
            display({"text/html": html, "image/png": png}, raw=True)

    def _on_message(self, _: object, content: dict[str, Any], buffers: list[Any]) -> None:
        """Jupyter may call this on another thread."""
        self._loop.call_soon_threadsafe(self._take, content["view"], content["kind"], b"".join(buffers))

    def _take(self, name: str, kind: str, data: bytes) -> None:
        if kind == "join":
            self._join(name)
        elif kind == "leave":
            self._leave(name)
        elif view := self._views.get(name):
            if view.expiry:
                view.expiry.cancel()
            view.expiry = None
            view.pieces.append(data)
            if kind == "message":
                message, view.pieces = b"".join(view.pieces), []
                view.driver.receive(message)

    def _join(self, name: str) -> None:
        if not (history := self._history()):
            self.send({"view": name, "lost": GONE})
            return
        self._leave(name)
        setup = Setup(history, shared=True, budget=history.checkpoints.budget)
        self._held, self._views[name] = history, View(Driver(Session(setup), self._loop))
        self._views[name].driver.connect(partial(self._pass_on, name))

    def _pass_on(self, name: str, frame: bytes) -> None:
        view = self._views[name]
        self.send({"view": name}, [frame])
        view.expiry = view.expiry or self._loop.call_later(PATIENCE_SECONDS, self._expire, name)

    def _expire(self, name: str) -> None:
        self._leave(name)
        self.send({"view": name, "lost": "Reconnecting to the kernel…", "again": True})

    def _leave(self, name: str) -> None:
        if view := self._views.pop(name, None):
            if view.expiry:
                view.expiry.cancel()
            view.driver.disconnect()
            self._loop.call_later(GRACE_SECONDS, self._let_go)

    def _let_go(self) -> None:
        if not self._views:
            self._held = None
