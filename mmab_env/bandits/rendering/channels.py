"""Shows a person some channels, and who is on them. Of many, only a few are shown."""

import collections
from typing import Any

import numpy as np

from .canvas import BLUE, RED, Arms, as_pixels, as_table, label_ticks, listed, new_axes

_CHANNELS = 16
# So many fit along the axis.
_CHARACTERS = 72


def as_text(bandit: Any, played: Arms, title: str) -> str:
    rows = [["channel", "mean", "best", "players", ""]]
    for channel, mean, is_best, players in (shown := _channels(bandit, played)):
        mark = "collision" * (len(players) > 1)
        name = bandit.arm_name(0, channel)
        rows.append([name, f"{mean:.3g}", "*" * is_best, listed(players), mark])
    return as_table(title, rows, bandit.arms[0] - len(shown), "channels")


def as_picture(bandit: Any, played: Arms, title: str) -> Any:
    channels, means, are_best, crowds = zip(*_channels(bandit, played), strict=True)
    part = f" ({len(channels)} of {bandit.arms[0]:,} channels)" * (len(channels) < bandit.arms[0])
    labels = [
        bandit.arm_name(0, x) + "*" * best for x, best in zip(channels, are_best, strict=True)
    ]
    # Names that do not fit side by side stand upright, and take room from the bars.
    upright = max(map(len, labels)) > _CHARACTERS // len(labels)
    bottom = 0.34 if upright else 0.19
    axes = new_axes(
        f"{title}{part}\nplayers above their channels    * best",
        (0.11, bottom, 0.86, 0.87 - bottom),
    )
    label_ticks(axes.xaxis, labels, 14 if upright else _CHARACTERS)
    axes.tick_params("x", labelrotation=90 * upright)
    colours = [("0.8", BLUE, RED)[min(len(crowd), 2)] for crowd in crowds]
    axes.bar(range(len(channels)), means, color=colours)
    for place, (mean, crowd, colour) in enumerate(zip(means, crowds, colours, strict=True)):
        names = [*map(str, crowd[:3]), *["…"] * (len(crowd) > 3)]
        axes.annotate(
            "\n".join(names),
            (place, mean),
            (0, 3),
            textcoords="offset points",
            ha="center",
            color=colour,
            weight="bold",
        )
    whose = "mean" if bandit.means.ndim == 1 else "mean for its players (if free, for all)"
    axes.set(xlabel="channel", ylabel=whose, ylim=(0, 1.3 * (bandit.means.max() or 1)))
    for colour, label in (("0.8", "free"), (BLUE, "one player"), (RED, "collision")):
        axes.plot([], [], "s", color=colour, label=label)
    below = (0.5, -0.47 if upright else -0.14)
    axes.legend(loc="upper center", bbox_to_anchor=below, ncols=3, frameon=False)
    return as_pixels(axes)


def _channels(bandit: Any, played: Arms) -> list[tuple[int, float, bool, list[int]]]:
    """Return the fullest channels in order, each with its mean, whether it is best, and players."""
    crowds = collections.defaultdict(list)
    for player, channel in enumerate(played or ()):
        crowds[channel].append(player)
    best, rows = set(bandit.best_arm), np.broadcast_to(bandit.means, bandit.pulls_shape)
    ranked = sorted(range(bandit.arms[0]), key=lambda x: (-len(crowds[x]), x not in best))
    return [
        (x, float(rows[crowds[x] or slice(None), x].mean()), x in best, crowds[x])
        for x in sorted(ranked[:_CHANNELS])
    ]
