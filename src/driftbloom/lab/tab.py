"""One tab's thread. It runs the tab's commands in order, plays between them, and makes frames for the page."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.lab import wire
from driftbloom.lab.bench import Bench, Cancelled
from driftbloom.lab.commands import Command, Hello
from driftbloom.lab.report import Report

LONG_WORK = 0.25  # seconds; quicker work is neither shown nor cancelled
POLL_SECONDS = 0.03  # while a report waits for something
MOST_WAITING = 256  # commands without a reply
# Play makes no frame until the last has been seen, which keeps it in step with the screen. A large frame is long
# on its way, so the next may follow it. A reply waits only for a page that is far behind.
FRAMES_AHEAD, LARGE_FRAMES_AHEAD, REPLIES_AHEAD = 1, 2, 3
LARGE_FRAME = 2**17  # bytes
LARGE_FRAME_SECONDS = 1 / 62  # from one to the next, at least...
FRAME_SHARE = 0.5  # ...and enough to leave the rest of the time for Steps


@dataclass(eq=False)
class Client:
    """One connection to a page. The callbacks may be called from any thread."""

    send: Callable[[bytes], None]
    displace: Callable[[], None]
    made: int = 0  # frames
    seen: int = 0
    most_ahead: int = FRAMES_AHEAD
    not_before: float = 0.0  # when play may make the next frame
    unanswered: int = 0
    replies: list[dict[str, Any]] = field(default_factory=list)
    report: Report | None = None


@dataclass
class Work:
    activity: str = "Working"
    client: Client | None = None
    command: Command | None = None
    size: int = 0
    began: float = 0.0
    share: float | None = None  # that is done, once the work says so
    cancelled: bool = False

    @property
    def is_long(self) -> bool:
        return monotonic() - self.began > LONG_WORK

    def progress(self, done: int, total: int) -> None:
        self.share = done / max(total, 1)
        if self.cancelled and self.is_long:
            raise Cancelled


class Tab:
    def __init__(self, bench: Bench, settle: Callable[[int], None]) -> None:
        """`settle` is told how many sites the bench holds after each command."""
        self.bench, self._settle = bench, settle
        self.client: Client | None = None
        self.work: Work | None = None  # in progress
        self.greeted = False
        self._queue: deque[Work] = deque()
        self._news = threading.Condition()
        self._stale = self._closed = False
        self._aside = ThreadPoolExecutor(1)
        threading.Thread(target=self._serve, name="driftbloom tab", daemon=True).start()

    # For the event loop

    def attach(self, client: Client | None) -> None:
        """With no page, a tab stops all work but the short commands that it has already been given."""
        with self._news:
            self.cancel()
            if self.client and client:
                self.client.displace()
            self.client = client
            self._news.notify()

    def submit(self, client: Client, command: Command, size: int) -> None:
        with self._news:
            if client.unanswered >= MOST_WAITING or size + sum(it.size for it in self._queue) > wire.LARGEST_MESSAGE:
                raise BadInput("Too many requests are waiting. Let the world catch up, or cancel what it is doing.")
            client.unanswered += 1
            self._queue.append(Work(command.activity, client, command, size))
            self._news.notify()

    def note_seen(self, client: Client, seen: int) -> None:
        with self._news:
            client.seen = seen
            self._news.notify()

    def cancel(self) -> None:
        with self._news:
            for work in filter(None, [self.work, *self._queue]):
                work.cancelled = True

    def close(self) -> None:
        with self._news:
            self._closed = True
            self.attach(None)

    # On the tab's thread

    def _serve(self) -> None:
        while work := self._next():
            client = self.client
            if work.command:
                self._run(work, work.command)
            elif self.bench.player.wait() == 0:
                self._play()
            if client and client.report:
                client.report.work += monotonic() - work.began
            if client and self._may_send(client):
                self._send_frame(client)
        self._aside.shutdown(cancel_futures=True)

    def _next(self) -> Work | None:
        """Wait until there is a command to run, a slice to play or a frame to make."""
        with self._news:
            self.work = None
            while not self._closed:
                client, player, now = self.client, self.bench.player, monotonic()
                if not client and player.playing:
                    self.bench.resume = not player.until
                    player.pause()
                if self._queue or player.wait() == 0 or (client and self._may_send(client)):
                    self.work = self._queue.popleft() if self._queue else Work()
                    self.work.began = monotonic()
                    return self.work
                polling = bool(client and client.report and client.report.has_more)
                held = client.not_before - now if client and self._stale and client.not_before > now else None
                waits = (player.wait(), held, POLL_SECONDS if polling else None)
                self._news.wait(min((wait for wait in waits if wait is not None), default=None))
                self._stale |= polling
            return None

    def _run(self, work: Work, command: Command) -> None:
        assert work.client
        if self.bench.system or isinstance(command, Hello):
            reply = self._guarded(lambda: command.run(self.bench, work.progress))
        else:
            reply = {"error": "This tab has no world."}
        self._settle(self.bench.sites())
        self.greeted |= bool(self.bench.system) and work.client is self.client
        work.client.replies.append({"id": command.id, **reply})

    def _play(self) -> None:
        self._stale = True
        if error := self._guarded(self.bench.advance).get("error"):
            self.bench.player.pause()
            self.bench.notice = error

    def _guarded(self, act: Callable[[], Any]) -> dict[str, Any]:
        """No failure may end the thread, which holds the only undo history."""
        try:
            return {"result": act()}
        except Cancelled:
            return {"cancelled": True}
        except BadInput as error:
            return {"error": str(error)}
        except OSError as error:
            return {"error": f"The server cannot write a temporary file: {error.strerror}."}
        except MemoryError:
            return {"error": "There is not enough memory for that. Try a smaller world."}
        except Exception as error:
            logging.getLogger("driftbloom").exception("The lab failed.")
            return {"error": f"The lab failed: {error!r}"}

    def _may_send(self, client: Client) -> bool:
        ahead = client.made - client.seen
        if client.replies:
            return ahead < REPLIES_AHEAD
        return self._stale and ahead < client.most_ahead and monotonic() >= client.not_before

    def _send_frame(self, client: Client) -> None:
        began = monotonic()
        client.report = client.report or Report(self.bench, self._aside)
        outcome = self._guarded(client.report.changes)
        frame = outcome.get("result", {"notice": outcome.get("error")})
        self._stale = False
        if not frame and not client.replies:
            return
        with self._news:
            replies, client.replies = client.replies, []
            client.unanswered -= len(replies)
            client.made += 1
        data = wire.pack({**frame, "frame": client.made, "replies": replies})
        large = len(data) > LARGE_FRAME and not replies
        client.most_ahead = LARGE_FRAMES_AHEAD if large else FRAMES_AHEAD
        client.not_before = began + large * max(LARGE_FRAME_SECONDS, (monotonic() - began) / FRAME_SHARE)
        client.send(data)
