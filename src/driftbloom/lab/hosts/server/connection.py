"""One WebSocket, which carries bytes between a page and its tab.

A page takes silence for a lost connection. So a large frame goes in pieces, after a text message with their number,
and an empty text message is a heartbeat.
"""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from driftbloom.errors import BadInput
from driftbloom.lab.hosts.server.tabs import Tab, Tabs

HEARTBEAT = 2  # seconds of silence at most, since a page cannot see WebSocket pings
PIECE = 2**16  # bytes
MOST_UNSENT = 4  # frames
TAKEN_OVER, REFUSED = 4000, 4001  # close codes: the tab has a newer connection, or there is no room for it


class Connection:
    def __init__(self, socket: WebSocket, tabs: Tabs) -> None:
        self._socket, self._tabs = socket, tabs
        self._frames: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()

    def send(self, frame: bytes | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._frames.put_nowait, frame)

    def displace(self) -> None:
        self.send(None)

    async def run(self) -> None:
        await self._socket.accept()
        name = self._socket.query_params.get("tab", "")
        try:
            tasks = [asyncio.create_task(self._listen(self._tabs.join(name, self))), asyncio.create_task(self._speak())]
        except BadInput as error:
            await self._socket.close(REFUSED, str(error))
            return
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(WebSocketDisconnect, RuntimeError):  # Starlette raises the second for a send after a close
                await asyncio.gather(*done)
        finally:
            self._tabs.leave(name, self)
            for task in tasks:
                task.cancel()

    async def _listen(self, tab: Tab) -> None:
        """Both waits hold back a client that sends faster than its tab works, or that sends without reading."""
        while (event := await self._socket.receive())["type"] == "websocket.receive" and tab.client is self:
            await asyncio.wrap_future(tab.receive(event.get("bytes") or event.get("text") or ""))
            if self._frames.qsize() >= MOST_UNSENT:
                await self._frames.join()

    async def _speak(self) -> None:
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT):
                    frame = await self._frames.get()
            except TimeoutError:
                await self._socket.send_text("")
                continue
            if frame is None:
                await self._socket.close(TAKEN_OVER)
                return
            starts = range(0, len(frame), PIECE)
            if len(starts) > 1:
                await self._socket.send_text(str(len(starts)))
            for start in starts:
                await self._socket.send_bytes(frame[start : start + PIECE])
            self._frames.task_done()
