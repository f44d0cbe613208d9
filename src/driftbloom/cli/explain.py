"""`driftbloom explain`."""

from driftbloom.cli import common


def explain(
    source: common.Source,
    x: common.X,
    y: common.Y,
    steps: common.StepsFirst = 0,
    at: common.At = None,
    settings: common.Settings = None,
    pattern: common.PatternFile = None,
    as_json: common.AsJson = False,
) -> None:
    """Say what the next Step will do at a site, and why."""
    world = common.open_world(source, settings, pattern, at, history=0)
    common.step_to_inspect(world, x, y, steps)
    why = world.explain(x, y)
    if as_json:
        common.print_json(why.as_dict())
    else:
        print(why)
