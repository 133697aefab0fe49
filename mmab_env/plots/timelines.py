"""One run, round by round."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch

from ..bandits import Bandit
from ..core.checks import Floats, whole_number
from ..simulation import Trace
from ..simulation.result import Counts
from . import style, text
from .legends import below
from .looks import COLOURS
from .ticks import number_axis

_MOST_BINS = 400
_MOST_LANES = 64
_MOST_NAMES = 3
# A player's lane is this many cells high, which a bin shares out among its arms.
_CELLS = 32
_LANE = 0.85
# Of the team's lane: even one bad round in a bin of thousands gets this much.
_LEAST_HEIGHT = 0.12
_TEAM_BASE = -0.7
_ON, _PARTLY, _ALL_OFF, _ASTRAY = "0.9", "#B2182B", "0.25", COLOURS[1]
_ARM_COLOURS = [COLOURS[n] for n in (0, 4, 2, 3, 5)] + ["#F0E442"]


def timeline(
    trace: Trace,
    ax: Axes | None = None,
    *,
    players: Sequence[int] | None = None,
    log_x: bool | None = None,
    title: str | None = None,
) -> Axes:
    """Plot who played what in one run, and when the team was off a best joint arm.

    The team and each player get a horizontal lane. Rounds are gathered into at most 400 bins, and
    in each bin a player's lane is shared out among the arms that it played. The team is "partly on"
    a best joint arm when it misses one although some player plays its part of one. Even a single
    round off a best joint arm shows in the team's lane.

    A `Game` has no fixed best arms, so its team's lane shows only which rounds added regret.

    Args:
        trace: The run, as `mm.replay` or `Results.replay` returns it.
        ax: The axes to draw on. By default a new figure is made with pyplot.
        players: The players to give a lane, up to 64 of them. By default all get one if there is
            room, and otherwise those who were most often off their best arms, or in a `Game` the
            first ones.
        log_x: Whether the rounds are on a log scale. By default they are if the last round is at
            least 1,000 times the first.
        title: The text above the plot.

    Returns:
        The axes.
    """
    if not isinstance(trace, Trace):
        raise TypeError(f"expected what mm.replay returns, not a {type(trace).__name__}")
    log_x = bool(trace.rounds[-1] >= 1000 * trace.rounds[0]) if log_x is None else log_x
    bins, team, ranked = _bins(trace.rounds, log_x), trace.rules.players, trace.bandit.has_optimum
    best_arms = trace.best_arms if ranked else np.zeros((team, max(trace.rules.arms)), bool)
    on_best, misses = _on_best_arms(trace.actions, best_arms)

    ax = style.prepared(ax, title, "round", "player")
    if players is None:
        em = text.points(rcParams["ytick.labelsize"])
        lanes = int(np.clip((style.room(ax)[1] / em - 4) / 1.25 - 2, 3, 24))
        players = np.sort(np.argsort(-misses, kind="stable")[:lanes]).tolist()
        if lanes < team:
            which = f"{lanes} worst" if ranked else f"first {lanes}"
            text.write(ax.yaxis.label, f"the {which} of\n{team:,} players")
    players = [whole_number("each of the players", x, 0, team - 1) for x in players]
    whole_number("the number of players to draw", len(players), 1, _MOST_LANES)

    # The vertical axis runs downwards, with the players' lanes at 0, 1 and so on.
    height = max(1.0, len(players) / 6)
    handles = _draw_team(ax, bins, trace.gaps > 0, on_best > 0, height, ranked)
    names = {_TEAM_BASE - height / 2: "team"}
    if ranked and len(players) < team:
        # The lanes cannot show how far a split has spread.
        base, share = -1 - height, 1 - bins.means(on_best) / team
        ax.stairs(
            np.full(len(share), base - height), bins.edges, baseline=base, fill=True, color=_ON
        )
        ax.stairs(base - height * share, bins.edges, baseline=base, fill=True, color=_ASTRAY, lw=0)
        handles.append(Patch(color=_ASTRAY, label="players off best"))
        names[base - height / 2] = "all"
    handles += _draw_players(ax, bins, trace, players)
    for lane, player in enumerate(players):
        best = np.flatnonzero(best_arms[player])
        names[lane] = f"{player}"
        if len(best) == 1:
            names[lane] += f" (best {trace.bandit.arm_name(player, best[0])})"

    strings, options = text.as_typed(*names.values())
    ax.set_yticks(list(names), strings, **options)
    ax.tick_params("y", length=0)
    ax.spines["left"].set_visible(False)
    number_axis(ax.xaxis, "log" if log_x else "linear", whole=True)
    ax.set(xlim=bins.edges[[0, -1]], ylim=(len(players) - 0.4, min(names) - height / 2))
    below(ax, handles)
    return ax


class _Bins(NamedTuple):
    """Each bin's first row of the trace and its number of rows, and their edges on the axis."""

    starts: Counts
    lengths: Counts
    edges: Floats

    def means(self, values: Any) -> Floats:
        return np.asarray(np.add.reduceat(values, self.starts, dtype=np.int64) / self.lengths)


