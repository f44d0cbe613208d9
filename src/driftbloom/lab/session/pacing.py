"""When a page may be sent its next frame. A slow or hidden page skips frames, and never falls behind."""

from time import monotonic

# Play makes no frame until the last has been seen, which keeps it in step with the screen. A large frame is long
# on its way, so the next may follow it. A reply waits only for a page that is far behind.
FRAMES_AHEAD, LARGE_FRAMES_AHEAD, REPLIES_AHEAD = 1, 2, 3
LARGE_FRAME = 2**17  # bytes
LARGE_FRAME_SECONDS = 1 / 62  # from one to the next, at least...
FRAME_SHARE = 0.5  # ...and enough to leave the rest of the time for Steps


class Pacing:
    def __init__(self) -> None:
        self.made = self.seen = 0  # frames
        self._most_ahead = FRAMES_AHEAD
        self._not_before = 0.0

    def note_seen(self, frames: int) -> None:
        self.seen = min(self.seen + frames, self.made)

    def note_made(self, size: int, began: float, has_replies: bool) -> None:
        large = size > LARGE_FRAME and not has_replies
        self.made += 1
        self._most_ahead = LARGE_FRAMES_AHEAD if large else FRAMES_AHEAD
        self._not_before = began + large * max(LARGE_FRAME_SECONDS, (monotonic() - began) / FRAME_SHARE)

    def wait(self, has_replies: bool) -> float | None:
        """Seconds until a frame may be made, or None if the page must first see an earlier one."""
        if self.made - self.seen >= (REPLIES_AHEAD if has_replies else self._most_ahead):
            return None
        return 0.0 if has_replies else max(0.0, self._not_before - monotonic())
