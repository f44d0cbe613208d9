"""A slot's picture in the colouring that the user chose, which may first have to catch up with the world."""

from driftbloom.errors import BadInput
from driftbloom.lab.session.jobs import Job
from driftbloom.observers.tracker import Tracker
from driftbloom.pictures.painter import Painter
from driftbloom.progress import finish


class Colours:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._job: Job | None = None  # while catching up
        self.choose(None, 0)

    def choose(self, colour: str | None, trails: int) -> None:
        self._painter, self._job = Painter(self.tracker, colour, trails), None
        self.tracker.trail = trails  # so that it keeps them, whoever else moves it on
        self._made_for = self._world()

    def _world(self) -> object:
        engine = self.tracker.history.engine
        return engine.system.name, engine.layout.width, engine.layout.height

    @property
    def painter(self) -> Painter:
        """A world of another system or size keeps the choice if it can, or else as much as it can."""
        if self._made_for != self._world():
            colour, trails = self._painter.colour, self._painter.trails
            for choice in ((colour, trails), (colour, 0), (None, trails), (None, 0)):
                try:
                    self.choose(*choice)
                    break
                except BadInput:
                    continue
        return self._painter

    @property
    def is_behind(self) -> bool:
        if ready := self.painter.is_ready:
            self._job = None
        return not ready

    @property
    def progress(self) -> float | None:
        """The share that is done, once catching up has proved long."""
        return round(self._job.share, 2) if self.is_behind and self._job and self._job.is_long else None

    def advance(self) -> str | None:
        """Catch up for one slice. If that fails, go back to the system's own colours and say why."""
        self._job = self._job or Job(None, self.painter.catching_up)
        if (reply := self._job.advance()) is None:
            return None
        self._job = None
        if "error" in reply:
            self.choose(None, 0)
        return reply.get("error")

    def keep_up(self) -> None:
        """After a few Steps of play."""
        finish(self.painter.catching_up())

    @property
    def shown(self) -> Painter:
        """The system's own colours stand in for those that are not ready."""
        return Painter(self.tracker) if self.is_behind else self.painter
