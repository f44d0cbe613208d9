"""What a census or a search leaves in its folder for people: the table of finds, and a contact sheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from driftbloom.disk.output import atomic, reporting
from driftbloom.experiments import films
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.tiles import Style, tiles_for
from driftbloom.progress import finish
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.look import PLAIN, STAGE

FINDS, TABLE, SHEET = "finds", "finds.parquet", "sheet.png"
TILE, CAPTION, GUTTER, ACROSS, MOST_TILES = 192, 16, 6, 10, 300
ARROWS_FROM = 10  # pixels along a site

type Row = dict[str, Any]


def arrow_types(columns: Mapping[str, type]) -> dict[str, Any]:
    import pyarrow as pa

    known = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), bytes: pa.binary()}
    return {name: known.get(kind, pa.string()) for name, kind in columns.items()}


def write_finds(folder: Path, finds: Sequence[Row], columns: Mapping[str, type]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reporting(folder / FINDS):
        (folder / FINDS).mkdir(exist_ok=True)
    with atomic(folder / FINDS / TABLE, folder / ".finds") as file:
        pq.write_table(pa.Table.from_pylist(finds, pa.schema(arrow_types(columns))), file)


def write_sheet(folder: Path, start: Scenario, finds: Sequence[Row], shown: Sequence[int]) -> None:
    """A picture of each find whose row is shown, above the number of that row."""
    from PIL import Image, ImageDraw

    shown = shown[:MOST_TILES]
    across, down = max(1, min(ACROSS, len(shown))), max(1, -(-len(shown) // ACROSS))
    sheet = Image.new("RGB", (across * (TILE + GUTTER) + GUTTER, down * (TILE + CAPTION + GUTTER) + GUTTER), "#2a2f3a")
    for place, number in enumerate(shown):
        codes, caption = _pictured(start, finds[number])
        cell = max(1, TILE // len(codes))
        tiles = tiles_for(start.system.look.swatches, Style(cell, arrows=cell >= ARROWS_FROM))
        x, y = GUTTER + place % ACROSS * (TILE + GUTTER), GUTTER + place // ACROSS * (TILE + CAPTION + GUTTER)
        margin = (TILE - cell * len(codes)) // 2
        sheet.paste(STAGE, (x, y, x + TILE, y + TILE))
        sheet.paste(Image.fromarray(tiles.palette[tiles.draw(codes)]), (x + margin, y + margin))
        ImageDraw.Draw(sheet).text((x, y + TILE + 2), f"{number}{caption}", PLAIN)
    with atomic(folder / SHEET, folder / ".sheet") as file:
        sheet.save(file, "PNG")


def _pictured(start: Scenario, find: Row) -> tuple[Array, str]:
    if "film" in find:
        return films.unpacked(find["film"])[0], ""
    scenario = start.changed(
        {"size": 128, "field": "empty"} | {name: find[name] for name in vars(start.rules) if name in find}
    )
    shift = f", shift ({find['shift_x']}, {find['shift_y']})" if find["kind"] == "traveller" else ""
    return finish(films.of_object(scenario, find["code"], 1))[0], f": period {find['period']}{shift}"
