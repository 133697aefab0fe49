"""The contract between a learner and whatever runs it."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np

from .checks import Floats, whole_number
from .declarations import derived
from .observations import Observation, decoded
from .rules import Rules
from .seeding import PRIVATE, SEALED, SHARED, Stream, checked_seed, generator
from .setting import SETTINGS


class Player(Protocol):
    """All that `simulate` asks of an agent. `Agent` is a convenience."""

    def act(self) -> int: ...

    def observe(self, observation: Observation, reward: float) -> None: ...


AgentFactory = Callable[[Rules, int, int], Player]
NOT_ONE_NUMBER = (
    "act and choose must return one whole number. If you have an arm for each player, "
    "joint_arm_of(arms) gives the joint arm's number, and arms[self.player] is this player's arm"
)


def one_number(choice: Any) -> int:
    """Return what a learner chose as an int."""
    try:
        if (number := int(choice)) == choice:
            return number
    except TypeError, ValueError, OverflowError:
        pass
    raise TypeError(f"{NOT_ONE_NUMBER}. The learner returned {choice!r:.80}.")


def show_start(agent: Player, observation: Observation, rules: Rules) -> None:
    """Hand an agent the observation before round 1, if the game has contexts and it takes one."""
    if rules.context_size and (observe_start := getattr(agent, "observe_start", None)):
        observe_start(observation)


class Agent(ABC):
    """The base of one player's learner. It knows the rules, and then only what `observe` is given.

    Define `act` and `observe`, which are called in turn in every round.

    Args:
        rules: The public rules, such as `env.rules`.
        player: This player's number, from 0.
        seed: A number that the whole team agreed on beforehand. All of the learner's randomness
            should come from it, through `shared_rng`, `private_rng`, `shared` or `private`.

    Attributes:
        settings: The settings that the learner was designed for. It may be run in others.
        assumes_light_tails: Whether it trusts sample means or `rules.noise_scale`. If so, it warns
            when the rules declare heavy tails, and then runs as usual.

    A class with an `__init__` of its own may set `same_start = True`, to promise that this depends
    on its arguments alone. `simulate` then builds one compiled team for all runs, which makes short
    runs much quicker.
    """

    settings: ClassVar[tuple[str, ...]] = SETTINGS
    assumes_light_tails: ClassVar[bool] = True

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be env.rules, not a {type(rules).__name__}")
        self.rules = rules
        self.player = whole_number("player", player, 0, rules.players - 1)
        self.seed = seed if seed is SEALED else checked_seed(seed)
        self._stride, self._arm_count = rules.strides[self.player], rules.arms[self.player]
        self._feedback_start = self._feedback_end = rules.layout.feedback_start
        if rules.feedback_sizes:
            self._feedback_end += rules.feedback_sizes[self.player]
        self._context_start = rules.layout.context_start
        self._context_end = self._context_start + rules.context_size
        self._context_buffer: Floats | None = None
        self._mixes_rounds = rules.delay > 0 and rules.players > 1
        if rules.heavy_tails and self.assumes_light_tails:
            warnings.warn(
                f"{type(self).__name__} assumes light tails, but these rewards have heavy ones: "
                "rules.noise_scale does not bound them, and its guarantees do not hold. A learner "
                "that allows for them sets assumes_light_tails = False.",
                stacklevel=1,
            )

    @abstractmethod
    def act(self) -> int:
        """Return this player's arm for the coming round, counted from 0."""

    @abstractmethod
    def observe(self, observation: Observation, reward: float) -> None:
        """Learn from the round that was just played.

        Args:
            observation: This player's view of the round. `seen_actions`, `seen_joint_arm` and
                `feedback` read it.
            reward: This player's reward.
        """

    def observe_start(self, observation: Observation) -> None:  # noqa: B027
        """Look at the observation before round 1. It is called only in games with a context."""

    @derived
    def shared_rng(self) -> np.random.Generator:
        """A NumPy generator that gives every player of the team the same numbers."""
        return generator(self.seed, SHARED)

    @derived
    def private_rng(self) -> np.random.Generator:
        """A NumPy generator that is independent of the other players' and of the reward noise."""
        return generator(self.seed, PRIVATE + self.player)

    @derived
    def shared(self) -> Stream:
        """A stream of random numbers that is the same for every player of the team.

        Pass it to the functions of `mmab_env.compiled.draws`. It is quicker to seed and to compile
        than `shared_rng`.
        """
        return Stream(self.seed, SHARED)

    @derived
    def private(self) -> Stream:
        """This player's own stream of random numbers, which is used like `shared`."""
        return Stream(self.seed, PRIVATE + self.player)

    def seen_actions(self, observation: Observation) -> list[int | None]:
        """Return each player's last arm as `observation` shows it, with None for a hidden one.

        Under a delay, the others' arms are those of the round whose reward has just arrived.
        """
        return list(decoded(self.rules.layout, observation, self.player)[0])

    def seen_joint_arm(self, observation: Observation) -> int | None:
        """Return the number of the last joint arm, or None if any part of it is hidden.

        A joint arm is one arm for each player. They are numbered from 0, in lexicographic order.
        Under a delay, no observation shows the whole of one.
        """
        return None if self._mixes_rounds else self._number_shown(observation)

    def seen_context(self, observation: Observation) -> Floats:
        """Return the context of the coming round, as a new array. It is empty if there is none."""
        return observation[self._context_start : self._context_end].astype(np.float64)

    def feedback(self, observation: Observation) -> Observation:
        """Return what a `Factored` or `Collision` bandit shows this player beside its reward.

        These entries of `observation` are its groups' rewards, or its channel's draw and whether it
        collided, as far as the bandit's `feedback` allows. For a table there are none.
        """
        return observation[self._feedback_start : self._feedback_end]

    def own_part(self, joint_arm: int) -> int:
        """Return this player's arm in the joint arm with this number."""
        return joint_arm // self._stride % self._arm_count

    def arms_of(self, joint_arm: int) -> tuple[int, ...]:
        """Return every player's arm in the joint arm with this number."""
        return tuple(map(int, np.unravel_index(joint_arm, self.rules.arms)))

    def joint_arm_of(self, arms: Sequence[int]) -> int:
        """Return the number of the joint arm that these arms make, one for each player."""
        return int(np.ravel_multi_index(tuple(arms), self.rules.arms))

    def _keep_context(self, observation: Observation) -> None:
        if self._context_buffer is not None:
            self._context_buffer[:] = observation[self._context_start : self._context_end]

    def _number_shown(self, observation: Observation) -> int | None:
        """Return the joint arm that the actions shown make, whichever rounds they are of."""
        return decoded(self.rules.layout, observation, self.player)[1]

    @derived
    def _block_starts(self) -> list[int]:
        """Where each player's block is in this player's observations, or -1 if it has none."""
        if self.rules.layout.own_only:
            return [0 if other == self.player else -1 for other in range(self.rules.players)]
        return list(self.rules.layout.starts)

    @derived
    def _arm_counts(self) -> list[int]:
        """Unlike a tuple, a list is compiled once for all numbers of players."""
        return list(self.rules.arms)
