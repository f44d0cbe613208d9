"""The inspector's record of one site, and the small pieces of wording that all systems use in it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from html import escape
from typing import Any

import numpy as np

from driftbloom.lattice.geometry import HEADINGS, Array, Site
from driftbloom.systems.look import Symbol

MOST_NAMED = 12  # sites in one line of text; the typed record has them all

Fact = tuple[str, str]  # a label and its text
NO_EVIDENCE = ("Evidence", "none, as there has been no Step since the start or the last edit")


@dataclass(frozen=True)
class Section:
    """One phase of a Step, in words. In all text `(x, y)` is a site, and offsets carry signs."""

    title: str
    facts: Sequence[Fact]
    table: Sequence[Sequence[str]] = ()  # the first row is the header

    def lines(self) -> Iterator[str]:
        yield self.title
        yield from (f"  {label}: {text}" for label, text in self.facts)
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        for row in self.table:
            yield "    " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()

    def html(self) -> str:
        facts = "".join(f"<li><b>{escape(label)}:</b> {escape(text)}</li>" for label, text in self.facts)
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for index, row in enumerate(self.table)
            for tag in ["td" if index else "th"]
        )
        table = f"<details><summary>Table</summary><table>{rows}</table></details>" if rows else ""
        return f"<h4>{escape(self.title)}</h4><ul>{facts}</ul>{table}"


@dataclass(frozen=True, eq=False)
class Overlay:
    symbol: Symbol
    sites: Array  # [n, 2]: x and y. A body may have millions.

    @classmethod
    def of(cls, symbol: Symbol, sites: Sequence[Site] | Array) -> Overlay:
        return cls(symbol, np.asarray(sites, np.int32).reshape(-1, 2))

    def __eq__(self, other: object) -> bool:
        """The order of the sites means nothing: it may follow an engine's storage, which loading changes."""
        if not isinstance(other, Overlay) or self.symbol != other.symbol:
            return False
        return np.array_equal(np.unique(self.sites, axis=0), np.unique(other.sites, axis=0))


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why the next Step will do what it does at a site, and what the last Step did there."""

    site: Site
    generation: int
    summary: str
    occupied: bool
    occupied_next: bool
    destination: Site | None  # of this organism after the next Step; None if it dies or there is none
    next: Any  # the system's own typed record of the next Step at this site
    last: Any  # the same kind of record of the last Step, or None when an edit has cleared the evidence
    sections: Sequence[Section]
    overlays: Sequence[Overlay] = field(metadata={"json": False})

    def __str__(self) -> str:
        head = f"{self.summary}\nSite {self.site} at generation {self.generation}."
        return "\n\n".join([head, *("\n".join(section.lines()) for section in self.sections)])

    def __repr__(self) -> str:
        return f"<Explanation of {self.site} at generation {self.generation}: {self.summary}>"

    def _repr_html_(self) -> str:
        head = f"<p><b>{escape(self.summary)}</b><br>Site {self.site} at generation {self.generation}.</p>"
        return head + "".join(section.html() for section in self.sections)

    def as_dict(self) -> dict[str, Any]:
        """Everything but the overlays, ready for JSON. A site is `[x, y]`."""
        return dict(plain(self))


def plain(value: Any) -> Any:
    """A record as the lists, dicts and scalars that JSON has."""
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("json", True)}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def name_of(heading: int | None) -> str:
    return "none" if heading is None else HEADINGS[heading]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(sites: Sequence[Site]) -> str:
    names = [str(site) for site in sites[:MOST_NAMED]]
    if len(sites) > MOST_NAMED:
        names.append(f"{len(sites) - MOST_NAMED:,} more")
    return joined(names) or "none"


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def votes_in_words(votes: Iterable[int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in zip(HEADINGS, votes, strict=True) if count)


def vector(x: float, y: float) -> str:
    return f"({round(x, 4) + 0.0:+.4f}, {round(y, 4) + 0.0:+.4f})"
