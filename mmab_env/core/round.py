"""One round of the game. The environments and the simulator all play it through `Round`.

It joins a model, which says what actions pay, to an exposure, which says who is shown what. The
parallel environment interprets these classes, and the other forms compile them.
"""

from array import array
from typing import Any, Protocol

import numpy as np

from .declarations import jit
from .observations import Observation
from .rules import Rules
from .seeding import Words


class Model(Protocol):
    """What actions pay, in one or more independent copies of an episode.

    A joint action is whatever `locate` returns. Nobody but the model looks inside it, unless the
    model declares that it is `numbered`.

    Attributes:
        draws: How many numbers of noise one round of one copy uses.
        signals: How many numbers a round produces.
        paid: For each player, which of the signals is its reward.
        shown: For each player, an array of the signals that are its feedback. Only a model whose
            rules have feedback needs it.
        numbered: Whether a joint action is the joint arm's number in lexicographic order. Such a
            model is a `Table`, whose `pay_one_draw` the simulator may call.
        one_view: Whether all players get the same reward and the same feedback.

    A model that draws random numbers for itself also has `seed(keys)`, with a key for each copy.
    One whose rules have contexts has `contexts`, and `begin(copy)` to find a copy's first ones.
    """

    draws: int
    signals: int
    paid: list[int]
    numbered: bool
    one_view: bool

    def locate(self, actions: Any) -> Any:
        """Return the joint action that these arms make, one for each player."""

    def pay(self, copy: int, joint: Any, noise: Any, at: int, signals: Any, seen: bool) -> float:
        """Turn the noise from place `at` into `signals`, and return the joint action's gap.

        If the signals will not be `seen`, they need not be written.
        """

    def count(self, joint: Any, pulls: Any) -> None:
        """Add a joint action to a flat array of counts, of the bandit's `pulls_shape`."""

    def write(self, joint: Any, out: Any, at: int) -> None:
        """Put the joint action's number at place `at`, or else each player's arm from there on."""

    def is_written(self, joint: Any, out: Any, at: int) -> bool:
        """Return whether `write` would change nothing."""


@jit(checks=False)
class Exposure:
    """Who is shown which actions and which reward. An observation's reward is kept in `bounds`."""

    def __init__(self, rules: Rules, model: Model, bounds: tuple[float, float]) -> None:
        self.starts, self.paid = rules.layout.starts, model.paid
        sight = rules.setting.sees
        self.sees_actions, self.own_only = sight is True, rules.layout.own_only
        self.sight = None if isinstance(sight, bool) else np.array(sight)
        self.low, self.high = bounds

    def sees(self, player: int, other: int) -> bool:
        if self.sight is not None:
            return bool(self.sight[player, other])
        return self.sees_actions or other == player

    def mark(self, observation: Observation, player: int, actions: Any, value: float) -> None:
        """Set each block's slot in this player's view to `value`: 1 to show it, 0 to erase it."""
        for other in range(len(actions)):
            slot = 1 + actions[other] if self.sees(player, other) else 0
            observation[self.starts[other] + slot] = value

    def clipped(self, reward: float) -> float:
        return min(max(reward, self.low), self.high)

    def give_feedback(self, observation: Observation, player: int, signals: Any) -> None:
        """A table has none."""


@jit(checks=False)
class WithFeedback(Exposure):
    """The same where some signals are shown too, and hidden actions take no room."""

    def __init__(self, rules: Rules, model: Any, bounds: tuple[float, float]) -> None:
        super().__init__(rules, model, bounds)
        self.shown, self.feedback_start = model.shown, rules.layout.feedback_start

    def mark(self, observation: Observation, player: int, actions: Any, value: float) -> None:
        if self.own_only:
            observation[1 + actions[player]] = value
        else:
            super().mark(observation, player, actions, value)

    def give_feedback(self, observation: Observation, player: int, signals: Any) -> None:
        shown = self.shown[player]
        for place in range(len(shown)):
            observation[self.feedback_start + place] = self.clipped(signals[shown[place]])


@jit(checks=False)
class WithContext(Exposure):
    """The same where each player is shown the context of the coming round, which is never late."""

    def __init__(self, rules: Rules, model: Any, bounds: tuple[float, float]) -> None:
        super().__init__(rules, model, bounds)
        self.contexts, self.context_start = model.contexts, rules.layout.context_start

    def give_feedback(self, observation: Observation, player: int, signals: Any) -> None:
        for place in range(self.contexts.shape[1]):
            observation[self.context_start + place] = self.contexts[player, place]


@jit(checks=False)
class Round:
    """Plays rounds of a model's copies, one at a time. `signals` are those of the last.

    Attributes:
        draws_for_itself: Whether it needs random numbers besides the noise, and so a `seed`.
    """

    def __init__(self, model: Model, exposure: Exposure) -> None:
        self.model, self.exposure = model, exposure
        self.draws_for_itself = hasattr(model, "seed")
        # Python indexes a list quicker, but a long one is slow to lay out for compiled code.
        self.signals = (array("d", [0]) if model.signals > 64 else [0.0]) * model.signals

    def seed(self, keys: Words) -> None:
        """Give each copy the random streams of its key."""
        if seed_model := getattr(self.model, "seed", None):
            seed_model(keys)

    def play(self, copy: int, joint: Any, noise: Any, at: int, seen: bool) -> float:
        """Play a joint action with the noise from place `at`, and return its gap."""
        return self.model.pay(copy, joint, noise, at, self.signals, seen)

    def reward(self, player: int) -> float:
        return self.signals[self.exposure.paid[player]]

    def is_prompt(self) -> bool:
        """Return whether players learn of each round as soon as it is played."""
        return True

    def arrived(self, joint: int) -> int:
        """Return the numbered joint arm whose reward has just arrived, given the last one."""
        return joint

    def mark(self, observation: Observation, player: int, actions: Any, value: float) -> None:
        """Show or erase the actions in this player's view, as `Exposure.mark` does."""
        self.exposure.mark(observation, player, actions, value)

    def show(self, observation: Observation, player: int, actions: Any) -> float:
        """Turn an array of zeros into this player's view of the round, and return its reward."""
        reward = self.reward(player)
        self.mark(observation, player, actions, 1.0)
        self.exposure.give_feedback(observation, player, self.signals)
        observation[len(observation) - 1] = self.exposure.clipped(reward)
        return reward
