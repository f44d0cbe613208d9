"""A page in Chromium, worked as a user would and read by its pixels."""

import base64
import io

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageColor
from playwright.sync_api import expect

from benchmarks.browser import ask
from driftbloom import World

GEOMETRY = """async () => {
  const { camera, canvas } = await import("/js/stage.js");
  const box = canvas.getBoundingClientRect();
  return [...camera.cornerOf(0, 0), camera.cell, box.left, box.top, camera.ratio];
}"""
DRAWN = """async () => {
  await new Promise(requestAnimationFrame);
  return document.getElementById("world").toDataURL();
}"""


def rgb(colour):
    return np.array(ImageColor.getrgb(colour))


def colours_of(world):
    return np.array([rgb(swatch.colour) for swatch in world.system.look.swatches])[world.picture()]


def stepped(preset, steps, **settings):
    world = World.from_preset(preset, **{"size": 32, **settings})
    world.step(steps)
    return world


def find(world, condition):
    """The first explanation that meets a condition."""
    explanations = (world.explain(x, y) for y in range(world.height) for x in range(world.width))
    return next(why for why in explanations if condition(why))


class Lab:
    def __init__(self, page):
        self.page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(error.stack))

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def enter(self, label, value):
        self.field(label).fill(str(value))
        self.field(label).press("Enter")

    def ask(self, message, **fields):
        return ask(self.page, message, **fields)

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def load(self, world):
        self.ask("link", text=world.link())
        self.shows(world)
        return world

    def shows(self, world):
        expect(self["#remark"]).to_have_text(world.fingerprint)

    def world(self):
        """The page's world, replayed here."""
        return World.from_link(self.ask("share")["fragment"])

    def passes(self, generation):
        self.page.wait_for_function("(it) => document.getElementById('generation').value > it", arg=generation)

    def geometry(self):
        return self.page.evaluate(GEOMETRY)

    def point(self, x, y):
        left, top, cell, page_x, page_y, ratio = self.geometry()
        return page_x + (left + (x + 0.5) * cell) / ratio, page_y + (top + (y + 0.5) * cell) / ratio

    def inspect(self, site):
        self.page.mouse.click(*self.point(*site))
        expect(self["#site"]).to_contain_text(f"Site ({site[0]}, {site[1]})")

    def drag(self, *sites):
        self.page.mouse.move(*self.point(*sites[0]))
        self.page.mouse.down()
        for site in sites[1:]:
            self.page.mouse.move(*self.point(*site))
        self.page.mouse.up()

    def touch(self, *moments):
        """Each moment is a list of the points that fingers are on."""
        session = self.page.context.new_cdp_session(self.page)
        kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
        for kind, points in zip(kinds, [*moments, []], strict=True):
            fingers = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def tiles(self, side=32):
        """The canvas as `[y, x, row, column, channel]`, for a world that is wholly in view."""
        data = base64.b64decode(self.page.evaluate(DRAWN).partition(",")[2])
        left, top, cell, *_ = self.geometry()
        pixels = np.array(Image.open(io.BytesIO(data)).convert("RGB"), int)
        world = pixels[top : top + side * cell, left : left + side * cell]
        return world.reshape(side, cell, side, cell, 3).swapaxes(1, 2)

    def download(self, name):
        self.button("Save").click()
        with self.page.expect_download() as started:
            self["#save-dialog"].get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    def open_file(self, name, data):
        with self.page.expect_file_chooser() as chooser:
            self.button("Open").click()
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})

    def violations(self):
        found = Axe().run(self.page).response["violations"]
        return [(it["id"], [node["html"][:100] for node in it["nodes"]]) for it in found]
