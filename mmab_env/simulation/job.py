"""A simulation's checked arguments, and the instance and team of each run."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..bandits import Bandit, Problem
from ..bandits.source import RandomProblem, draw_instance, keyed_instances, seeded_instance
from ..core.agent import AgentFactory, Player
from ..core.checks import fits_in_memory, whole_number
from ..core.joint_agent import JointAgent
from ..core.rules import MAX_HORIZON, Rules
from ..core.seeding import INSTANCE, Words, keyed_generator, stream_keys
from ..core.setting import SettingLike
from ..core.team_agent import TeamAgent
from ..entries import ProblemLike, as_problem
from ..seeding import run_seeds, seeded_run
from ..snapshots import global_generators
from .metrics.log import RegretAndPulls, WithLog
from .metrics.requests import Request
from .result import Counts, run_bytes


@dataclass(frozen=True)
class Job:
    """`first_bandit` and `rules` are those of the first run, whose seed is `first_seed`.

    Attributes:
        drew_globally: Whether drawing `first_bandit` moved a global random generator.
        record: What is kept beside regret and pulls.
        ranks: Whether the ranks of the arms are kept too.
        last_round: A run may stop once it has played this round.
    """

    problem: Problem
    factories: tuple[AgentFactory, ...]
    rules: Rules
    rounds: Counts
    seed: int
    first_seed: int
    first_bandit: Bandit
    drew_globally: bool = False
    record: tuple[Request, ...] = ()
    ranks: bool = False
    last_round: int = MAX_HORIZON

    @classmethod
    def of(
        cls,
        problem: ProblemLike,
        agent: Any,
        setting: SettingLike | None,
        rounds: Counts,
        seed: int,
        first_run: int,
    ) -> Job:
        """Return the job whose first run has the number `first_run`."""
        problem = as_problem(problem)
        first_seed, bandit, drew_globally = _first_instance(problem, seed, first_run)
        rules = bandit.rules(setting, int(rounds[-1]))
        factories = checked_factories(agent, rules.players)
        return cls(problem, factories, rules, rounds, seed, first_seed, bandit, drew_globally)

    def starting_at(self, run: int) -> Job:
        """Return the job with another first run, drawn with the global generators as they are."""
        first_seed = run_seeds(self.seed, range(run, run + 1))[0].item()
        return self._with_first(
            first_seed, seeded_instance(self.problem, first_seed, self.first_bandit)
        )

    def watched_from(self, run: int) -> Job:
        """Return the same, but as `of` would have made it."""
        return self._with_first(*_first_instance(self.problem, self.seed, run, self.first_bandit))

    def _with_first(self, seed: int, bandit: Bandit, drew_globally: bool = False) -> Job:
        rules = bandit.rules(self.rules.setting, self.rules.horizon)
        return replace(
            self, rules=rules, first_seed=seed, first_bandit=bandit, drew_globally=drew_globally
        )

    def first_team(self, run: int) -> list[Player]:
        """Build the agents of the first run, which has this number."""
        return self.team(self.rules, run_seeds(self.seed, range(run, run + 1))[1].item())

    def instances(self, environment_seeds: Words) -> Iterator[Bandit]:
        """Yield the instances of the runs with these seeds, and draw each only when it is due."""
        keys = stream_keys(environment_seeds, INSTANCE)
        for seed, key in zip(environment_seeds.tolist(), keys.tolist(), strict=True):
            if seed == self.first_seed or not callable(self.problem):
                yield self.first_bandit
            else:
                yield draw_instance(self.problem, keyed_generator(key), self.first_bandit)

    def stack(self, environment_seeds: Words) -> Sequence[Bandit]:
        """Return the same all at once. A fixed bandit is listed only once."""
        if not callable(self.problem):
            return [self.first_bandit]
        keys = stream_keys(environment_seeds, INSTANCE)
        return keyed_instances(self.problem, keys, self.first_bandit)

    def recorder(self, runs: int, room: int) -> RegretAndPulls:
        """Return what the loop writes to, with `room` for so many rounds if it needs a log."""
        if not self.record:
            return RegretAndPulls(runs, self.rounds, self.first_bandit)
        detail = max(request.detail for request in self.record)
        return WithLog(runs, self.rounds, self.first_bandit, self.rules, room, detail)

    @property
    def run_bytes(self) -> int:
        """The size of one run's result."""
        curves = 1 + sum(request.numbers(self.rules) for request in self.record)
        pulls = math.prod(self.first_bandit.pulls_shape)
        return run_bytes(curves, len(self.rounds), self.rules.players, pulls, ranks=self.ranks)

    @property
    def distinct_factories(self) -> list[AgentFactory]:
        return list({id(factory): factory for factory in self.factories}.values())

    def team(self, rules: Rules, seed: int) -> list[Player]:
        """Build each player's agent."""
        team = [factory(rules, player, seed) for player, factory in enumerate(self.factories)]
        for player, agent in enumerate(team):
            if not (hasattr(agent, "act") and hasattr(agent, "observe")):
                raise TypeError(f"player_{player}'s agent needs act() and observe(): {agent!r}")
            if not hasattr(agent, "rules") and isinstance(agent, JointAgent | TeamAgent):
                raise TypeError(
                    f"{type(agent).__name__}.__init__ must call "
                    "super().__init__(rules, player, seed)"
                )
        if len({id(agent) for agent in team}) < len(team):
            raise ValueError("agent gave several players one object; each needs its own")
        return team


def _first_instance(
    problem: Problem, seed: int, run: int, like: Bandit | None = None
) -> tuple[int, Bandit, bool]:
    """Return a run's environment seed, its instance, and whether a global generator was used."""
    first_seed = run_seeds(seed, range(run, run + 1))[0].item()
    if isinstance(problem, Bandit | RandomProblem):
        return first_seed, seeded_instance(problem, first_seed, like), False
    with seeded_run(seed, run):
        before = global_generators.states()
        bandit = seeded_instance(problem, first_seed, like)
        return first_seed, bandit, global_generators.states() != before


def checked_factories(agent: Any, players: int) -> tuple[AgentFactory, ...]:
    factories = tuple(agent) if isinstance(agent, Sequence) else (agent,) * players
    if not all(map(callable, factories)):
        raise TypeError(
            "agent must be an agent class, a factory (rules, player, seed) -> agent, "
            f"or a list with one of those per player, not {agent!r}"
        )
    if len(factories) != players:
        raise ValueError(f"agent lists {len(factories)} learners for {players} players")
    return factories


def checkpoint_rounds(checkpoints: int | Iterable[int], horizon: int) -> Counts:
    """Return increasing rounds that end at the horizon. A number asks for log spacing."""
    if isinstance(checkpoints, Iterable):
        rounds = [whole_number("each of checkpoints", t, 1, horizon) for t in checkpoints]
        return np.unique(np.array([*rounds, horizon], np.int64))
    count = min(whole_number("checkpoints", checkpoints), horizon)
    fits_in_memory(f"{count:,} checkpoints", 48 * count, "Ask for fewer.")
    # Early points would round to the same round, so they take consecutive rounds instead.
    spaced = np.rint(np.geomspace(horizon, 1, count)[::-1]).astype(np.int64)
    return np.maximum(spaced, np.arange(1, count + 1))
