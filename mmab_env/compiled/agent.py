"""The agent object around a compiled learner."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.agent import Agent
from ..core.observations import Observation
from ..core.rules import Rules
from ..core.seeding import PRIVATE, SHARED, stream_keys
from .jit import compile_function
from .logic import COMMON_FIELDS, Arms, Choose, Learn, Logic, chooser, observer, own_arm


class CompiledAgent(Agent):
    """An agent whose `logic` also runs inside the compiled loop of `simulate`.

    Args:
        logic: The learner's functions and fields.
        rows: The length of `arms`. Default: the number of joint arms.
        scale: The two rewards that become 0 and 1. Default: `rules.reward_range`.
        constants: Numbers or fixed-length arrays, which become fields of `me`.
        **named: More constants.

    Attributes:
        me: A one-element array holding the record of scalars.
        arms: The array of records.
    """

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int,
        logic: Logic,
        *,
        rows: int | None = None,
        scale: tuple[float, float] | None = None,
        constants: Mapping[str, ArrayLike] | None = None,
        **named: ArrayLike,
    ) -> None:
        super().__init__(rules, player, seed)
        self.logic = logic
        constants = {**(constants or {}), **named}
        if taken := constants.keys() & {*COMMON_FIELDS, *logic.fields}:
            raise ValueError(f"these names are already fields of the learner: {sorted(taken)}")
        arrays = {name: np.asarray(value) for name, value in constants.items()}
        own_fields = {name: (array.dtype, array.shape) for name, array in arrays.items()}
        self.me = np.zeros(1, _record(*(COMMON_FIELDS | {**logic.fields} | own_fields).items()))
        self.arms: Arms = np.zeros(rows or rules.joint_arms, _record(*logic.arm_fields.items()))
        low, high = scale or rules.reward_range
        for name, value in {
            "player": self.player,
            "stride": rules.strides[self.player],
            "count": rules.arms[self.player],
            "arm_limit": rules.joint_arms,
            "sees_actions": rules.sees_actions,
            "reward_low": low,
            "reward_scale": 1 / (high - low),
            **arrays,
        }.items():
            self.me[name] = value
        start_streams(self.me, self.seed)
        self._reads_observation = rules.sees_actions and rules.players > 1
        self._round = 0
        self._arm = 0
        self._advance: Callable[[tuple[Any, ...]], int] | None = None

    def act(self) -> int:
        if self._round == 0:
            self._start()
        return self._arm

    def observe(self, observation: Observation, reward: float) -> None:
        try:
            finite = math.isfinite(reward)
        except TypeError:
            finite = False
        if not finite:
            raise ValueError(f"player_{self.player}'s reward must be a finite number: {reward!r}")
        played = self._played(observation) if self._reads_observation else -1
        advance = self._advance or self._start()
        self._arm = advance((self.me, self.arms, self._round, played, float(reward)))
        self._round += 1

    def is_plain_and_unused(self) -> bool:
        """Return whether `logic` and the starting arrays alone decide how this agent plays."""
        return self._round == 0 and all(
            getattr(getattr(self, name), "__func__", None) is getattr(CompiledAgent, name)
            for name in ("act", "observe")
        )

    def _played(self, observation: Observation) -> int:
        joint_arm = self._layout.joint_arm(observation)
        if joint_arm is None:
            raise ValueError(
                f"player_{self.player}'s observation does not show every action, "
                f"though its rules are those of {self.rules.setting}"
            )
        return joint_arm

    def _start(self) -> Callable[[tuple[Any, ...]], int]:
        """Load the compiled step, and make the first choice if it is still due."""
        arguments = (self.me, self.arms, 0, 0, 0.0)
        self._advance = compile_function(_stepper(self.logic.choose, self.logic.learn), arguments)
        if self._round == 0:
            self._arm = self._advance(arguments)
            self._round = 1
        return self._advance

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle

        # The logic is made of closures, which the standard pickle refuses.
        return vars(self) | {"_advance": None, "logic": cloudpickle.dumps(self.logic)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state,
            logic=_unpickled(state["logic"]),
            # Arrays may arrive read-only or shared, as they do from Dask.
            me=state["me"].copy(),
            arms=state["arms"].copy(),
        )


def start_streams(me: Any, seeds: ArrayLike) -> None:
    """Seed the random streams in an array of `me` records. `seeds` broadcasts against it."""
    me["shared"][..., 0] = stream_keys(seeds, SHARED)
    me["private"][..., 0] = stream_keys(seeds, PRIVATE + me["player"])


@functools.cache
def _record(*fields: tuple[str, Any]) -> np.dtype[np.void]:
    return np.dtype(list(fields or [("unused", np.int8)]), align=True)


@functools.lru_cache(maxsize=64)
def _unpickled(logic: bytes) -> Any:
    """Copies of one agent share their logic, so that it is looked up only once."""
    import cloudpickle

    return cloudpickle.loads(logic)


@functools.lru_cache(maxsize=64)
def _stepper(choose: Choose, learn: Learn) -> Callable[..., int]:
    observe, decide = observer(learn), chooser(choose)

    def advance(records: Any, arms: Arms, t: int, played: int, reward: float) -> Any:
        """Learn from round t, and return the player's arm for the next. One call does both."""
        me = records[0]
        if t > 0:
            observe(me, arms, t, me.chosen if played < 0 else played, reward)
        return own_arm(me, decide(me, arms, t + 1))

    return advance
