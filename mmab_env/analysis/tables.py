"""The comparison table, as terminal text, Markdown and LaTeX. Labels stay plain text in each."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..simulation import Result
from .latex import escaped
from .statistics import CONFIDENCE, QUANTILE, Estimate, Summary, summarise

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(frozen=True)
class Table:
    """Rows of text, of which the first column is a label and the rest are numbers."""

    header: list[str]
    rows: list[list[str]]
    title: str = ""

    def __rich__(self) -> "RenderableType":
        from rich import box, console, table
        from rich.text import Text

        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, name in enumerate(self.header):
            # Folded, because a number that is cut short reads as another number.
            grid.add_column(Text(name), justify="right" if column else "left", overflow="fold")
        for row in self.rows:
            grid.add_row(*map(Text, row))
        return console.Group(Text(self.title, "bold"), grid) if self.title else grid

    def __str__(self) -> str:
        from rich.console import Console

        console = Console(width=10_000, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get().rstrip()

    def markdown(self) -> str:
        header, *rows = self._lines(_markdown_text, " | ")
        rule = " | ".join([":--"] + ["--:"] * (len(self.header) - 1))
        heading = f"### {_markdown_text(self.title)}\n\n" if self.title else ""
        return heading + "".join(f"| {line} |\n" for line in (header, rule, *rows))

    def latex(self) -> str:
        """Return a `tabular` that needs no package."""
        header, *rows = (rf"{line} \\" for line in self._lines(escaped, " & "))
        columns = len(self.header)
        title = rf"\multicolumn{{{columns}}}{{l}}{{{escaped(self.title)}}} \\"
        lines = [
            rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
            *([title] if self.title else []),
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _lines(self, escape: Callable[[str], str], separator: str) -> list[str]:
        return [separator.join(map(escape, row)) for row in (self.header, *self.rows)]


def regret_table(
    results: Mapping[str, Result],
    *,
    title: str = "",
    baseline: str | None = None,
    confidence: float = CONFIDENCE,
    quantile: float = QUANTILE,
) -> Table:
    """Tabulate each learner's final regret. The other arguments are those of `summarise`."""
    summaries = summarise(results, baseline=baseline, confidence=confidence, quantile=quantile)
    return summary_table(summaries, title, confidence, quantile)


def summary_table(
    summaries: Mapping[str, Summary], title: str, confidence: float, quantile: float
) -> Table:
    header = ["learner", "runs", f"mean ± {100 * confidence:g}% CI", "median"]
    header.append(f"{100 * quantile:g}% quantile")
    unpaired = [label for label, summary in summaries.items() if summary.difference is None]
    if len(unpaired) < len(summaries):
        header.append(f"minus {unpaired[0]}")
    rows = []
    for label, (runs, regret, median, upper, difference) in summaries.items():
        places = _places(regret)
        row = [
            label,
            f"{runs:,}",
            _interval(regret),
            *(_number(x, places) for x in (median, upper)),
        ]
        rows.append([*row, _interval(difference, "+") if difference else ""][: len(header)])
    return Table(header, rows, title)


def _places(estimate: Estimate) -> int:
    """Return the decimals that show two digits of the margin, or without one, four of the mean."""
    size, digits = (estimate.margin, 2) if estimate.margin > 0 else (abs(estimate.mean), 4)
    # A margin at rounding level would ask for a dozen decimals.
    size = max(size, 1e-5 * abs(estimate.mean))
    return max(0, digits - 1 - math.floor(math.log10(size))) if size else 0


def _number(value: float, places: int, sign: str = "") -> str:
    # A median far below the mean must not read as 0.
    if value and abs(value) < 10.0**-places:
        return f"{value:{sign}.1g}"
    return f"{value:{sign},.{places}f}"


def _interval(estimate: Estimate, sign: str = "") -> str:
    places = _places(estimate)
    mean = _number(estimate.mean, places, sign)
    return mean if math.isnan(estimate.margin) else f"{mean} ± {estimate.margin:,.{places}f}"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", text).replace("\n", " ")
