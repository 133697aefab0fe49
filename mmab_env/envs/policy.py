"""Turns a trained policy into an agent, so that `simulate` can score it."""

import copy
import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.agent import Agent, AgentFactory
from ..core.observations import Observation
from ..core.rules import Rules
from .equal_arms import arm_of, equal_action_count
from .pickling import PicklesFunctions

# Wide enough for a softmax in half precision.
_SUM_TOLERANCE = 1e-2


def from_policy(
    policy: Callable[..., Any],
    *,
    recurrent: bool = False,
    probabilities: bool = False,
    equal_arms: bool = False,
) -> AgentFactory:
    """Return an agent factory that plays `policy(observation) -> action`.

    Each player of each run gets its own deep copy of `policy`, in which NumPy's and Python's
    generators are seeded anew, so a callable object may keep memory. A function cannot be copied:
    it must keep none, or be `recurrent`. For a policy per player, give `simulate` a list of these.

    Args:
        policy: Called once a round with the observation that the environment gave this player.
        recurrent: Call `policy(observation, state) -> (action, state)`, at first with None.
        probabilities: The policy returns a probability for each action. One is then drawn from
            the player's private stream, so that the simulation's seed decides the result.
        equal_arms: The policy was trained on the actions of `equal_arms`.
    """
    if not callable(policy):
        raise TypeError(f"policy must be a function observation -> action, not {policy!r}")
    return functools.partial(
        PolicyAgent,
        policy=policy,
        recurrent=recurrent,
        probabilities=probabilities,
        equal_arms=equal_arms,
    )


class PolicyAgent(PicklesFunctions, Agent):
    """One player who follows a fixed policy. See `from_policy`."""

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int,
        policy: Callable[..., Any],
        recurrent: bool,
        probabilities: bool,
        equal_arms: bool,
    ) -> None:
        super().__init__(rules, player, seed)
        self._policy = _private_copy(policy, self.private_rng)
        self._recurrent, self._probabilities = recurrent, probabilities
        self._actions = equal_action_count(rules.arms) if equal_arms else rules.arms[self.player]
        self._observation = self._layout.blank()
        self._state: Any = None
        self._arm: int | None = None

    def act(self) -> int:
        if self._arm is None:
            output = self._consult_policy()
            action = self._draw(output) if self._probabilities else self._read(output)
            arms = self.rules.arms[self.player]
            self._arm = arm_of(f"player_{self.player}", action, self._actions, arms)
        return self._arm

    def observe(self, observation: Observation, reward: float) -> None:
        self._observation, self._arm = observation, None

    def _consult_policy(self) -> Any:
        if not self._recurrent:
            return self._policy(self._observation)
        output = self._policy(self._observation, self._state)
        if not (isinstance(output, tuple) and len(output) == 2):
            raise TypeError(f"a recurrent policy must return (action, state), not {output!r}")
        self._state = output[1]
        return output[0]

    def _read(self, output: Any) -> Any:
        if isinstance(output, tuple) or np.asarray(output).size != 1:
            raise ValueError(
                f"the policy must return one action, not {output!r}. Pass recurrent=True if it "
                "returns (action, state), or probabilities=True if it returns those."
            )
        return np.asarray(output).item()

    def _draw(self, output: Any) -> int:
        chances = np.asarray(output).astype(np.float64).ravel()
        totals = chances.cumsum()
        if not (
            len(chances) == self._actions
            and chances.min() >= 0
            and abs(totals[-1] - 1) <= _SUM_TOLERANCE
        ):
            raise ValueError(
                f"player_{self.player}'s policy must return {self._actions} probabilities "
                f"that sum to 1, not {output!r}"
            )
        return int(totals.searchsorted(self.private_rng.random() * totals[-1], side="right"))


def _private_copy(policy: Callable[..., Any], rng: np.random.Generator) -> Callable[..., Any]:
    """Copy `policy`. Generators copied as they are would give all players the same numbers."""
    parts: dict[int, Any] = {}
    copied = copy.deepcopy(policy, parts)
    for part in parts.values():
        if isinstance(part, np.random.BitGenerator):
            part.state = type(part)(rng.integers(2**63)).state
        elif isinstance(part, random.Random):
            part.seed(int(rng.integers(2**63)))
    return copied
