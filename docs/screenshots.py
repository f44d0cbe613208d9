"""Regenerate the laboratory's screenshots: `python -m docs.screenshots`, from the project's folder."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import ask, chromium, open_lab, served
from driftbloom import Pair, World

IMAGES = Path(__file__).with_name("images")
CHARTED = 80  # Steps taken one by one, so that the chart has something to show


def show(page: Page, preset: str, generation: int, words: str) -> None:
    """Go to a moment, and select the organism nearest the middle whose explanation has these words."""
    world = World.from_preset(preset)
    world.step(generation - CHARTED)
    ask(page, "link", text=world.link())
    for _ in range(CHARTED):
        ask(page, "step")
    world.step(CHARTED)
    sites = [(x, y) for y in range(world.height) for x in range(world.width)]
    sites.sort(key=lambda site: abs(2 * site[0] - world.width) + abs(2 * site[1] - world.height))
    ask(page, "select", site=next(site for site in sites if words in world.explain(*site).summary))


def show_pair(page: Page) -> None:
    """Erase one organism near the middle, and walk back from the farthest site that comes to differ."""
    world = World.from_preset("archipelago", size=160)
    world.step(200)
    pair, sites = Pair(world, world.fork()), np.argwhere(world.arrays["entry"] >= 0)[:, ::-1]
    for erased in sites[np.hypot(*(sites - 80).T).argsort()]:
        pair.b.erase(*erased)
        if pair.compare(60)["differing"][-1] > 500:
            break
        pair.b.undo()
        world.seek(200)
    differing = np.argwhere(pair.differing())[:, ::-1]
    ask(page, "link", text=pair.link())
    ask(page, "select", site=differing[np.hypot(*(differing - erased).T).argmax()].tolist())
    ask(page, "why")
    page.get_by_text("generations 200 to 260").wait_for()
    page.wait_for_timeout(1000)  # for the rest of the chart
    page.locator("#world").focus()


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(IMAGES / f"{name}.png", optimize=True)


def main() -> None:
    with chromium() as browser, served() as (address, _):
        page = open_lab(browser, address)
        show(page, "foam", 300, "has a child")
        save(page, "lab-orbital-bloom")
        show(page, "archipelago", 200, "over capacity")
        for _ in range(2):
            page.get_by_label("Zoom in").click()
        save(page, "lab-drifting-chains")
        show_pair(page)
        save(page, "lab-futures")
        phone = open_lab(browser, address, 390, 844, device_scale_factor=2, has_touch=True)
        show(phone, "membranes", 300, "Dies")
        save(phone, "lab-phone")


if __name__ == "__main__":
    main()
