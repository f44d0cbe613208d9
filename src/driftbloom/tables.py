"""The one kind of table that the package gives to its users."""

from __future__ import annotations  # so that `inspect.signature` needs no name that only the type checker has

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NoReturn

from numpy.typing import NDArray

from driftbloom.errors import unknown
from driftbloom.extras import need

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDS_SHOWN = 5  # rows at each end of a long table


class Table(dict[str, NDArray[Any]]):
    """Columns of one length: `table["x"]` is a NumPy array, and `len(table)` is the number of rows.

    It is a `dict` because that is the one type that `pandas.DataFrame`, `polars.DataFrame` and `pyarrow.table` all
    take whole.
    """

    def __init__(
        self,
        columns: Mapping[str, NDArray[Any]],
        title: str = "",
        row: str = "row",
        *,
        labels: Mapping[str, str] | None = None,
        plotted: Sequence[str] = (),
    ) -> None:
        """`row` is what a row is called. `plot` names columns by their `labels`, and by default draws `plotted`."""
        super().__init__(columns)
        self._title, self._row, self._labels, self._plotted = title, row, labels or {}, plotted

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(str(unknown("column", name, self)))

    def __len__(self) -> int:
        return len(next(iter(self.values()), ()))

    def as_dict(self) -> dict[str, NDArray[Any]]:
        """The columns by name, as a plain dictionary."""
        return dict(self.items())

    def plot(self, *names: str, ax: Axes | None = None) -> Axes:
        """Draw some columns against the first, as lines. It needs the `plots` extra."""
        across, *others = self
        for name in names:
            if name not in others:
                raise unknown("column", name, others)
        axes: Axes = ax or need("matplotlib.pyplot", "plots").subplots(figsize=(8, 4), layout="constrained")[1]
        for name in names or self._plotted or others:
            axes.plot(self[across], self[name], label=self._labels.get(name, name), linewidth=1.2)
        axes.set(xlabel=across, ylabel="count", title=self._title)
        axes.margins(x=0)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return axes

    def __repr__(self) -> str:
        rows = [list(self.keys()), *self._shown_rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths, strict=False)) for row in rows)
        return "\n".join([*lines, self._caption()])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        head, body = line("th", list(self.keys())), "".join(line("td", row) for row in self._shown_rows())
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table><p>{escape(self._caption())}</p>"

    def _caption(self) -> str:
        return ", ".join(filter(None, [self._title, f"{len(self):,} {self._row}{'s' * (len(self) != 1)}"]))

    def _shown_rows(self) -> list[list[str]]:
        long = len(self) > 2 * ENDS_SHOWN + 1
        shown = [*range(ENDS_SHOWN), None, *range(-ENDS_SHOWN, 0)] if long else range(len(self))
        return [["..." if row is None else str(column[row]) for column in self.values()] for row in shown]
