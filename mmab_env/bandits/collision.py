"""The collision model of multi-player bandits."""

import collections
import dataclasses
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import Floats, one_of, whole_number
from ..core.round import Model
from ..core.rules import Rules
from .base import ROUNDING, Bandit, Names
from .channels import SHOWN, Channels
from .composite import MAX_PLAYERS, Composite, require_table
from .rendering import channels as rendering
from .stack import Stack
from .tables import require

# Pulls are counted by player and channel.
MAX_PAIRS = 10**7


class Collision(Composite):
    """Shared channels. A player who is alone on a channel earns its draw, and colliders earn 0.

    With independent rewards, each player is paid what it earned. A common reward is the team's
    total.

    Args:
        channels: A table of any family. Its means have the shape (channels,) if all players share
            them, or else (players, channels). None may be below 0.
        players: The number of players, which is at most that of the channels. It may be left out
            if the means have a row for each player.
        feedback: What a player sees beside its reward: its channel's draw and whether it collided
            for "sensing", only the latter for "collision", and nothing for "reward".

    Attributes:
        means: The channels' means, as given.
        arm_names: For each player, the channels' names, if the table of the channels has any.
        parts: A tuple whose only item is the table of the channels.
    """

    usual_setting, rewards_add_up = "full_asymmetry", True
    feedbacks = tuple(SHOWN)

    def __init__(
        self, channels: Bandit, players: int | None = None, feedback: str = "sensing"
    ) -> None:
        feedback = one_of("feedback", feedback, SHOWN)
        means = require_table("channels", channels).means
        players, count = _checked_players(means, players), means.shape[-1]
        require("means", means, means >= 0, "at least 0, which is what a collision earns")
        self._declare(
            [(channels, True)] * players,
            arms=(count,) * players,
            means=means,
            parts=(channels,),
            feedback=feedback,
            outline=(means.ndim, feedback),
            _best_arm=tuple(best_channels(means[None], players)[0].tolist()),
        )

    def __repr__(self) -> str:
        return (
            f"<Collision bandit, {len(self.arms):,} players on {self.arms[0]:,} channels, "
            f"feedback {self.feedback!r}>"
        )

    @property
    def arm_names(self) -> Names | None:  # type: ignore[override]
        # The table's last axis is the channels', and any before it is the players'.
        names = self.parts[0].arm_names
        return names and names[-1:] * len(self.arms)

    def mean(self, arms: Sequence[int]) -> float:
        arms, rows = self._checked_arms(arms), np.broadcast_to(self.means, self.pulls_shape)
        crowds = collections.Counter(arms)
        return math.fsum(rows[player, arm] for player, arm in enumerate(arms) if crowds[arm] == 1)

    def _best_parts(self) -> NDArray[np.bool_]:
        tolerance = ROUNDING * self.best_mean
        if self.means.ndim == 2:
            return _losses(self.means, np.array(self.best_arm)) <= tolerance
        among_best = self.means >= self.means[list(self.best_arm)].min() - tolerance
        return np.tile(among_best, (len(self.arms), 1))

    def _rules(self, total: Rules, local: tuple[Rules, ...]) -> Rules:
        if isinstance(total.setting.rewards, tuple):
            raise ValueError(
                "on shared channels a player earns its own draw or the team's total, so the "
                'setting\'s rewards must be "independent" or "common"'
            )
        paid, (channel,) = total, local
        if not total.common_reward or total.players == 1:
            (low, high), values = channel.reward_range, channel.reward_values
            paid = dataclasses.replace(
                channel,
                arms=self.arms,
                setting=total.setting,
                reward_range=(min(low, 0.0), high),
                reward_values=values if values and 0 in values else None,
            )
        return dataclasses.replace(
            paid,
            channels=self.arms[0],
            local=local,
            feedback=self.feedback,
            feedback_sizes=(len(SHOWN[self.feedback]),) * total.players,
        )

    @staticmethod
    def model(instances: Sequence[Any], rules: Rules, copies: int) -> Model:
        return Channels(Stack.of(instances), rules, copies)

    @property
    def form(self) -> Hashable:
        return self.parts[0].form

    def render(self, played: Any, title: str, players: list[str], as_text: bool) -> Any:
        shown = rendering.as_text if as_text else rendering.as_picture
        return shown(self, played, title)

    def with_parts(self, parts: Sequence[Bandit]) -> Composite:
        return Collision(parts[0], len(self.arms), self.feedback)

    def model_bytes(self, rules: Rules, fresh: bool, chains: int = 0) -> int:
        return 8 * rules.players + self.parts[0].model_bytes(rules.local[0], fresh, chains=1)


def _checked_players(means: Floats, given: int | None) -> int:
    if means.ndim > 2:
        raise ValueError(
            f"the means of channels need shape (channels,) or (players, channels), "
            f"not {means.shape}"
        )
    if given is None and means.ndim == 1:
        raise ValueError("players is needed, unless the means have one row per player")
    players = whole_number("players", len(means) if given is None else given, 1, MAX_PLAYERS)
    if means.ndim == 2 and players != len(means):
        raise ValueError(f"players is {players}, but the means have rows for {len(means)} players")
    if players > means.shape[-1]:
        raise ValueError(
            f"there are more players than channels: {players:,} cannot share "
            f"{means.shape[-1]:,} without colliding"
        )
    if players * means.shape[-1] > MAX_PAIRS:
        raise ValueError(
            f"{players:,} players times {means.shape[-1]:,} channels pass the limit of "
            f"{MAX_PAIRS:,}"
        )
    return players


def best_channels(means: Floats, players: int) -> NDArray[np.intp]:
    """Return each player's channel in a best assignment, for the instance in each row."""
    if means.ndim == 2:
        return np.argsort(-means, kind="stable")[:, :players]
    from scipy.optimize import linear_sum_assignment

    return np.array([linear_sum_assignment(one, maximize=True)[1] for one in means])


def _losses(means: Floats, best: NDArray[np.int64]) -> Floats:
    """Return what the best assignment loses if a player must be on a channel.

    The player displaces the channel's holder, who displaces another, until one takes the channel
    that it left. The free channels count as one more holder, who moves anywhere for nothing.
    """
    from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall

    players, channels = means.shape
    holder = np.full(channels, players)
    holder[best] = np.arange(players)
    moving = means[np.arange(players), best][:, None] - means
    costs = np.zeros((players + 1, players + 1))
    costs[:players, :players] = moving[:, best]
    costs[:players, players] = moving.min(1, where=holder == players, initial=np.inf)
    # The margin keeps rounding from making a cycle of ties negative.
    costs += np.finfo(float).eps * means.max()
    distances = floyd_warshall(csgraph_from_dense(costs, null_value=np.inf))
    losses: Floats = moving + distances[holder, :players].T
    return losses
