"""The Starlette application: the page's files, its socket and the atlas, all behind the guard.

Every address in the page is relative, so it works under any path prefix.
"""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from driftbloom.errors import BadInput
from driftbloom.lab.hosts import PAGE
from driftbloom.lab.hosts.server.connection import Connection
from driftbloom.lab.hosts.server.guard import Address, Guard
from driftbloom.lab.hosts.server.tabs import Tabs

STATIC = Path(__file__).with_name("static")

# On Windows the registry may call these plain text, which browsers refuse to use.
for _suffix, _type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_type, _suffix)


def create_app(tabs: Tabs, host: str, token: str | None, public: Address | None) -> Starlette:
    async def connect(socket: WebSocket) -> None:
        await Connection(socket, tabs).run()

    async def refuse(socket: WebSocket) -> None:
        await socket.close()

    def open_run(request: Request) -> Response:
        try:
            if not tabs.setup.atlas:
                raise BadInput("No sweep is open.")
            fragment = tabs.setup.atlas.fragment(request.path_params["run"], request.query_params.get("sweep"))
        except BadInput as error:
            return PlainTextResponse(str(error), 404)
        return RedirectResponse(f"../../#{fragment}")

    app = Starlette(
        routes=[
            WebSocketRoute("/socket", connect),
            WebSocketRoute("/{rest:path}", refuse),  # the static files would raise
            Route("/", lambda request: FileResponse(STATIC / "lab.html")),
            Route("/atlas", lambda request: RedirectResponse("atlas/")),
            Route("/atlas/", lambda request: FileResponse(STATIC / "atlas.html")),
            Route("/atlas/run/{run}", open_run),
            # As in the package, so that the modules find each other by the same relative paths.
            Mount("/page", StaticFiles(directory=PAGE)),
            Mount("/hosts/server/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[Middleware(Guard, host=host, token=token, public=public)],
    )
    app.router.redirect_slashes = False  # it would send a browser to the address behind a proxy
    return app
