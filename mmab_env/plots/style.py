"""What all plots share: colours, plain text, axes and legends."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatter, NullFormatter

from ..analysis import latex
from ..simulation import Result

# Okabe and Ito's palette, with its faint yellow left out.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")
SIZE = (6.4, 4.0)

Labelled = Result | Mapping[str, Result]

_TITLE_WIDTH, _SHORT_LABEL = 70, 10
# TeX's fonts keep other glyphs at the places of these, and of all beyond ASCII.
_NOT_IN_TEX_FONTS = re.compile(r'[_<>\\{}|"]|[^\n -~]')


def labelled(results: Labelled) -> Mapping[str, Result]:
    if isinstance(results, Result):
        return {"": results}
    if not isinstance(results, Mapping) or not all(isinstance(x, Result) for x in results.values()):
        raise TypeError(
            "expected a Result or a mapping from labels to Results, such as "
            f"results.by_learner(), not a {type(results).__name__}"
        )
    if not results:
        raise ValueError("there are no results to plot")
    return results


def as_typed(*texts: str) -> tuple[list[str], dict[str, Any]]:
    """Return the strings and the options that draw these texts literally, in any style."""
    if rcParams["text.usetex"] and all(map(latex.can_typeset, texts)):
        return ["\n".join(map(latex.escaped, text.split("\n"))) for text in texts], {}
    families = list(rcParams["font.family"])
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if re.fullmatch(r"cm[a-z]+10", font.family_name) and _NOT_IN_TEX_FONTS.search("".join(texts)):
        families = ["STIXGeneral"]
    # The last is Matplotlib's own, and supplies the glyphs that the others lack.
    families.append("DejaVu Sans")
    return list(texts), {"parse_math": False, "usetex": False, "fontfamily": families}


def write(place: Text, text: str) -> None:
    (string,), options = as_typed(text)
    place.set(text=string, **options)


def prepared(ax: Axes | None, title: str | None, x_label: str, y_label: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=SIZE, layout="constrained")
    if title:
        wrapped = "\n".join(textwrap.fill(line, _TITLE_WIDTH) for line in title.splitlines())
        write(ax.set_title("", fontsize="medium"), wrapped)
    write(ax.xaxis.label, x_label)
    write(ax.yaxis.label, y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label_rows(ax: Axes, labels: list[str]) -> None:
    strings, options = as_typed(*labels)
    ax.set_yticks(range(len(labels)), strings, **options)
    # Long labels push the axes to the right, where a centred title would leave the figure.
    if max(map(len, labels)) > _SHORT_LABEL:
        ax.title.set(x=1, horizontalalignment="right")


def colour(series: int) -> str:
    return COLOURS[series % len(COLOURS)]


def next_line(ax: Axes) -> dict[str, Any]:
    """Return the look of the next learner's line. Dashes tell them apart in grey print too."""
    series = sum(str(line.get_gid()).startswith("learner-") for line in ax.get_lines())
    return {
        "color": colour(series),
        "linestyle": DASHES[series % len(DASHES)],
        "gid": f"learner-{series}",
    }


def legend(ax: Axes, title: str | None = None) -> None:
    """List the labelled lines. Matplotlib alone would drop a label that starts with `_`."""
    lines = [
        x for x in ax.get_lines() if not str(x.get_label()).startswith(("_child", "_nolegend"))
    ]
    if not lines:
        return
    outside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    box = ax.legend(
        lines,
        ["label"] * len(lines),
        title=title,
        title_fontsize="x-small",
        fontsize="small",
        alignment="left",
        frameon=False,
        **(outside | {"ncols": 1 + len(lines) // 20} if len(lines) > 8 else {}),
    )
    write(box.get_title(), title or "")
    labels, options = as_typed(*(str(line.get_label()) for line in lines))
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **options)


class _Powers(LogFormatter):
    """Writes large and small numbers as powers of ten, and the rest as they are typed."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if not super().__call__(x, pos):
            return ""
        digits, exponent = f"{x:e}".split("e")
        if abs(int(exponent)) < 3:
            return f"{x:g}"
        factor = "" if float(digits) == 1 else rf"{float(digits):g}{{\times}}"
        # Mathematics, since many fonts have no superscript digits. LaTeX reads it too.
        return rf"$\mathdefault{{{factor}10^{{{int(exponent)}}}}}$"


def number_axis(axis: Axis, log: bool) -> None:
    """Set the scale, with ticks that need no offset to be read."""
    axis.axes.set(**{"xscale" if axis is axis.axes.xaxis else "yscale": "log" if log else "linear"})
    axis.set_major_formatter(_Powers() if log else FuncFormatter(lambda x, _: f"{x:,.12g}"))
    axis.set_minor_formatter(_Powers() if log else NullFormatter())
