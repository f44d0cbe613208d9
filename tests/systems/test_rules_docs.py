"""The tables in the rules' pages say what the code declares."""

from pathlib import Path

import pytest

from driftbloom import World
from driftbloom.lattice.settings import Layout
from driftbloom.systems.registry import SYSTEMS

DOCS = Path(__file__).parents[2] / "docs"


def table(page, heading):
    """The rows of the table whose first column has that heading, without backticks."""
    blocks = (DOCS / page).read_text(encoding="utf-8").replace("`", "").split("\n\n")
    (block,) = (block for block in blocks if block.startswith(f"| {heading} |"))
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in block.splitlines()[2:]]


def ranges(model):
    def values(schema):
        if "minimum" in schema:
            return f"{schema['minimum']} to {schema['maximum']}"
        return ", ".join(schema.get("enum", ["true", "false"]))

    return [[name, values(schema)] for name, schema in model.model_json_schema()["properties"].items()]


def test_the_worlds_settings():
    assert [row[:2] for row in table("rules.md", "setting")] == ranges(Layout)


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_systems_settings_defaults_and_counts(name):
    world, page = World.from_scenario({"system": name}), f"rules-{name}.md"
    rows = table(page, "setting")
    assert [row[:2] for row in rows] == ranges(world.system.rules)
    assert [row[2] for row in rows] == [str(value).lower() for value in vars(world.scenario.rules).values()]
    assert [row[0] for row in table(page, "count")] == list(world.counts)
