"""A page in a browser, worked as a user would and read by its pixels."""

import base64
import io

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageColor
from playwright.sync_api import expect

from benchmarks.browser import LAB, ask
from driftbloom import World

GEOMETRY = """({ lab: { stage: { camera, canvas } } }) => {
  const box = canvas.getBoundingClientRect();
  return [...camera.cornerOf(0, 0), camera.cell, box.left, box.top, camera.ratio];
}"""
DRAWN = """async (canvas) => {
  await new Promise(requestAnimationFrame);
  return canvas.toDataURL();
}"""

TRANSFER = """(target, [kind, name, text]) => {
  const data = new DataTransfer();
  if (name) data.items.add(new File([text], name));
  else data.setData("text/plain", text);
  const event = new Event(kind, { bubbles: true, composed: true });
  target.dispatchEvent(Object.assign(event, { dataTransfer: data, clipboardData: data }));
}"""
OVERFLOWS = """(frame) => {
  const { left, right } = frame.getBoundingClientRect();
  const sticksOut = (box) => box.width && (box.left < left - 1 || box.right > right + 1);
  const scrolls = (it) => it.scrollWidth > it.clientWidth + 1;
  return [
    ...[...frame.querySelectorAll("button, input, select, a, canvas")]
      .filter((it) => !it.closest(".table") && sticksOut(it.getBoundingClientRect())),
    ...[frame, ...frame.querySelectorAll("header, .main, .rail, dialog")].filter(scrolls),
  ].map((it) => it.outerHTML.slice(0, 60));
}"""


def rgb(colour):
    return np.array(ImageColor.getrgb(colour))


def colours_of(world):
    return np.array([rgb(swatch.colour) for swatch in world.system.look.swatches])[world.picture()]


def stepped(preset, steps, **settings):
    world = World.from_preset(preset, **{"size": 32, **settings})
    world.step(steps)
    return world


def world_of_format_1():
    """The one in autosave-1.bin."""
    world = stepped("archipelago", 5)
    world.paint_sites([(x, 3) for x in range(10)], 2)
    world.set_rules(support=2)
    world.step(4)
    return world


def find(world, condition):
    """The first explanation that meets a condition."""
    explanations = (world.explain(x, y) for y in range(world.height) for x in range(world.width))
    return next(why for why in explanations if condition(why))


class Lab:
    def __init__(self, page, place=None):
        """`place` holds the lab, on a page that has other things too."""
        self.page, self.place, self.errors = page, place or page, []
        self.root = self.place.locator(LAB)
        page.on("pageerror", lambda error: self.errors.append(error.stack))

    def __getitem__(self, selector):
        return self.root.locator(selector)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.root.get_by_label(label, exact=True)

    def enter(self, label, value):
        """By keys: in Firefox, Playwright's `fill` is no change that Enter would commit."""
        self.field(label).select_text()
        self.keys("Delete")
        self.page.keyboard.type(str(value))
        self.keys("Enter")

    def ask(self, message, **fields):
        return ask(self.place, message, **fields)

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def load(self, world):
        self.ask("link", text=world.link())
        self.shows(world)
        return world

    def wait_until_ready(self):
        expect(self["#frame:not(.starting)"]).to_be_visible(timeout=120_000)
        return self

    def shows(self, world):
        expect(self["#remark"]).to_have_text(world.fingerprint)

    def world(self):
        """The page's world, replayed here."""
        return World.from_link(self.ask("share")["link"])

    def passes(self, generation):
        self.page.wait_for_function(
            "([field, it]) => field.value > it", arg=[self["#generation"].element_handle(), generation]
        )

    def geometry(self):
        return self.root.evaluate(GEOMETRY)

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
        data = base64.b64decode(self["#world"].evaluate(DRAWN).partition(",")[2])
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

    def transfer(self, kind, name, text):
        """Drop or paste a file, or text if it has no name."""
        self["#world"].evaluate(TRANSFER, [kind, name, text])

    def overflows(self):
        """The elements that stick out sideways, or scroll that way."""
        return self["#frame"].evaluate(OVERFLOWS)

    def violations(self):
        found = Axe().run(self.page, LAB).response["violations"]
        return [(it["id"], [node["html"][:100] for node in it["nodes"]]) for it in found]
