"""Turns a trained policy into an agent, so that `simulate` can score it."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.agent import Agent, AgentFactory
from ..core.observations import Observation
from ..core.rules import Rules
from ..snapshots.identity import Survey
from .equal_arms import arm_of, equal_action_count
from .pickling import PicklesFunctions
from .private_copy import private_copy
from .private_generators import PrivateGenerators
from .views import Views

# Wide enough for a softmax in half precision.
_SUM_TOLERANCE = 1e-2


def from_policy(
    policy: Callable[..., Any],
    *,
    recurrent: bool = False,
    probabilities: bool = False,
    equal_arms: bool = False,
    player_id: bool = False,
) -> AgentFactory:
    """Return an agent factory that plays `policy(observation) -> action`.

    Each player of each run gets its own deep copy of `policy`, with the variables that a function
    refers to, so it may keep memory. Its random generators are seeded from the player's private
    stream, and so are the global ones of NumPy, Python and PyTorch while it is called. A PyTorch
    module is given tensors. For a policy per player, give `simulate` a list of these.

    Args:
        policy: Called once a round with the observation that the environment gave this player.
        recurrent: Call `policy(observation, state) -> (action, state)`, at first with None.
        probabilities: The policy returns a probability for each action. One is then drawn from
            the player's private stream, so that the simulation's seed decides the result.
        equal_arms: The policy was trained on the actions of `equal_arms`.
        player_id: The policy was trained on observations that hold the player's number.
    """
    if not callable(policy):
        raise TypeError(f"policy must be a function observation -> action, not {policy!r}")
    return functools.partial(
        PolicyAgent,
        policy=policy,
        recurrent=recurrent,
        probabilities=probabilities,
        equal_arms=equal_arms,
        player_id=player_id,
    )


class PolicyAgent(PicklesFunctions, Agent):
    """One player who follows a fixed policy. See `from_policy`."""

    assumes_light_tails = False

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int,
        policy: Callable[..., Any],
        recurrent: bool,
        probabilities: bool,
        equal_arms: bool,
        player_id: bool,
    ) -> None:
        super().__init__(rules, player, seed)
        self._views = Views(rules.layout, player_id)
        self._observation = self._views.of(self.player, rules.layout.blank())
        self._policy, self._shared = private_copy(policy, self.private_rng)
        shared = Survey(self._shared)
        self._shared_digest = shared.digest
        own, trial = self.private_rng.spawn(2)
        self._generators = PrivateGenerators(own, shared.generators)
        if (module := _torch_module(self._policy)) is not None:
            arguments = (self._observation.copy(), None)[: 1 + recurrent]
            tensors = not _takes_arrays(policy, arguments, trial, shared)
            self._policy = _Inference(self._policy, module, tensors)
        self._calls = 0
        self._recurrent, self._probabilities = recurrent, probabilities
        self._actions = equal_action_count(rules.arms) if equal_arms else rules.arms[self.player]
        self._state: Any = None
        self._arm: int | None = None

    def act(self) -> int:
        if self._arm is None:
            with self._generators:
                output = self._consult_policy()
            self._calls += 1
            if self._shared and self._calls in (2, self.rules.horizon):
                self._require_nothing_shared()
            # A tensor may be on another device, or track gradients.
            output = output.tolist() if hasattr(output, "detach") else output
            action = self._draw(output) if self._probabilities else self._read(output)
            arms = self.rules.arms[self.player]
            self._arm = arm_of(f"player_{self.player}", action, self._actions, arms)
        return self._arm

    def observe(self, observation: Observation, reward: float) -> None:
        # An environment with `player_id` has put the number in already.
        if len(observation) != self._views.size:
            observation = self._views.of(self.player, observation)
        self._observation, self._arm = observation, None

    def _consult_policy(self) -> Any:
        if not self._recurrent:
            return self._policy(self._observation)
        output = self._policy(self._observation, self._state)
        if not (isinstance(output, tuple) and len(output) == 2):
            raise TypeError(f"a recurrent policy must return (action, state), not {output!r}")
        self._state = output[1]
        return output[0]

    def _require_nothing_shared(self) -> None:
        if Survey(self._shared).digest != self._shared_digest:
            names = ", ".join(part.__name__ for part in self._shared)
            raise ValueError(
                "the policy changes memory or a random generator that all players and runs "
                f"share: a class attribute or a global variable, reached from {names}. "
                "Keep it in an attribute of the policy object, or pass recurrent=True."
            )

    def _read(self, output: Any) -> Any:
        if isinstance(output, int | np.integer):
            return int(output)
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


class _Inference:
    """Calls a PyTorch module without gradients, and with a tensor like its weights if need be."""

    def __init__(self, policy: Callable[..., Any], module: Any, tensors: bool) -> None:
        self.policy, self.tensors = policy, tensors
        self.weights = next((x for x in module.parameters() if x.is_floating_point()), None)

    def __call__(self, observation: Any, *state: Any) -> Any:
        torch = sys.modules["torch"]
        if self.tensors:
            observation = torch.from_numpy(observation)
            observation = observation if self.weights is None else observation.to(self.weights)
        with torch.no_grad():
            return self.policy(observation, *state)


def _torch_module(policy: Any) -> Any:
    """Return the PyTorch module that `policy` is, or is a method of. Otherwise return None."""
    torch, owner = sys.modules.get("torch"), getattr(policy, "__self__", policy)
    return owner if torch is not None and isinstance(owner, torch.nn.Module) else None


def _takes_arrays(
    policy: Any, arguments: tuple[Any, ...], rng: np.random.Generator, shared: Survey
) -> bool:
    """Try a spare copy of a module, which may convert its input by itself."""
    spare, _ = private_copy(policy, rng)
    try:
        with PrivateGenerators(rng, shared.generators):
            spare(*arguments)
    except Exception:
        # If tensors do not suit it either, its first real call reports that.
        return False
    return True
