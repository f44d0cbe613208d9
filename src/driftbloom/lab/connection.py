"""One WebSocket: it checks what the page sends, and passes frames back. Nothing here touches a world."""

import asyncio
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from driftbloom.errors import BadInput
from driftbloom.lab import wire
from driftbloom.lab.catalogue import catalogue
from driftbloom.lab.commands import Cancel, Command, Hello, Message, Seen, parse
from driftbloom.lab.compiling import COMPILING
from driftbloom.lab.tab import Client, Tab
from driftbloom.lab.tabs import Tabs

BUSY_EVERY = 0.1  # seconds between looks at what the tab is doing
HEARTBEAT = 2  # seconds of silence at most, since a page cannot see WebSocket pings
TAKEN_OVER = 4000  # the close code for a page whose tab has a newer connection
COMPILING_TEXT = "Compiling this system's kernels. It happens once, and takes 10 to 20 seconds."


class Connection:
    def __init__(self, socket: WebSocket, tabs: Tabs) -> None:
        self._socket, self._tabs = socket, tabs
        self._frames: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._client = Client(self._post, lambda: self._post(None))
        self._name = ""
        self._tab: Tab | None = None
        self._sent = 0

    async def run(self) -> None:
        await self._socket.accept()
        await self._socket.send_bytes(wire.pack({"catalogue": catalogue()}))
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._speak())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(WebSocketDisconnect, RuntimeError):  # Starlette raises the second for a send after a close
                await asyncio.gather(*done)
        finally:
            self._tabs.leave(self._name, self._client)
            for task in tasks:
                task.cancel()

    def _post(self, frame: bytes | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._frames.put_nowait, frame)

    async def _listen(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            data, number = event.get("bytes") or event.get("text") or "", None
            try:
                fields = wire.unpack(data)
                number = fields.get("id") if type(fields.get("id")) is int else None
                self._act(parse(fields), len(data))
            except BadInput as error:
                # Waiting for this to go out holds back a client that sends without reading.
                await self._socket.send_bytes(wire.pack({"replies": [{"id": number, "error": str(error)}]}))
            await asyncio.sleep(0)  # a flood from one page must not starve the others

    def _act(self, message: Message, size: int) -> None:
        if isinstance(message, Hello) == (self._tab is not None):
            raise BadInput("A connection says 'hello' first, and only once.")
        if isinstance(message, Hello):
            self._name, self._tab = message.tab, self._tabs.join(message.tab, self._client)
        assert self._tab
        if isinstance(message, Seen):
            self._tab.note_seen(self._client, min(self._client.seen + message.frames, self._sent))
        elif isinstance(message, Cancel):
            self._tab.cancel()
        elif isinstance(message, Command):
            self._tab.submit(self._client, message, size)

    async def _speak(self) -> None:
        told, told_at = None, self._loop.time()
        while True:
            try:
                async with asyncio.timeout(BUSY_EVERY):
                    frame = await self._frames.get()
            except TimeoutError:
                frame = b""
            if frame is None:
                await self._socket.close(TAKEN_OVER)
                return
            if (busy := None if frame else self._busy()) != told or self._loop.time() > told_at + HEARTBEAT:
                told, told_at = busy, self._loop.time()
                await self._socket.send_bytes(wire.pack({"busy": busy}))
            if frame:
                self._sent += 1
                await self._socket.send_bytes(frame)

    def _busy(self) -> dict[str, Any] | None:
        work = self._tab and self._tab.work
        if not work or not work.is_long:
            return None
        if COMPILING:
            return {"text": COMPILING_TEXT, "share": None, "cancellable": False}
        if work.share is not None:
            return {"text": f"{work.activity}…", "share": work.share, "cancellable": True}
        # Without a command it is only a large world's slow Step.
        return {"text": "Working…", "share": None, "cancellable": False} if work.command else None
