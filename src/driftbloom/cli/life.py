"""`driftbloom life`."""

from driftbloom.cli import common
from driftbloom.progress import progress_bar


def life(
    source: common.Source,
    x: common.X,
    y: common.Y,
    steps: common.StepsFirst = 0,
    at: common.At = None,
    settings: common.Settings = None,
    pattern: common.PatternFile = None,
    as_json: common.AsJson = False,
) -> None:
    """Tell how the organism at a site got there."""
    world = common.open_world(source, settings, pattern, at)
    common.step_to_inspect(world, x, y, steps)
    with progress_bar("Tracing") as progress:
        story = world.life(x, y, progress)
    if as_json:
        common.print_json(story.as_dict())
    else:
        print(story)
