"""Regenerate the laboratory's screenshots: `python -m docs.screenshots`, from the project's folder."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import ask, chromium, open_lab, served
from driftbloom import World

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
        phone = open_lab(browser, address, 390, 844, device_scale_factor=2, has_touch=True)
        show(phone, "membranes", 300, "Dies")
        save(phone, "lab-phone")


if __name__ == "__main__":
    main()
