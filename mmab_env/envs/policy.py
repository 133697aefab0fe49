"""Turns a trained policy into an agent, so that `simulate` can score it."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.agent import Agent, AgentFactory
from ..core.observations import Observation
from ..core.rules import Rules
from ..snapshots.global_generators import PrivateGenerators
from .equal_arms import arm_of, equal_action_count
from .pickling import PicklesFunctions
from .private_copy import private_copy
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
    factory: bool = False,
) -> AgentFactory:
    """Return an agent factory that plays `policy(observation) -> action`.

    Each player of each run gets its own deep copy of `policy`, with the variables, classes and
    modules of yours that it refers to, so it may keep memory. Its random generators are seeded from
    the player's private stream, and so are the global ones of NumPy, Python and PyTorch while it is
    called. A PyTorch module is given tensors. For a policy per player, give `simulate` a list of
    these.

    Args:
        policy: Called once a round with the observation that the environment gave this player.
        recurrent: Call `policy(observation, state) -> (action, state)`, at first with None.
        probabilities: The policy returns a probability for each action. One is then drawn from
            the player's private stream, so that the simulation's seed decides the result.
        equal_arms: The policy was trained on the actions of `equal_arms`.
        player_id: The policy was trained on observations that hold the player's number.
        factory: `policy` is a class or a function that takes no arguments and returns a new policy.
            It is called for each player of each run, and nothing is copied or seeded but the global
            generators. Use this for a policy that cannot be copied.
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
        factory=factory,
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
        factory: bool,
    ) -> None:
        super().__init__(rules, player, seed)
        self._views = Views(rules.layout, player_id)
        self._observation = self._views.of(self.player, rules.layout.blank())
        own, trial = self.private_rng.spawn(2)
        self._generators = PrivateGenerators(own)
        with self._generators:
            self._policy, with_random = _built(policy, factory, self.private_rng)
        self._generators.with_random = with_random
        if (module := _torch_module(self._policy)) is not None:
            arguments = (self._observation.copy(), None)[: 1 + recurrent]
            tensors = not _takes_arrays(policy, factory, arguments, trial)
            self._policy = _Inference(self._policy, module, tensors)
        self._recurrent, self._probabilities = recurrent, probabilities
        self._actions = equal_action_count(rules.arms) if equal_arms else rules.arms[self.player]
        self._state: Any = None
        self._arm: int | None = None

    def act(self) -> int:
        if self._arm is None:
            with self._generators:
                output = self._consult_policy()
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

    def observe_start(self, observation: Observation) -> None:
        self.observe(observation, 0.0)

    def _consult_policy(self) -> Any:
        if not self._recurrent:
            return self._policy(self._observation)
        output = self._policy(self._observation, self._state)
        if not (isinstance(output, tuple) and len(output) == 2):
            raise TypeError(f"a recurrent policy must return (action, state), not {output!r}")
        self._state = output[1]
        return output[0]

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


def _built(policy: Any, factory: bool, rng: np.random.Generator) -> tuple[Any, bool]:
    """Return a player's own policy, and whether it may draw from the `random` module."""
    if not factory:
        return private_copy(policy, rng)
    if not callable(built := policy()):
        raise TypeError(f"with factory=True, policy() must return a policy, not {built!r:.80}")
    return built, True


def _takes_arrays(
    policy: Any, factory: bool, arguments: tuple[Any, ...], rng: np.random.Generator
) -> bool:
    """Try a spare module, which may convert its input by itself."""
    try:
        with PrivateGenerators(rng):
            _built(policy, factory, rng)[0](*arguments)
    except Exception:
        # If tensors do not suit it either, its first real call reports that.
        return False
    return True
