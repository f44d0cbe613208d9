from driftbloom import World

PRESETS = ["foam", "homecoming", "life-soup", "ant-hill"]


def grown(preset, steps=9, **settings):
    """Old enough for homes, clocks and entries to differ."""
    clocks = {"turn_interval": 5} if preset == "homecoming" else {}
    world = World.from_preset(preset, **{"size": "31x25", "edges": "wrap", "field": "soup", **clocks, **settings})
    world.step(steps)
    return world


def emptied(world, **settings):
    return World.from_scenario(world.scenario.changed({"field": "empty", **settings}))


def whole(world):
    return world.pattern(0, 0, world.width, world.height)
