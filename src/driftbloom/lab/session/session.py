"""A session takes messages, does slices of work and returns frames. Its host decides when, and carries the bytes."""

from collections import deque
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from time import monotonic
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.lab.session import wire
from driftbloom.lab.session.catalogue import catalogue
from driftbloom.lab.session.commands import Hello
from driftbloom.lab.session.jobs import Job, Reply, guarded
from driftbloom.lab.session.messages import Cancel, Command, Errand, Message, Query, Seen, parse
from driftbloom.lab.session.pacing import Pacing
from driftbloom.lab.session.report import Report
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.workspace import Workspace

MOST_WAITING = 256  # requests without a reply
WATCH_SECONDS = 0.1  # between looks at a shared world


class Page:
    """What a session knows of the page that is connected to it."""

    def __init__(self, workspace: Workspace) -> None:
        self.report, self.pacing = Report(workspace), Pacing()
        self.replies: list[Reply] = []
        self.stale = True  # something may have changed since its last frame
        self.busy: dict[str, Any] | None = None  # as it was last told


class Session:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.workspace = setup, Workspace(setup)
        self.page: Page | None = None
        self.greeted = False  # a page has been given its world
        self._commands: deque[Job] = deque()
        self._queries: deque[Job] = deque()
        self._catching_up = False  # the last slice left colours behind their world
        self._left_at: object = None  # where the last slice left a shared world

    def connect(self) -> list[bytes]:
        """Take a new page in place of any other, and return its first frames."""
        self.disconnect()
        self.page = Page(self.workspace)
        return [wire.pack({"catalogue": catalogue(self.setup)})]

    def disconnect(self) -> None:
        """With no page, a session stops all work but the short commands that it has already been given."""
        for job in self._commands:
            job.unwanted, job.number = True, None
        while self._queries:
            self._queries.pop().cancel()
        self.page = None

    def receive(self, data: bytes | str) -> None:
        number = None
        try:
            fields = wire.unpack(data)
            number = fields.get("id") if type(fields.get("id")) is int else None
            self._take(parse(fields), len(data))
        except BadInput as error:
            if self.page and len(self.page.replies) < 2 * MOST_WAITING:  # past that, nobody is reading
                self.page.replies.append({"id": number, "error": str(error)})

    def wait(self) -> float | None:
        """Seconds until `work` has something to do, or None if that is only after a message."""
        page, player = self.page, self.workspace.player
        if self._commands or self._queries or (player.playing and not page) or self.workspace.is_out_of_step:
            return 0.0
        if not page:
            return None
        if self._catching_up:
            return 0.0
        frame = page.pacing.wait(bool(page.replies)) if page.replies or page.stale else None
        waits = (player.wait(), frame, page.report.wait(), WATCH_SECONDS if self.setup.shared else None)
        return min((wait for wait in waits if wait is not None), default=None)

    def work(self) -> list[bytes]:
        """Do one slice, which takes a few milliseconds or one Step of a large world."""
        with self._turn():
            self._notice_outside_changes()
            began = monotonic()
            if self.workspace.is_out_of_step and not (self._commands and self._commands[0].began):
                self._commands.appendleft(Job(None, self.workspace.keeping_in_step, "Replaying the other side"))
            if self._commands:
                self._advance(self._commands)
                if not self._commands:  # gives back the room that a refused or cancelled world had claimed
                    guarded(partial(self.setup.claim, self.workspace.sites()))
            else:
                self._play()
            if self.page:
                self.page.report.note_work(monotonic() - began)
                frames = self._frames(self.page)
            self._left_at = self._position()
        if self._queries and not self._commands:
            self._advance(self._queries)
        return frames if self.page else []

    def _take(self, message: Message, size: int) -> None:
        if not (page := self.page):
            return
        if isinstance(message, Seen):
            page.pacing.note_seen(message.frames)
        elif isinstance(message, Cancel):
            self._cancel(message.query)
        else:
            waiting = [*self._commands, *self._queries]
            too_large = size + sum(job.size for job in waiting) > wire.LARGEST_MESSAGE
            if too_large or len(waiting) + len(page.replies) >= MOST_WAITING:
                raise BadInput("Too many requests are waiting. Let the world catch up, or cancel what it is doing.")
            if isinstance(message, Query):
                self._queries.append(Job(message.id, partial(message.run, self.setup), size=size))
            elif isinstance(message, Errand):
                self._queries.append(Job(message.id, partial(message.run, self.workspace), size=size))
            elif isinstance(message, Command):
                run = partial(_run, message, self.workspace)
                self._commands.append(Job(message.id, run, message.activity, size))

    def _cancel(self, query: int | None) -> None:
        if query is None:
            for job in self._commands:
                job.unwanted = True
        for job in [job for job in self._queries if query is not None and job.number == query]:
            self._queries.remove(job)
            self._answer(job, job.cancel())

    def _advance(self, jobs: deque[Job]) -> None:
        if reply := jobs[0].advance():
            self._answer(jobs.popleft(), reply)

    def _answer(self, job: Job, reply: Reply) -> None:
        if self.page:
            self.page.stale = True
            if job.number is not None:
                self.page.replies.append({"id": job.number, **reply})
                self.greeted |= self.workspace.started

    def _play(self) -> None:
        workspace, player = self.workspace, self.workspace.player
        if not self.page:
            workspace.resume |= player.playing and not player.until
            player.pause()
            return
        if colours := workspace.colours_behind():
            self.page.stale = True
            if trouble := colours.advance():
                workspace.tell(trouble)
        elif self._frame_is_due():  # a slice of play first would make it miss its turn on the screen
            return
        elif player.wait() == 0:
            self.page.stale = True
            if failure := guarded(workspace.advance):
                player.pause()
                workspace.tell(failure["error"])
        if self.page.report.wait() == 0:
            self.page.stale |= self.page.report.advance()

    def _frame_is_due(self) -> bool:
        page = self.page
        return page is not None and bool(page.replies or page.stale) and page.pacing.wait(bool(page.replies)) == 0

    def _frames(self, page: Page) -> list[bytes]:
        if self._commands and (job := self._commands[0]).began:  # half way, the worlds are in no state to be shown
            busy = {"text": f"{job.activity}…", "share": round(job.share, 2), "cancellable": True}
            if not job.is_long or busy == page.busy:
                return []
            page.busy = busy
            return [wire.pack({"busy": busy})]
        if self.workspace.is_out_of_step:
            return []
        self._catching_up = bool(colours := self.workspace.colours_behind())
        if colours and colours.progress is None:  # a brief wait is better than a flash of other colours
            return []
        if not self._frame_is_due():
            return []
        began, frame = monotonic(), dict[str, Any]()
        if failure := guarded(lambda: frame.update(page.report.changes())):
            frame["notice"] = {"text": failure["error"]}
        replies, page.replies, page.stale, page.busy = page.replies, [], False, None
        if not frame and not replies:
            return []
        data = wire.pack({**frame, "frame": page.pacing.made + 1, "replies": replies})
        page.pacing.note_made(len(data), began, bool(replies))
        return [data]

    # A shared world

    def _turn(self) -> AbstractContextManager[object]:
        return self.setup.opening.lock if self.setup.shared and self.setup.opening else nullcontext()

    def _position(self) -> object:
        return self.setup.opening.position if self.setup.shared and self.setup.opening else None

    def _notice_outside_changes(self) -> None:
        if self.workspace.started and self._position() != self._left_at:
            if self._commands and self._commands[0].began:  # it was working on what is no longer there
                job = self._commands.popleft()
                self._answer(job, job.cancel())
            self.workspace.note_outside_change()
            if self.page:
                self.page.stale = True


def _run(command: Command, workspace: Workspace) -> Any:
    if not workspace.started and not isinstance(command, Hello):
        raise BadInput("This page has no world yet: it must say 'hello' first.")
    return command.run(workspace)
