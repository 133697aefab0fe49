"""The contract between a learner and whatever runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from .checks import whole_number
from .observations import Layout, Observation
from .rules import SETTINGS, Rules
from .seeding import PRIVATE, SHARED, checked_seed, generator


class Player(Protocol):
    """All that `simulate` asks of an agent. `Agent` is a convenience."""

    def act(self) -> int: ...

    def observe(self, observation: Observation, reward: float) -> None: ...


AgentFactory = Callable[[Rules, int, int], Player]


class Agent(ABC):
    """One player's learner. It knows the rules, and then only what `observe` is given.

    Args:
        rules: The public rules, `env.rules`.
        player: This player's number, from 0.
        seed: A number that the whole team agreed on beforehand.

    Attributes:
        settings: The settings that the learner was designed for. It may be run in others.
    """

    settings: ClassVar[tuple[str, ...]] = SETTINGS

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be env.rules, not a {type(rules).__name__}")
        self.rules = rules
        self.player = whole_number("player", player, 0, rules.players - 1)
        self.seed = checked_seed(seed)

    @abstractmethod
    def act(self) -> int:
        """Return this player's arm for the coming round."""

    @abstractmethod
    def observe(self, observation: Observation, reward: float) -> None:
        """Learn from this player's own observation and reward."""

    @cached_property
    def shared_rng(self) -> np.random.Generator:
        """A generator that gives every player of the team the same numbers."""
        return generator(self.seed, SHARED)

    @cached_property
    def private_rng(self) -> np.random.Generator:
        """A generator that is independent of the other players' and of the reward noise."""
        return generator(self.seed, PRIVATE + self.player)

    def seen_actions(self, observation: Observation) -> list[int | None]:
        """Return each player's last arm as `observation` shows it, or None where hidden."""
        return self._layout.actions(observation)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.rules.arms)
