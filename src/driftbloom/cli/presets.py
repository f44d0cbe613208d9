"""`driftbloom presets`."""

from itertools import groupby

from driftbloom.cli.common import AsJson, print_json


def presets(as_json: AsJson = False) -> None:
    """List the presets, with what to watch for in each."""
    from driftbloom.systems import registry

    found = registry.presets().values()
    if as_json:
        print_json([{"name": it.name, "description": it.description, **it.scenario} for it in found])
        return
    width = max(len(preset.name) for preset in found)
    for system, group in groupby(found, lambda preset: preset.system):
        print(f"{system.title} ({system.name})")
        for preset in group:
            print(f"  {preset.name:<{width}}  {preset.description}")
