"""Regenerate the preset gallery and the README's animation: `python tools/make_pictures.py`."""

from pathlib import Path

from PIL import Image

from driftbloom import World
from driftbloom.systems.look import STAGE
from driftbloom.systems.registry import presets

ROOT = Path(__file__).parents[1]
ANIMATION = ROOT / "docs/images/driftbloom.webp"

USUAL_GENERATION = 150
# Presets whose theme is plainest at another moment.
GENERATIONS = {
    "attrition": 200,
    "elders": 61,
    "fingerprints": 400,
    "flocks": 40,
    "flower": 300,
    "fronts": 100,
    "homecoming": 15,
    "lace": 1,
    "lanes": 1000,
    "moonwalker": 0,
    "orbits": 100,
    "patchwork": 300,
    "ties": 15,
    "trails": 40,
    "wildfire": 65,
}

PANELS = ("membranes", "archipelago")
FIRST_FRAME, FRAMES, FPS, CELL, GAP = 60, 180, 15, 4, 24


def make_gallery() -> None:
    for name, preset in presets().items():
        steps = GENERATIONS.get(name, USUAL_GENERATION)
        World.from_preset(name, history=0).render(preset.picture, steps, cell=2)


def make_animation() -> None:
    worlds = [World.from_preset(name, history=0) for name in PANELS]
    side, frames = worlds[0].width * CELL, []
    for generation in range(FIRST_FRAME, FIRST_FRAME + FRAMES):
        frame = Image.new("RGB", (len(worlds) * (side + GAP) + GAP, side + 2 * GAP), STAGE)
        for index, world in enumerate(worlds):
            world.seek(generation)
            frame.paste(world.image(cell=CELL), (GAP + index * (side + GAP), GAP))
        frames.append(frame)
    ANIMATION.parent.mkdir(exist_ok=True)
    frames[0].save(ANIMATION, save_all=True, append_images=frames[1:], duration=1000 // FPS, lossless=True, method=1)


if __name__ == "__main__":
    make_gallery()
    make_animation()
