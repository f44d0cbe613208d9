"""A server in this process, and clients that speak the page's protocol: to a server, or straight to a session."""

import threading
import time
import uuid
from contextlib import contextmanager

from websockets.sync.client import connect

from driftbloom.lab.hosts.server.listening import Server
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Session, Setup, wire

PATIENCE = 30  # seconds; only a failing test waits that long


@contextmanager
def running(tabs=None, port=0, **options):
    tabs = tabs or Tabs()
    server = Server(tabs, port=port, **options)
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


class Speaker:
    def __init__(self, autosave=None, hello=True):
        self.state, self.autosave, self.recent, self.replies, self.last_id = {}, dict(autosave or {}), {}, {}, 0
        self.greeting = self.ask("hello", autosave=self.autosave) if hello else None

    def send(self, message, **fields):
        self.last_id += 1
        self.put(wire.pack({"type": message, "id": self.last_id, **fields}))
        return self.last_id

    def read(self):
        message = wire.unpack(self.get(), 2**30)
        saved = message.pop("autosave", {})
        self.autosave.update(saved.get("entries", {}))
        for world in saved.get("recent", []):
            self.recent.pop(world["replaces"], None)
            self.recent[world["id"]] = world
        self.replies.update({reply.pop("id"): reply for reply in message.pop("replies", [])})
        if message.pop("frame", None):
            self.put(wire.pack({"type": "seen"}))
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


class Direct(Speaker):
    """It is the session's host too, and has no thread or loop."""

    def __init__(self, setup=None, **options):
        self.session = Session(setup or Setup())
        self.put, self.frames = self.session.receive, self.session.connect()
        super().__init__(**options)

    def get(self):
        deadline = time.monotonic() + PATIENCE
        while not self.frames:
            assert time.monotonic() < deadline, "No frame came."
            time.sleep(self.session.wait())
            self.frames += self.session.work()
        return self.frames.pop(0)


class Client(Speaker):
    def __init__(self, server, tab=None, autosave=None, hello=True, path="/", **options):
        self.server, self.name = server, tab or uuid.uuid4().hex
        address = f"ws://{server.host}:{server.port}{path}socket?tab={self.name}"
        self.socket = connect(address, max_size=None, proxy=None, close_timeout=0.1, **options).__enter__()
        self.put = self.socket.send
        super().__init__(autosave, hello)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    @property
    def tab(self):
        return self.server.tabs._tabs[self.name]

    def get(self):
        deadline = time.monotonic() + PATIENCE
        while (first := self.socket.recv(PATIENCE)) == "":
            assert time.monotonic() < deadline, "No frame came."
        return first if isinstance(first, bytes) else b"".join(self.socket.recv(PATIENCE) for _ in range(int(first)))
