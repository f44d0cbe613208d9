"""The Starlette application: the page, its socket, and any further routes, all behind the guard."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from driftbloom.lab.connection import Connection
from driftbloom.lab.guard import Guard
from driftbloom.lab.tabs import Tabs
from driftbloom.systems.registry import presets

STATIC = Path(__file__).with_name("static")

# On Windows the registry may call these plain text, which browsers refuse to use.
for _suffix, _type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_type, _suffix)


def create_app(
    tabs: Tabs, host: str = "127.0.0.1", token: str | None = None, routes: Sequence[BaseRoute] = ()
) -> Starlette:
    async def connect(socket: WebSocket) -> None:
        await Connection(socket, tabs).run()

    async def refuse(socket: WebSocket) -> None:
        await socket.close()

    async def gallery(request: Request) -> Response:
        preset = presets().get(request.path_params["preset"])
        return FileResponse(preset.picture) if preset and preset.picture.exists() else Response(status_code=404)

    return Starlette(
        routes=[
            WebSocketRoute("/socket", connect),
            Route("/gallery/{preset}.png", gallery),
            *routes,
            WebSocketRoute("/{rest:path}", refuse),  # the static files would raise
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, host=host, token=token)],
    )
