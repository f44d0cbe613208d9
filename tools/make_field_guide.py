"""Draw the field guide's pictures from its own links: `python tools/make_field_guide.py`."""

import re
from pathlib import Path

from driftbloom import World

GUIDE = Path(__file__).parents[1] / "docs/field-guide.md"
SIDE, MARGIN = 192, 2  # pixels, and sites round an object


def entries() -> dict[Path, str]:
    """Each picture's file, with the link in the same row."""
    rows = re.findall(r'^\| <img src="([^"]+)".*?\]\((http[^)]+)\)', GUIDE.read_text(encoding="utf-8"), re.M)
    return {GUIDE.parent / picture: link for picture, link in rows}


def draw(link: str, path: Path) -> None:
    world = World.from_link(link, history=0)
    if not (pattern := world.scenario.pattern):
        world.image(cell=SIDE // world.width).quantize().save(path, optimize=True)
        return
    side = max(pattern.width, pattern.height, 4) + 2 * MARGIN
    cell, (x, y) = SIDE // side, pattern.centred_in(world.width, world.height)
    left, top = (x - (side - pattern.width) // 2) * cell, (y - (side - pattern.height) // 2) * cell
    picture = world.image(cell=cell, arrows=True).crop((left, top, left + side * cell, top + side * cell))
    picture.quantize().save(path, optimize=True)


if __name__ == "__main__":
    for path, link in entries().items():
        path.parent.mkdir(exist_ok=True)
        draw(link, path)
