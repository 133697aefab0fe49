"""Tables that compare learners, as terminal text, Markdown and LaTeX."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .labelled import Labelled
from .labels import rewritten
from .latex import escaped
from .metrics import REGRET, Metric
from .statistics import CONFIDENCE, QUANTILE, Estimate, Summary, summarise
from .sweeps import Sweep, sweep_estimates, swept_values

if TYPE_CHECKING:
    from rich.console import RenderableType

_BOOKTABS = (r"\toprule", r"\midrule", r"\bottomrule")


@dataclass(frozen=True)
class Table:
    """A table of results. Print it, or call `markdown` or `latex` for a document.

    Attributes:
        header: The heading of each column.
        rows: The text of each entry. The first column holds labels, and the others numbers.
        title: The text above the table.
        bold: The row and the column of each entry that is in bold.
        over: A heading that the columns of numbers share, such as a swept parameter's name.
    """

    header: list[str]
    rows: list[list[str]]
    title: str = ""
    bold: frozenset[tuple[int, int]] = frozenset()
    over: str = ""

    def __rich__(self) -> RenderableType:
        from rich import box, console, table
        from rich.text import Text

        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, name in enumerate(self._flat_header()):
            # Folded, because a number that is cut short reads as another number.
            grid.add_column(Text(name), justify="right" if column else "left", overflow="fold")
        for row in self._entries(Text, lambda text: Text(text, "bold")):
            grid.add_row(*row)
        return console.Group(Text(self.title, "bold"), grid) if self.title else grid

    def __str__(self) -> str:
        from rich.console import Console

        console = Console(width=10_000, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get().rstrip()

    def markdown(self) -> str:
        """Return the table as Markdown, with its title as a heading."""
        header = " | ".join(map(_markdown_text, self._flat_header()))
        rows = map(" | ".join, self._entries(_markdown_text, lambda x: f"**{_markdown_text(x)}**"))
        rule = " | ".join([":--"] + ["--:"] * (len(self.header) - 1))
        heading = f"### {_markdown_text(self.title)}\n\n" if self.title else ""
        return heading + "".join(f"| {line} |\n" for line in (header, rule, *rows))

    def latex(self, booktabs: bool = False) -> str:
        """Return the table as a LaTeX `tabular`.

        Args:
            booktabs: Whether to use the rules of the `booktabs` package. Otherwise the table
                needs no package.
        """
        top, middle, bottom = _BOOKTABS if booktabs else [r"\hline"] * 3
        header, *rows = (
            " & ".join(row) + r" \\"
            for row in (
                map(escaped, self.header),
                *self._entries(escaped, lambda x: rf"\textbf{{\boldmath {escaped(x)}}}"),
            )
        )
        columns = len(self.header)
        title = rf"\multicolumn{{{columns}}}{{l}}{{{escaped(self.title)}}} \\"
        over = [
            rf" & \multicolumn{{{columns - 1}}}{{c}}{{{escaped(self.over)}}} \\",
            (r"\cmidrule(l)" if booktabs else r"\cline") + f"{{2-{columns}}}",
        ]
        lines = [
            rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
            *([title] if self.title else []),
            *(top, *(over if self.over else []), header, middle, *rows, bottom),
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _flat_header(self) -> list[str]:
        """Only LaTeX can put one heading over several columns."""
        first, *rest = self.header
        return [first, *(f"{self.over} = {name}" if self.over else name for name in rest)]

    def _entries(self, plain: Callable[[str], Any], bold: Callable[[str], Any]) -> list[list[Any]]:
        return [
            [(bold if (row, column) in self.bold else plain)(x) for column, x in enumerate(entries)]
            for row, entries in enumerate(self.rows)
        ]


def regret_table(
    results: Labelled,
    *,
    title: str = "",
    metric: str | Metric = "regret",
    baseline: str | None = None,
    confidence: float = CONFIDENCE,
    quantile: float = QUANTILE,
) -> Table:
    """Tabulate the mean, the median and the upper quantile of each learner's final regret.

    Args:
        results: A result for each label, such as `{"mUCB": mm.simulate(...)}`.
        title: The text above the table.
        metric: What to show in place of regret, as a name or a `Metric`.
        baseline: The label of the learner that a last column compares the others with, run by
            run. Simulate them all on one problem with one seed.
        confidence: The level of the confidence intervals.
        quantile: The level of the upper quantile.
    """
    summaries = summarise(
        results, metric=metric, baseline=baseline, confidence=confidence, quantile=quantile
    )
    return summary_table(summaries, title, confidence, quantile, Metric.of(metric))


def sweep_table(
    series: Sweep,
    *,
    parameter: str = "",
    title: str = "",
    metric: str | Metric = "regret",
    confidence: float = CONFIDENCE,
) -> Table:
    """Tabulate mean final regret, with a row for each learner and a column for each swept value.

    The best mean of each column is in bold, which is no test of significance.

    Args:
        series: For each label, a result for each value of the parameter, as `Results.sweep`
            returns them.
        parameter: The parameter's name, which heads the columns.
        title: The text above the table.
        metric: What to show in place of regret, as a name or a `Metric`.
        confidence: The level of the confidence intervals.
    """
    metric = Metric.of(metric)
    estimates = sweep_estimates(series, metric, confidence)
    values, numeric = swept_values(estimates)
    bold = set()
    for column, value in enumerate(values, 1):
        means = {row: at[value].mean for row, at in enumerate(estimates.values()) if value in at}
        if metric.best and len(means) > 1:
            best = (min if metric.best == "low" else max)(means.values())
            bold |= {(row, column) for row, mean in means.items() if math.isclose(mean, best)}
    return Table(
        ["learner", *(f"{value:,.12g}" if numeric else str(value) for value in values)],
        [
            [label, *(_interval(at[value]) if value in at else "" for value in values)]
            for label, at in estimates.items()
        ],
        _titled(title, metric),
        frozenset(bold),
        parameter,
    )


def summary_table(
    summaries: Mapping[str, Summary],
    title: str,
    confidence: float,
    quantile: float,
    metric: Metric = REGRET,
) -> Table:
    """Tabulate summaries that were worked out at these levels."""
    header = ["learner", "runs", f"mean ± {100 * confidence:g}% CI", "median"]
    header.append(f"{100 * quantile:g}% quantile")
    unpaired = [label for label, summary in summaries.items() if summary.difference is None]
    if len(unpaired) < len(summaries):
        header.append(f"minus {unpaired[0]}")
    rows = []
    for label, (runs, regret, median, upper, difference) in summaries.items():
        decimals = _decimals(regret)
        row = [
            label,
            f"{runs:,}",
            _interval(regret),
            *(_number(x, decimals) for x in (median, upper)),
        ]
        rows.append([*row, _interval(difference, "+") if difference else ""][: len(header)])
    return Table(header, rows, _titled(title, metric))


def _titled(title: str, metric: Metric) -> str:
    """A table is of regret unless it says otherwise."""
    return title if metric == REGRET else ": ".join(filter(None, [title, metric.title]))


def _decimals(estimate: Estimate) -> int:
    """Return the decimals that show two digits of the margin, or without one, four of the mean."""
    size, digits = (estimate.margin, 2) if estimate.margin > 0 else (abs(estimate.mean), 4)
    # A margin at rounding level would ask for a dozen decimals.
    size = max(size, 1e-5 * abs(estimate.mean))
    return max(0, digits - 1 - math.floor(math.log10(size))) if 0 < size < math.inf else 0


def _number(value: float, decimals: int, sign: str = "") -> str:
    # A median far below the mean must not read as 0.
    if value and abs(value) < 10.0**-decimals:
        return f"{value:{sign}.1g}"
    return f"{value:{sign},.{decimals}f}"


def _interval(estimate: Estimate, sign: str = "") -> str:
    decimals = _decimals(estimate)
    mean = _number(estimate.mean, decimals, sign)
    return mean if math.isnan(estimate.margin) else f"{mean} ± {estimate.margin:,.{decimals}f}"


def _markdown_text(label: str) -> str:
    return rewritten(label, _markdown_plain, _markdown_formula)


def _markdown_formula(text: str) -> str:
    """A bar would end the cell, and an angle bracket start HTML."""
    for sign, command in {r"\|": "Vert", "|": "vert", "<": "lt", ">": "gt", "*": "ast"}.items():
        text = text.replace(sign, f"\\{command} ")
    return f"${text.strip()}$"


def _markdown_plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", text).replace("\n", " ")
