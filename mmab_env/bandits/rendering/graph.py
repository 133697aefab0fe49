"""Shows a person a coordination graph, or a large one's first players, and where they play."""

import itertools
from typing import Any

import numpy as np

from .canvas import AS_TYPED, BLUE, RED, Arms, as_pixels, as_table, listed, new_axes

_LINES, _NODES = 12, 40


def as_text(bandit: Any, played: Arms, title: str) -> str:
    def named(arms: Any, group: tuple[int, ...]) -> str:
        return listed(bandit.arm_name(player, arms[player]) for player in group)

    best = bandit.best_arm
    now, ideal = bandit.local_means(played or best), bandit.local_means(best)
    rows = [["group", "players", "arms", "mean", "best arms", "their mean"]]
    for number, group in enumerate(bandit.groups[:_LINES]):
        own = [named(played, group), f"{now[number]:.3g}"] if played else ["-", "-"]
        at_best = named(best, group), f"{ideal[number]:.3g}"
        rows.append([str(number), listed(group), *own, *at_best])
    return as_table(title, rows, len(bandit.groups) - _LINES, "groups")


def as_picture(bandit: Any, played: Arms, title: str) -> Any:
    count = min(len(bandit.arms), _NODES)
    groups = {
        tuple(sorted(group)) for group in bandit.groups if len(group) > 1 and max(group) < count
    }
    places, best = _places(count, groups), bandit.best_parts()
    part = f" (the first {count} of {len(bandit.arms):,} players)" * (count < len(bandit.arms))
    axes = new_axes(f"{title}{part}\nplayer: arm played last", (0.03, 0.1, 0.94, 0.77))
    for group in sorted(groups):
        # A larger group is a small square that is joined to its players.
        centre = places[list(group)].mean(0)
        for player in group:
            axes.plot(*np.transpose([places[player], centre]), color="0.55", lw=1.5, zorder=1)
        if len(group) > 2:
            axes.plot(*centre, "s", color="0.4", ms=6)
    size = 9 if count <= 16 else 6
    for player, place in enumerate(places):
        colour = "0.45" if not played else BLUE if best[player, played[player]] else RED
        box = {"boxstyle": "round,pad=0.35", "fc": colour, "ec": "none"}
        text = f"{player}: {bandit.arm_name(player, played[player])}" if played else str(player)
        axes.text(
            *place, text, color="white", ha="center", va="center", size=size, bbox=box, **AS_TYPED
        )
    axes.plot(*places.T, alpha=0)
    for colour, label in ((BLUE, "part of a best joint arm"), (RED, "another arm")):
        axes.plot([], [], "s", color=colour, label=label)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    axes.margins(0.08)
    axes.set_axis_off()
    return as_pixels(axes)


def _places(count: int, groups: set[tuple[int, ...]]) -> Any:
    """Lay the players out so that distances on the page are near those in the graph."""
    steps = np.where(np.eye(count), 0, np.inf)
    for group in groups:
        for one, other in itertools.permutations(group, 2):
            steps[one, other] = 1
    for via in range(count):
        steps = np.minimum(steps, steps[:, [via]] + steps[via])
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    # The power bends a long chain into an arc, which uses both axes.
    wanted, weights = steps**0.8, 1 / np.maximum(steps, 1) ** 2 - np.eye(count)
    # Classical scaling starts it off unfolded, and a nudge parts players who would coincide.
    centring = np.eye(count) - 1 / count
    sizes, axes = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    places = (axes * np.sqrt(np.abs(sizes)))[:, -2:] + 0.05 * np.sin(np.outer(range(count), [1, 2]))
    inverse = np.linalg.pinv(np.diag(weights.sum(1)) - weights)
    for _ in range(200):
        lengths = np.linalg.norm(places[:, None] - places, axis=2)
        pulls = weights * wanted / np.maximum(lengths, 1e-9)
        places = inverse @ (np.diag(pulls.sum(1)) - pulls) @ places
    return places @ np.linalg.svd(places)[2].T
