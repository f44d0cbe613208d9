"""The browser host in a real Chromium: its size, its start, its frames, and a Step beside the native one."""

import gzip
import json
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.browser import LAB, chromium, load, new_page, play
from benchmarks.table import Figure
from driftbloom.lab.hosts.browser.site import build
from driftbloom.systems.registry import BUILT_IN

SIDE = 160
ROUNDS, STEP_ROUNDS = 3, 8
PRESETS = {
    "Orbital Bloom": ("foam", "membranes", "flocks", "orbits"),
    "Drifting Chains": ("archipelago", "colonies", "chains", "continents"),
}
# The same text runs here and in the browser.
TIME_A_STEP = """
import time
from driftbloom import World

def seconds_to_step(preset, side):
    world, tries = World.from_preset(preset, size=side), []
    for _ in range(8):
        world.reset()
        world.step(60)
        tries.append([])
        for _ in range(4):
            began = time.perf_counter()
            world.step(10)
            tries[-1].append(time.perf_counter() - began)
    return [min(times) for times in zip(*tries)]
"""
START_PYTHON = """async (runtime) => {
  const { startPython } = await import(`${runtime}python.js`);
  const lock = await (await fetch(`${runtime}lock.json`)).text();
  const packages = fetch(`${runtime}packages.zip`).then((response) => response.bytes());
  window.python = await startPython({ indexURL: runtime, stdLibURL: `${runtime}stdlib.zip` }, lock, packages);
}"""


class Server(ThreadingHTTPServer):
    """A plain static file server on loopback."""

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
        self.address = f"http://127.0.0.1:{self.server_port}/"


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        if "/runtime-" in self.path and self.path.endswith("/"):  # a `python_page`, which gets a fine clock by these
            self.send_header("Cross-Origin-Opener-Policy", "same-origin")
            self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.address
        finally:
            server.shutdown()


def python_page(browser: Browser, folder: Path, address: str) -> Page:
    """A page with a site's own Python, and no lab."""
    page, runtime = new_page(browser), f"{address}{next(folder.glob('runtime-*')).name}/"
    page.goto(runtime)
    page.evaluate(START_PYTHON, runtime)
    return page


def evaluate(page: Page, setup: str, expression: str) -> Any:
    """On a `python_page`. The expression's value must be fit for JSON."""
    code = f"{setup}\nimport json\njson.dumps({expression})"
    return json.loads(page.evaluate("(code) => python.runPython(code)", code))


def _seconds_to_play(browser: Browser, address: str) -> float:
    """With nothing in the browser's cache."""
    page = new_page(browser, reduced_motion="no-preference")
    began = time.perf_counter()
    page.goto(address)
    page.wait_for_function("(name) => document.querySelector(name)?.lab.state.generation > 0", arg=LAB)
    taken = time.perf_counter() - began
    page.context.close()
    return taken


def _step_ratios(page: Page) -> Iterator[Figure]:
    exec(TIME_A_STEP, native := dict[str, Any]())
    for system, presets in PRESETS.items():
        ratios = []
        for preset in presets:
            call = f"seconds_to_step({preset!r}, {SIDE})"
            rounds = [(evaluate(page, TIME_A_STEP, call), eval(call, native)) for _ in range(STEP_ROUNDS)]
            there, here = np.min(rounds, axis=0).sum(axis=1)
            ratios.append(there / here)
        yield f"Site, {system}: a Step, times native", statistics.geometric_mean(ratios)


def measure(side: int) -> Iterator[Figure]:
    if side != SIDE:
        return
    with TemporaryDirectory() as scratch, serving(folder := Path(scratch)) as address, chromium() as browser:
        files = build(folder)
        yield "Site: MB, gzipped", sum(len(gzip.compress(data, 6)) for data in files.values()) / 1e6
        yield (
            "Site: seconds until it plays",
            statistics.median(_seconds_to_play(browser, address) for _ in range(ROUNDS)),
        )
        page = new_page(browser)
        page.goto(address)
        page.wait_for_selector("#frame:not(.starting)")
        for preset in (system.default_preset for system in BUILT_IN.values()):
            load(page, preset, SIDE)
            yield f"Site, `{preset}`: frames a second", statistics.median(play(page)[0] for _ in range(ROUNDS))
        page.context.close()
        yield from _step_ratios(python_page(browser, folder, address))
