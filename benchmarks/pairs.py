"""Two futures: what a pair costs a session beside one world, how it plays on the page, and the library's calls."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import browser
from benchmarks.table import WARM_UP_STEPS, Figure, seconds
from driftbloom import Pair, World
from driftbloom.lab.session import Session, Setup, wire
from driftbloom.systems.registry import BUILT_IN

SIDE = 160
ROUNDS = 5
PLAY_SECONDS = 1.0
WALKED = 200  # Steps


def _diverged(preset: str, side: int) -> Pair:
    """Two worlds of one kind that differ nearly everywhere, which is the most work to count and to send."""
    pair = Pair(*(World.from_preset(preset, size=side, field_seed=seed) for seed in (1, 2)))
    pair.compare(WARM_UP_STEPS)
    return pair


def _step_seconds(setup: Setup, rate: int | None) -> float:
    """The processor time of a Step in play, with the frames for a page that draws up to 60 a second."""
    session = Session(setup)
    session.connect()
    for message in ({"type": "hello"}, {"type": "speed", "rate": rate}, {"type": "play"}):
        session.receive(wire.pack(message))
    while not session.workspace.player.playing:
        session.work()
    world, spent, seen = session.workspace.world, 0.0, time.perf_counter()
    first, end = world.generation, seen + PLAY_SECONDS
    while (now := time.perf_counter()) < end:
        if now >= seen:
            session.receive(wire.pack({"type": "seen"}))
            seen = now + 1 / 60
        if wait := min(session.wait() or 0, seen - now):
            time.sleep(wait)
            continue
        began = time.process_time()
        session.work()
        spent += time.process_time() - began
    return spent / (world.generation - first)


def costs(side: int) -> Iterator[Figure]:
    for preset in (system.default_preset for system in BUILT_IN.values()):
        pair = _diverged(preset, side)
        one, two = Setup(pair.a._history), Setup(pair.a._history, twin=pair.b._history)
        for rate, words in ((60, "60 Steps a second"), (None, "unlimited speed")):
            ratios = [_step_seconds(two, rate) / _step_seconds(one, rate) for _ in range(ROUNDS)]
            yield f"Pair, `{preset}`: times one world, at {words}", statistics.median(ratios)
        alone = pair.a.fork()
        times = seconds(partial(pair.compare, 50)) / seconds(partial(alone.step, 50))
        yield f"Pair, `{preset}`: `compare` over `step`", times
        yield f"Pair, `{preset}`: `fork`, ms", 1000 * seconds(alone.fork)
        pair = Pair(alone, alone.fork())
        pair.b.erase_sites(np.argwhere(alone.arrays.occupied())[:20, ::-1])
        pair.compare(WALKED)
        y, x = np.argwhere(pair.differing())[-1]
        yield f"Pair, `{preset}`: `why`, ms a Step", 1000 * seconds(partial(pair.why, x, y)) / WALKED


def frames(side: int) -> Iterator[Figure]:
    with browser.chromium() as chromium, browser.served() as (address, _):
        page = browser.open_lab(chromium, address)
        browser.ask(page, "speed", rate=None)
        for preset in (system.default_preset for system in BUILT_IN.values()):
            browser.ask(page, "link", text=_diverged(preset, side).link())
            rates = [browser.play(page)[0] for _ in range(browser.ROUNDS)]
            yield f"Pair, `{preset}`: frames a second", statistics.median(rates)


def measure(side: int) -> Iterator[Figure]:
    if side == SIDE:
        yield from costs(side)
        yield from frames(side)
