"""A census on the shared runner. `soups/` has what each soup left, and all else in the folder follows from that."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from driftbloom.errors import BadInput
from driftbloom.experiments import reports
from driftbloom.experiments.census.soups import OCCUPANCY, UNSETTLED, Row, Soups
from driftbloom.experiments.finds import OBJECT_COLUMNS, alone, warm_up
from driftbloom.experiments.running.runner import Runner
from driftbloom.files import links
from driftbloom.progress import Progress
from driftbloom.runs.arguments import whole
from driftbloom.runs.scenario import Scenario

NAME = "census"
SHOWN = 10


@dataclass(frozen=True)
class Census:
    soups: int
    finds: list[Row]  # the commonest first
    unsettled: int  # soups
    occupancies: int  # parts of which only the occupancy repeats

    def __str__(self) -> str:
        total = sum(find["count"] for find in self.finds)
        lines = [f"{self.soups:,} soups left {total:,} objects, {len(self.finds):,} of them different."]
        for find in self.finds[:SHOWN]:
            code = find["code"] if len(find["code"]) <= 60 else find["code"][:59] + "…"
            lines.append(f"{find['share']:8.1%}{find['count']:>10,}  {code}")
        if self.unsettled:
            lines.append(f"{self.unsettled:,} of the soups did not settle. Only what escaped from those is counted.")
        if self.occupancies:
            lines.append(f"Of {self.occupancies:,} more parts only the occupancy repeats, so they are no objects.")
        return "\n".join(lines)


def census(
    scenario: Scenario,
    soups: int,
    folder: Path,
    progress: Progress | None = None,
    *,
    seed: int = 0,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Census:
    """Only the scenario's rules count. A folder that has fewer soups gets the rest."""
    runner = Runner(scheduler, workers, warm_up=partial(warm_up, scenario))
    from driftbloom.experiments.running.folder import MOST_JOBS, Kind, claimed  # the runner has checked for PyArrow

    soups = whole("--soups", soups, 1, MOST_JOBS)
    types = reports.arrow_types({"soup": int, **OBJECT_COLUMNS})
    kind = Kind(NAME, "soups", "soup", reports=(reports.FINDS, reports.SHEET), types=types)
    settings = {"seed": seed, "scenario": {"system": scenario.system.name, "rules": vars(scenario.rules)}}
    with claimed(folder, kind, settings) as writer:
        if writer.count > soups and not writer.missing(range(soups + 1)):
            raise BadInput(f"{folder} already holds {writer.count:,} soups. Ask for at least that many.")
        with runner:
            runner.run(Soups(scenario, seed), range(soups), writer, progress)
        same = [name for name in OBJECT_COLUMNS if name != "count"]
        table = writer.parts.table(numbers=range(soups))
        totals = table.group_by(same).aggregate([("count", "sum"), ("soup", "min")]).to_pylist()
        others = {row["kind"]: row["count_sum"] for row in totals if row["code"] is None}
        totals = sorted((row for row in totals if row["code"]), key=lambda row: (-row["count_sum"], row["code"]))
        total = sum(row["count_sum"] for row in totals)
        finds = [
            {"link": links.link(alone(scenario, row["code"])), "count": row["count_sum"], "soup": row["soup_min"]}
            | {"share": row["count_sum"] / total, **row}
            for row in totals
        ]
        reports.write_finds(folder, finds, {"link": str, **OBJECT_COLUMNS, "share": float, "soup": int})
        reports.write_sheet(folder, scenario, finds, range(len(finds)))
    return Census(soups, finds, others.get(UNSETTLED, 0), others.get(OCCUPANCY, 0))
