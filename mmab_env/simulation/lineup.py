"""Turns a list of agents into machine code and a starting state, and plays batches of runs."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..compiled.description import Description
from ..compiled.errors import CompileError
from ..compiled.image import Image
from ..compiled.machine import Machine, is_enabled, machine_for
from ..core.checks import Floats
from ..core.declarations import is_compiled
from ..core.joint_agent import JointAgent
from ..core.round import Exposure, Round
from ..core.rules import Rules
from ..core.seeding import Words
from ..envs.spaces import reward_bounds
from .loop import Restarter, play_runs, release_all
from .recorders import RegretAndPulls
from .result import Counts
from .teams import JointTeam, LockStep, Team


def can_run(agents: Sequence[Any], rules: Rules) -> bool:
    """Return whether the compiled loop would play exactly as these objects do."""
    return (
        all(map(is_compiled, set(map(type, agents))))
        and not any({"act", "observe"} & getattr(agent, "__dict__", {}).keys() for agent in agents)
        and all(
            (agent.player, agent.rules.arms, agent.rules.setting, agent.is_unused())
            == (player, rules.arms, rules.setting, True)
            for player, agent in enumerate(agents)
            if isinstance(agent, JointAgent)
        )
        and is_enabled()
    )


def new_game(instances: Sequence[Bandit], rules: Rules, copies: int) -> Round:
    model = instances[0].model(instances, rules, copies)
    return Round(model, Exposure(rules, model.paid, reward_bounds(instances[0], instances[0])))


class Lineup(NamedTuple):
    """A team that is ready to run.

    Attributes:
        shows: Whether its players are given observations.
        mutable: What its agents hold that could be changed in place, by id.
    """

    machine: Machine
    image: Image
    shows: bool
    mutable: dict[int, Any]


class Lineups:
    """Lines up the teams of one simulation, and looks up each kind of team's machine once."""

    def __init__(self) -> None:
        self._machines: dict[Any, Machine | CompileError] = {}

    def of(self, agents: Sequence[Any], rules: Rules, game: Round) -> Lineup:
        described, game_described = [Description(agent) for agent in agents], Description(game)
        mutable = {key: value for one in described for key, value in one.mutable.items()}
        groups: dict[Any, dict[int, Any]] = {}
        for player, one in enumerate(described):
            groups.setdefault(one.key, {})[player] = agents[player]

        def machine_of(team: Any) -> Machine:
            key = type(team), *groups, game_described.key
            if key not in self._machines:
                self._machines[key] = _compiled(team, game_described, agents)
            if isinstance(machine := self._machines[key], CompileError):
                raise machine
            return machine

        cls = type(agents[0])
        team: Any
        if len(groups) == 1 and game.model.numbered and _is_plain_joint_agent(cls):
            separate = len(mutable) == sum(len(one.mutable) for one in described)
            if (cls.lock_step and rules.common_reward and separate) or rules.players == 1:
                teams = [LockStep(agent, rules) for agent in agents]
                machine = machine_of(teams[0])
                first, *others = (machine.image(0, one) for one in teams)
                if all(first.same_start(other) for other in others):
                    return Lineup(machine, first, False, mutable)
            team = JointTeam(list(agents))
        else:
            team = Team(list(groups.values()), rules)
        machine = machine_of(team)
        return Lineup(machine, machine.image(0, team), isinstance(team, Team), mutable)


class Batch:
    """Some runs of one lineup, loaded into memory. `seeds` are the team's in each."""

    def __init__(self, lineup: Lineup, game: Round, recorder: Any, seeds: Words) -> None:
        machine, image, *_ = lineup
        self._run, team = machine.run, image.load()
        places = [place for place, _, _ in image.streams]
        self._restarter = Restarter(team.words, team.owners, places, image.stream_keys(seeds))
        parts = enumerate((game, recorder, self._restarter), start=1)
        self._loaded = [team, *(machine.image(at, part, live=True).load() for at, part in parts)]
        self._addresses = [memory.address for memory in self._loaded]

    def play(self, noise: Floats, played: int, stop: NDArray[np.bool_], last_arms: Counts) -> None:
        """Play on with a row of `noise` for each run. Only a lone run can be continued."""
        self._run(*self._addresses, noise, played, stop, last_arms)

    def close(self) -> None:
        if len(self._restarter.owners):
            release_all(self._restarter.words, self._restarter.owners)


def _is_plain_joint_agent(cls: Any) -> bool:
    return (cls.act, cls.observe) == (JointAgent.act, JointAgent.observe)


def _compiled(team: Any, game: Description, agents: Sequence[Any]) -> Machine | CompileError:
    values = np.empty((0, 0)), 0, np.empty(0, np.bool_), np.empty(0, np.int64)
    try:
        return machine_for(play_runs, [Description(team), game, *_fixtures()], values, True)
    except CompileError as error:
        names = " and ".join(dict.fromkeys(type(agent).__name__ for agent in agents))
        return CompileError(
            f"{names} cannot be compiled: {error}\n"
            "Change that, or run it interpreted: without @mm.jit, or with compiled=False."
        )


@functools.cache
def _fixtures() -> list[Description]:
    words = np.empty((0, 0), np.uint64)
    recorder = RegretAndPulls(1, np.ones(1, np.int64), (1,))
    return [Description(recorder), Description(Restarter(words.ravel(), [], [], words))]
