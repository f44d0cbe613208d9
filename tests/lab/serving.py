"""A server in this process, and a client that speaks the page's protocol."""

import threading
import time
import uuid
from contextlib import contextmanager

from websockets.sync.client import connect

from driftbloom.lab import atlas, wire
from driftbloom.lab.server import Server
from driftbloom.lab.tabs import Tabs

PATIENCE = 30  # seconds; only a failing test waits that long


@contextmanager
def running(tabs=None, **options):
    tabs = tabs or Tabs()
    server = Server(tabs, port=0, **{"routes": atlas.routes(None), **options})
    server.tabs = tabs
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join(PATIENCE)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.01)
    return result


class Client:
    def __init__(self, server, tab=None, kept=None, hello=True, **options):
        self.server, self.name = server, tab or uuid.uuid4().hex
        address = f"ws://{server.host}:{server.port}/socket"
        self.socket = connect(address, max_size=None, proxy=None, close_timeout=0.1, **options).__enter__()
        self.state, self.kept, self.replies, self.last_id = {}, dict(kept or {}), {}, 0
        self.greeting = self.ask("hello", tab=self.name, kept=self.kept) if hello else None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    @property
    def tab(self):
        return self.server.tabs._tabs[self.name]

    def send(self, message, **fields):
        self.last_id += 1
        self.socket.send(wire.pack({"type": message, "id": self.last_id, **fields}))
        return self.last_id

    def read(self):
        message = wire.unpack(self.socket.recv(PATIENCE), 2**30)
        self.kept.update(message.pop("kept", {}))
        self.replies.update({reply.pop("id"): reply for reply in message.pop("replies", [])})
        if message.pop("frame", None):
            self.socket.send(wire.pack({"type": "seen"}))
        self.state.update(message)

    def read_until(self, condition):
        while not condition():
            self.read()

    def reply(self, number):
        self.read_until(lambda: number in self.replies)
        return self.replies.pop(number)

    def ask(self, message, **fields):
        return self.reply(self.send(message, **fields))

    def do(self, message, **fields):
        reply = self.ask(message, **fields)
        assert "result" in reply, reply
        return reply["result"]
