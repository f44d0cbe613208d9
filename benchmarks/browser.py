"""The laboratory in a real Chromium. Run on its own, this plays for ten minutes and watches the memory.

The server is a process of its own. Latency runs from the input event to the end of the animation frame that shows
its effect. Frames are those in which the canvas was drawn with a new generation. It needs two idle cores.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
from playwright.sync_api import Browser, Locator, Page, Playwright, sync_playwright

from driftbloom import World
from driftbloom.systems.registry import SYSTEMS

SECONDS = 3.0
ROUNDS = 3  # of the page and the bare loop in turn, since a machine's speed drifts
CLICKS = 15
MB = 2**20
LAB = "driftbloom-page"  # the element that a mounted lab hangs on

PLAY = """async ({ lab: { state } }, seconds) => {
  const [began, first] = [performance.now(), state.generation];
  let [frames, last] = [0, first];
  while (performance.now() - began < 1000 * seconds) {
    await new Promise(requestAnimationFrame);
    frames += state.generation !== last;
    last = state.generation;
  }
  const elapsed = (performance.now() - began) / 1000;
  return [frames / elapsed, (last - first) / elapsed];
}"""
ARM = """({ lab: { store } }, [event, key]) => {
  window.latency = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
    store.watch([key], () => requestAnimationFrame(() => resolve(performance.now() - timeStamp)));
  }, { once: true, capture: true }));
}"""


def launch_chromium(playwright: Playwright) -> Browser:
    """The Chromium on PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    return playwright.chromium.launch(executable_path=path)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@contextmanager
def served(*arguments: str, port: int = 0) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """`driftbloom lab` as a process, and its address."""
    command = [sys.executable, "-c", "from driftbloom.cli import main; main()", "lab", "--no-browser", f"--port={port}"]
    with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split()[-1], process
        finally:
            process.kill()


def ask(page: Page | Locator, message: str, **fields: Any) -> Any:
    """Make a request as the page's own controls do, and wait until its effect is shown."""
    reply = page.locator(LAB).first.evaluate("({ lab }, it) => lab.actions.ask(...it)", [message, fields])
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply.get("result")


def new_page(browser: Browser, width: int = 1440, height: int = 900, **options: Any) -> Page:
    """In a browser profile of its own, which asks for reduced motion, so that a lab starts paused."""
    options = {"reduced_motion": "reduce", **options}
    return browser.new_context(viewport={"width": width, "height": height}, **options).new_page()


def open_lab(browser: Browser, address: str, width: int = 1440, height: int = 900, **options: Any) -> Page:
    page = new_page(browser, width, height, **options)
    page.goto(address)
    page.wait_for_selector("#frame:not(.starting)", timeout=240_000)  # the kernels may have to compile
    return page


def _warm_up(side: int) -> int:
    return 300 if side <= 1024 else 10


def load(page: Page, preset: str, size: int) -> None:
    ask(page, "preset", name=preset)
    ask(page, "configure", settings={"size": size})
    ask(page, "seek", generation=_warm_up(size))
    ask(page, "speed", rate=None)


def play(page: Page) -> list[float]:
    ask(page, "play")
    rates: list[float] = page.locator(LAB).evaluate(PLAY, SECONDS)
    ask(page, "pause")
    return rates


def _bare_rate(world: World) -> float:
    first, began = world.generation, time.perf_counter()
    for _ in world.batches(10**9):
        if time.perf_counter() - began > SECONDS:
            break
    return (world.generation - first) / (time.perf_counter() - began)


def _latencies(page: Page, tries: int) -> tuple[float, float]:
    pauses, clicks = [], []
    for index in range(tries):
        ask(page, "play")
        page.locator(LAB).evaluate(ARM, ["click", "playing"])
        page.click("#play")
        pauses.append(page.evaluate("latency"))
        page.locator(LAB).evaluate(ARM, ["pointerup", "explanation"])
        page.mouse.click(500 + 23 * index, 200 + 29 * index)
        clicks.append(page.evaluate("latency"))
    ask(page, "select", site=None)
    return statistics.median(pauses), statistics.median(clicks)


