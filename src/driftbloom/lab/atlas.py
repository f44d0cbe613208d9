"""The routes of the atlas and "Nearby rules". Each answer is made on a thread, and given up if its page leaves."""

import asyncio
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from driftbloom.errors import BadInput
from driftbloom.experiments.sweeps.api import read_sweep
from driftbloom.files import links
from driftbloom.lab.atlas_nearby import Nearby, Preview, Question, nearby, preview
from driftbloom.systems.registry import presets

LARGEST_QUESTION = 16_384  # bytes
REPLAYS_AT_ONCE = 2
LOOK_UP_SECONDS = 0.2

Answer = Callable[[Any, Callable[[int, int], None]], object]  # from a question and a `Progress`: JSON, or a Response


class _Gone(Exception):
    """Nobody is waiting for the answer."""


def folder_named(source: str | None) -> Path | None:
    """A folder with a preset's name counts only if it holds a sweep."""
    if source and os.path.isdir(source) and (source not in presets() or Path(source, "sweep.json").exists()):  # noqa: PTH112 (a link is too long for pathlib)
        return Path(source)
    return None


def routes(folder: Path | None) -> list[BaseRoute]:
    """Without a folder, these need no extra."""
    replays = asyncio.Semaphore(REPLAYS_AT_ONCE)
    always = [_route("nearby", Nearby, nearby), _route("preview", Preview, preview, replays)]
    if folder is None:
        return [*always, _route("sweep", Question, lambda question, progress: None)]
    results = read_sweep(folder)
    from driftbloom.lab import atlas_sweep

    atlas = atlas_sweep.Atlas(results)

    def open_run(request: Request) -> Response:
        try:
            return RedirectResponse(f"/#{links.encode(results.design.recipe(int(request.path_params['run'])))}")
        except ValueError:
            return PlainTextResponse(f"This sweep's runs are numbered 0 to {results.design.runs - 1}.", 404)

    return [
        *always,
        _route("sweep", Question, atlas.sweep),
        _route("chart", atlas_sweep.Map, atlas.chart),
        _route("cell", atlas_sweep.Cell, atlas.cell),
        _route("diagram", atlas_sweep.Map, atlas.diagram),
        _route("thumbnail", atlas_sweep.Run, atlas.thumbnail, replays),
        Route("/atlas/run/{run}", open_run),
    ]


def _route(name: str, question: type[Question], answer: Answer, turns: asyncio.Semaphore | None = None) -> Route:
    """A POST, for which browsers always send the Origin that the guard checks."""
    own_turns = turns or asyncio.Semaphore(1)

    async def endpoint(request: Request) -> Response:
        try:
            asked = question.model_validate_json(await _body(request))
            async with own_turns:
                result = await _while_wanted(request, answer, asked)
        except ValidationError as error:
            first = error.errors()[0]
            return PlainTextResponse(f"Bad request: {'.'.join(map(str, first['loc']))[:80]}: {first['msg']}.", 400)
        except BadInput as error:
            return PlainTextResponse(str(error), 400)
        except _Gone, ClientDisconnect:
            return Response(status_code=204)
        return result if isinstance(result, Response) else JSONResponse(result)

    return Route(f"/atlas/api/{name}", endpoint, methods=["POST"])


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_QUESTION:
            raise BadInput(f"A request may have at most {LARGEST_QUESTION:,} bytes.")
    return body


async def _while_wanted(request: Request, answer: Answer, question: Question) -> object:
    gone = threading.Event()

    def progress(done: int, total: int) -> None:
        if gone.is_set():
            raise _Gone

    if await request.is_disconnected():
        raise _Gone
    work = asyncio.ensure_future(asyncio.to_thread(answer, question, progress))
    try:
        while not work.done() and not await request.is_disconnected():
            await asyncio.wait([work], timeout=LOOK_UP_SECONDS)
    finally:
        gone.set()
    return await work