def _bins(rounds: Counts, log: bool) -> _Bins:
    first, last = int(rounds[0]), int(rounds[-1])
    spaced = (np.geomspace if log else np.linspace)(first, last + 1, _MOST_BINS + 1)
    rows = np.unique(rounds.searchsorted(spaced.round().astype(np.int64)))
    return _Bins(rows[:-1], np.diff(rows), np.append(rounds[rows[:-1]], last + 1) - 0.5)


def _draw_team(
    ax: Axes, bins: _Bins, off: Any, someone_on: Any, height: float, ranked: bool
) -> list[Patch]:
    """Draw the share of rounds `off` a best joint arm, and return the legend's entries."""
    base = _TEAM_BASE
    off_share, split_share = bins.means(off), bins.means(off & someone_on)
    shown = np.where(off_share > 0, np.maximum(off_share, _LEAST_HEIGHT), 0)
    split = shown * np.divide(split_share, off_share, where=off_share > 0, out=np.zeros(len(shown)))
    for colour, share in ((_ON, np.ones(len(shown))), (_ALL_OFF, shown), (_PARTLY, split)):
        ax.stairs(base - height * share, bins.edges, baseline=base, fill=True, color=colour, lw=0)
    handles = [Patch(color=_ON, label="best joint arm" if ranked else "no regret")]
    if split.any():
        handles.append(Patch(color=_PARTLY, label="partly on it"))
    if (shown > split).any():
        handles.append(Patch(color=_ALL_OFF, label="all off it" if ranked else "regret"))
    return handles


def _draw_players(ax: Axes, bins: _Bins, trace: Trace, players: list[int]) -> list[Patch]:
    """Draw each player's arms. Return the legend's entries, or add a colour bar for many arms."""
    arms = max(trace.bandit.arms[player] for player in players)
    few = arms <= len(_ARM_COLOURS)
    colours = ListedColormap(_ARM_COLOURS[:arms]) if few else colormaps["viridis"].resampled(arms)
    for lane, player in enumerate(players):
        mesh = ax.pcolormesh(
            bins.edges,
            lane + _LANE * np.linspace(0.5, -0.5, _CELLS + 1),
            _quantiles(trace.actions[:, player], bins),
            cmap=colours,
            norm=Normalize(-0.5, arms - 0.5),
            rasterized=True,
        )
    if few:
        return [
            Patch(color=_ARM_COLOURS[arm], label=f"arm {_name(trace.bandit, players, arm)}")
            for arm in range(arms)
        ]
    ticks = range(0, arms, math.ceil(arms / 5))
    bar = style.colour_bar(ax, mesh, "arm", ticks, "{x:,.0f}")
    if trace.bandit.arm_names:
        strings, options = text.as_typed(*(_name(trace.bandit, players, arm) for arm in ticks))
        bar.set_ticks(ticks, labels=strings, **options)
    return []


def _name(bandit: Bandit, players: list[int], arm: int) -> str:
    """One colour stands for the arm with this number of every player, whatever each calls it."""
    names = dict.fromkeys(bandit.arm_name(x, arm) for x in players if arm < bandit.arms[x])
    return " / ".join([*names][:_MOST_NAMES]) + " / …" * (len(names) > _MOST_NAMES)


def _on_best_arms(actions: Counts, best_arms: Any) -> tuple[Counts, Counts]:
    """Count the players on a best arm in each round, and each player's rounds off one."""
    rounds, team = actions.shape
    on_best, misses = np.empty(rounds, np.int64), np.zeros(team, np.int64)
    flat, offsets = best_arms.ravel(), np.arange(team) * best_arms.shape[1]
    # A piece at a time, since a trace may fill most of the memory.
    step = max(1, 2**18 // team)
    for start in range(0, rounds, step):
        on = flat.take(actions[start : start + step] + offsets)
        on_best[start : start + step] = on.sum(axis=1)
        misses += len(on) - on.sum(axis=0)
    return on_best, misses


def _quantiles(actions: Any, bins: _Bins) -> Counts:
    """Return evenly spaced quantiles of the arms played, with a column for each bin."""
    levels = (np.arange(_CELLS) + 0.5) / _CELLS
    columns = [
        np.searchsorted(np.bincount(actions[start : start + n]).cumsum(), levels * n, "right")
        for start, n in zip(bins.starts, bins.lengths, strict=True)
    ]
    return np.transpose(columns)
