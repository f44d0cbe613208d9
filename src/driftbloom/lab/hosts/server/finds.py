"""The finds of the census or search in a folder, for the page's catalogue. It needs the `sweeps` extra."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from driftbloom.errors import BadInput
from driftbloom.experiments.finds import OBJECT_COLUMNS
from driftbloom.experiments.reports import FINDS, TABLE
from driftbloom.extras import need

MANIFESTS = ("census.json", "search.json")


@dataclass(frozen=True)
class FindsFolder:
    path: Path

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """If it holds a census or a search."""
        if not any((path / name).is_file() for name in MANIFESTS):
            return None
        (folder := cls(path)).read()  # so that trouble is told on the command line
        return folder

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def read(self) -> list[dict[str, Any]]:
        """Work that has not yet reported has none."""
        need("pyarrow", "sweeps")
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not (path := self.path / FINDS / TABLE).exists():
            return []
        try:
            with path.open("rb") as file:
                table = pq.read_table(file)
            table.select(["link", "film"] if "film" in table.column_names else ["link", *OBJECT_COLUMNS])
        except (pa.ArrowException, OSError, KeyError) as error:
            raise BadInput(f"{path} cannot be read ({error}). The command that made it makes it again.") from None
        finds: list[dict[str, Any]] = table.to_pylist()
        return finds
