"""Checks that a game's seed and actions decide its numbers, however it is asked for them."""

import secrets
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.rules import Rules
from ..core.seeding import copy_keys
from ..envs.spaces import reward_bounds
from ..envs.vector_round import Group
from ..games.adapter import GameBandit
from ..snapshots import global_generators
from .episodes import Plan
from .failure import ConformanceError
from .game_runs import ROUNDING, Caller, Run, fault, first_difference, paying, play, when

_ADVICE = "Draw only from the rng that is passed in."
_METHODS = ("start", "context", "reward", "own_reward", "gap", "move")
_CLOCKS = {"time", "time_ns", "monotonic", "perf_counter", "now", "today", "localtime", "gmtime"}


def require_seeded(draw: Callable[[], GameBandit], setting: str, plan: Plan, seed: int) -> None:
    """`draw` returns the instance of this seed."""
    # Unusual states, which a game that seeds the generators itself cannot happen to restore.
    with global_generators.seeded(secrets.randbits(32)):
        before, clock, profiler = global_generators.states(), _ClockWatch(), sys.getprofile()
        sys.setprofile(clock)
        try:
            bandit = draw()
            drawn, first = global_generators.states(), play(bandit, setting, plan, seed)
        finally:
            sys.setprofile(profiler)
        if name := _moved(before, drawn):
            raise ConformanceError(
                f"making the game uses the global random state of {name}. {_ADVICE}"
            )
        if name := _moved(before, global_generators.states()):
            # Only now is each call watched, since that is slow.
            with global_generators.seeded(secrets.randbits(32)):
                play(bandit, setting, plan, seed, _GlobalsWatch())
            raise ConformanceError(f"the game uses the global random state of {name}. {_ADVICE}")
    if clock.was_read:
        # A seed such as int(time.time()) needs this long to change.
        time.sleep(1)
    if found := first_difference(first, play(draw(), setting, plan, seed)):
        raise fault(
            found[0],
            f"changed {when(found[1])} between two runs with the same seed and actions, so the "
            f"game depends on something like the clock or an unseeded generator. {_ADVICE}",
        )


def require_no_side_effects(bandit: GameBandit, setting: str, plan: Plan, seed: int) -> None:
    """Settings differ in how often they ask, so a second call must change nothing."""
    usual = play(bandit, setting, plan, seed, _Keyed(seed))
    asked = [paying(usual.rules), "gap", *["context"] * bool(usual.rules.context_size)]
    for method in asked:
        twice = play(bandit, setting, plan, seed, _Keyed(seed, twice=method))
        if found := first_difference(usual, twice):
            raise fault(
                method,
                f"changes the game: when it is called twice, {found[0]} returns something else "
                f"{when(found[1])}. Settings differ in how many rewards they draw, so only start "
                "and move may advance the state.",
            )


def require_one_course(bandit: GameBandit, plan: Plan, seed: int) -> None:
    """Gaps and contexts must not depend on whether rewards are common, unless on their draws."""
    common = play(bandit, "symmetric", plan, seed, _Keyed(seed))
    own = play(bandit, "reward_asymmetry", plan, seed, _Keyed(seed))
    if not (found := first_difference(common, own, ROUNDING)):
        return
    for run in (common, own):
        redrawn = play(bandit, run.rules.setting, plan, seed, _Keyed(seed, redrawn=True))
        if first_difference(run, redrawn._replace(rewards=run.rewards)):
            return
    raise fault(
        found[0],
        f"returns something else {when(found[1])} under independent rewards than under a common "
        "one, so reward or own_reward changes the game in a way that the other does not. Make "
        "that change in move.",
    )


def require_same_compiled(bandit: GameBandit, setting: str, plan: Plan, seed: int) -> None:
    rules = bandit.rules(setting, len(plan))
    interpreted, compiled = (_in_group(bandit, rules, plan, seed, x) for x in (False, True))
    if found := first_difference(interpreted, compiled, ROUNDING):
        raise fault(found[0], f"returns something else {when(found[1])} when it is compiled")


def _in_group(bandit: GameBandit, rules: Rules, plan: Plan, seed: int, compiled: bool) -> Run:
    bounds = reward_bounds(bandit, bandit)
    group = Group([0], [bandit], rules, bounds, lambda _: copy_keys(seed), compiled)
    views = np.zeros((len(plan) + 1, 1, rules.players, rules.layout.size), np.float32)
    rewards, gaps = np.zeros((len(plan), 1, rules.players)), np.zeros((len(plan), 1))
    unused, t = np.random.default_rng(seed), 0
    try:
        if rules.context_size:
            group.begin(views[0])
        for t, arms in enumerate(plan, 1):
            group.play(unused, 1, np.array([arms]), views[t], rewards[t - 1], gaps[t - 1])
    except Exception as error:
        form = "compiled" if compiled else "interpreted"
        raise ConformanceError(f"the {form} game raised {error!r:.200} {when(t)}") from error
    contexts = views[:, 0, :, rules.layout.context_start : -1].astype(float)
    return Run(rules, plan, rewards[:, 0, list(rules.drawers)], gaps[:, 0], contexts)


class _Keyed(Caller):
    """Gives each call random numbers of its own, so that no other call can shift them.

    Args:
        twice: A method that is called twice in place of once.
        redrawn: Whether the rewards get other numbers.
    """

    def __init__(self, seed: int, twice: str = "", redrawn: bool = False) -> None:
        self.seed, self.twice, self.redrawn = seed, twice, redrawn

    def start(self, rng: np.random.Generator) -> None:
        self.bits, self.state = rng.bit_generator, rng.bit_generator.state
        super().start(rng)

    def call(self, method: str, t: int, *arguments: Any) -> Any:
        players = [x for x in arguments if type(x) is int]
        key = self.seed, t, _METHODS.index(method), self.redrawn and "reward" in method, *players
        for _ in range(1 + (method == self.twice)):
            self.bits.state = self.state
            self.bits.advance(hash(key) % 2**64)  # type: ignore[attr-defined]
            result = super().call(method, t, *arguments)
        return result


class _GlobalsWatch(Caller):
    def call(self, method: str, t: int, *arguments: Any) -> Any:
        before, result = global_generators.states(), super().call(method, t, *arguments)
        if name := _moved(before, global_generators.states()):
            raise fault(method, f"uses the global random state of {name} {when(t)}. {_ADVICE}")
        return result


class _ClockWatch:
    """A profiler that notes whether a clock was read, which alone is no fault."""

    was_read = False

    def __call__(self, frame: Any, event: str, function: Any) -> None:
        self.was_read |= event == "c_call" and getattr(function, "__name__", "") in _CLOCKS


def _moved(before: dict[str, object], after: dict[str, object]) -> str | None:
    return next((name for name in before if before[name] != after[name]), None)
