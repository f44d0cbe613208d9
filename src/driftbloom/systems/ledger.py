"""How kernels keep an engine's ledger and flags."""

from typing import Any

from driftbloom.compiler.policy import inline
from driftbloom.lattice.geometry import Array
from driftbloom.systems.engine import EVIDENCE, GENERATION, POPULATION, PRESENT, SURVEY

SURVEY_COLUMNS = len(SURVEY)


@inline
def enter_step(ledger: Array, flags: Array, counts: Any) -> None:
    """Record a committed Step, whose result is in the other buffer."""
    ledger[GENERATION] += 1
    for index in range(len(counts)):
        ledger[POPULATION + index] = counts[index]
    flags[PRESENT], flags[EVIDENCE] = 1 - flags[PRESENT], 1


@inline
def heading_total(ledger: Array, heading: int) -> int:
    """The column that counts the organisms with a heading."""
    return len(ledger) - SURVEY_COLUMNS + heading


@inline
def enter_survey(ledger: Array, contacts: int, occupancy_key: int, state_key: int) -> None:
    ledger[len(ledger) - 3], ledger[len(ledger) - 2], ledger[len(ledger) - 1] = contacts, occupancy_key, state_key


@inline
def write_row(ledger: Array, table: Array, at: int) -> None:
    for column in range(min(len(ledger), len(table))):
        table[at + column] = ledger[column]