def _tabs_at_once(pages: list[Page], seconds: float) -> float:
    """Steps a second of all these tabs together. Nothing is drawn, so that the cores are left to the server."""
    time.sleep(SECONDS)  # a large world that has just paused is still working out its fingerprint
    began, first = time.perf_counter(), sum(int(page.input_value("#generation")) for page in pages)
    for page in pages:
        page.evaluate("() => { window.requestAnimationFrame = () => 0; }")  # as in a hidden tab
        ask(page, "play")
    time.sleep(seconds)
    for page in pages:
        ask(page, "pause")
    return (sum(int(page.input_value("#generation")) for page in pages) - first) / (time.perf_counter() - began)


def measure(side: int) -> Iterator[tuple[str, float]]:
    """Named figures for each system's default preset, at unlimited speed."""
    with chromium() as browser, served() as (address, _):
        page = open_lab(browser, address)
        for preset in (system.default_preset for system in SYSTEMS.values()):
            load(page, preset, side)
            world = World.from_preset(preset, size=side)
            world.step(_warm_up(side))
            rounds = [(*play(page), _bare_rate(world)) for _ in range(ROUNDS)]
            yield f"Page, `{preset}`: frames a second", statistics.median(it[0] for it in rounds)
            yield f"Page, `{preset}`: % of `step(n)`'s rate", statistics.median(100 * it[1] / it[2] for it in rounds)
            pause, click = _latencies(page, CLICKS if side <= 1024 else 3)
            yield f"Page, `{preset}`: Pause, ms", pause
            yield f"Page, `{preset}`: click to explanation, ms", click
            if side <= 1024:
                load(page, preset, side)
                ask(page, "colour", by="age", trails=8)
                page.wait_for_selector("#catching-up", state="hidden")
                yield f"Page, `{preset}`: frames a second, by age and with trails", play(page)[0]
                ask(page, "colour")
        pages = [open_lab(browser, address) for _ in range(2)]
        seconds = SECONDS * max(1, side // 512)  # long beside the frames that answer Play and Pause
        rates = []
        for tabs in (pages, pages[:1]):
            for page in tabs:
                load(page, preset, side)  # afresh, since a Step's cost changes as a world ages
            rates.append(_tabs_at_once(tabs, seconds))
        yield "Page: two tabs over one", rates[0] / rates[1]


def soak(minutes: float) -> Iterator[dict[str, float]]:
    """Play at unlimited speed, and yield the memory of server and page ten times."""
    with chromium() as browser, served() as (address, process):
        page = open_lab(browser, address)
        load(page, next(iter(SYSTEMS.values())).default_preset, 160)
        ask(page, "play")
        session = page.context.new_cdp_session(page)
        for reading in range(1, 11):
            page.wait_for_timeout(6000 * minutes)
            session.send("HeapProfiler.collectGarbage")
            processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
            renderers = [psutil.Process(it["id"]) for it in processes if it["type"] == "renderer"]
            yield {
                "minutes": minutes * reading / 10,
                "generation": int(page.input_value("#generation")),
                "server MB": psutil.Process(process.pid).memory_info().rss / MB,
                "page heap MB": session.send("Runtime.getHeapUsage")["usedSize"] / MB,
                "page process MB": max(it.memory_info().rss for it in renderers) / MB,
                "page nodes": session.send("Memory.getDOMCounters")["nodes"],
            }


def main() -> None:
    parser = argparse.ArgumentParser(description="Play in Chromium, and watch the memory of server and page.")
    parser.add_argument("--minutes", type=float, default=10)
    for reading in soak(parser.parse_args().minutes):
        print("  ".join(f"{name} {value:,.1f}" for name, value in reading.items()), flush=True)


if __name__ == "__main__":
    main()
