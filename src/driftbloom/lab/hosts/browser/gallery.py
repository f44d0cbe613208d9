"""The worlds that a site opens with."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from driftbloom.errors import BadInput
from driftbloom.files.links import looks_like_link
from driftbloom.files.sources import resolved
from driftbloom.lab.hosts.browser.host import claim
from driftbloom.lab.session.setup import Exhibit
from driftbloom.lab.session.slots import scenario_of, sites_in
from driftbloom.pictures import thumbnail
from driftbloom.systems.registry import DEFAULT_SYSTEM, presets
from driftbloom.world import World

SIDE = 640  # pixels, of the picture that a card and the loading page show
PREVIEW_STEPS = 100  # one random field looks like another, so the picture shows what it becomes


def gallery(sources: Sequence[str]) -> tuple[list[Exhibit], bytes]:
    """An exhibit for each source, and a picture of the world that a visitor sees first."""
    exhibits = [_exhibit(source, number) for number, source in enumerate(sources, 1)]
    return exhibits, (exhibits[0] if exhibits else _exhibit(DEFAULT_SYSTEM.default_preset, 1)).picture


def _exhibit(source: str, number: int) -> Exhibit:
    """Each goes as a saved world, which needs no replay however long its run has been."""
    name = f"Link {number}" if looks_like_link(source) else Path(source).stem
    with resolved(source) as found:
        sites = sites_in(scenario_of(found))
    try:
        claim(sites)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    world, saved = World.open(source, history=0), BytesIO()
    world.save(saved)
    description = f"{world.system.title}, {world.width}x{world.height}, generation {world.generation}."
    if not world.generation and not world.recipe.edits:
        world.step(PREVIEW_STEPS)
    picture = thumbnail(world.picture(), world.system.look, SIDE)
    return Exhibit(
        name, presets()[source].description if source in presets() else description, picture, saved.getvalue()
    )
