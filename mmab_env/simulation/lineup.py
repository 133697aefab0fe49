"""Turns a list of agents into machine code and a starting state, and plays batches of runs."""

import collections
import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bandits import Bandit
from ..compiled.description import Description
from ..compiled.errors import CompileError
from ..compiled.image import Image
from ..compiled.machine import Machine, is_enabled, machine_for
from ..core.checks import Floats
from ..core.declarations import is_compiled, overridden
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
        self._game: tuple[Bandit, Description] | None = None
        self._machines: collections.deque[tuple[Any, Machine | CompileError]] = collections.deque(
            maxlen=16
        )

    def of(self, agents: Sequence[Any], rules: Rules, bandit: Bandit) -> Lineup:
        if self._game is None or self._game[0].form != bandit.form:
            self._game = bandit, Description(new_game([bandit], rules, 1))
        described, game_described = [Description(agent) for agent in agents], self._game[1]
        mutable = {key: value for one in described for key, value in one.mutable.items()}
        keys = [one.key for one in described]
        groups: dict[int, dict[int, Any]] = {}
        for player, key in enumerate(keys):
            groups.setdefault(keys.index(key), {})[player] = agents[player]

        def machine_of(team: Any) -> Machine:
            key = type(team), [keys[first] for first in groups], game_described.key
            machine = next((found for known, found in self._machines if known == key), None)
            if machine is None:
                machine = _compiled(team, game_described, agents)
                self._machines.append((key, machine))
            if isinstance(machine, CompileError):
                raise machine
            return machine

        cls = type(agents[0])
        team: Any
        if (
            len(groups) == 1
            and game_described.examples[0].model.numbered
            and _is_plain_joint_agent(cls)
        ):
            separate = len(mutable) == sum(len(one.mutable) for one in described)
            if (cls.lock_step and rules.common_reward and separate) or rules.players == 1:
                teams = [LockStep(agent, rules) for agent in agents]
                machine = machine_of(teams[0])
                first = machine.image(0, teams[0])
                if all(first.same_start(machine.image(0, other)) for other in teams[1:]):
                    return Lineup(machine, first, False, mutable)
            team = JointTeam(list(agents))
        else:
            team = Team(list(groups.values()), rules)
        machine = machine_of(team)
        return Lineup(machine, machine.image(0, team), isinstance(team, Team), mutable)


class Batch:
    """Some runs of one machine, with their game and recorder loaded into memory."""

    def __init__(self, machine: Machine, game: Round, recorder: Any) -> None:
        self._machine = machine
        self._game = machine.image(1, game, live=True).load()
        self._recorder = machine.image(2, recorder, live=True).load()

    @contextlib.contextmanager
    def team(self, image: Image, runs: range, seeds: Words) -> Iterator[None]:
        """Load the team of some of the runs, whose team seeds these are."""
        team, places = image.load(), [place for place, _, _ in image.streams]
        restarter = Restarter(runs.start, team.words, team.owners, places, image.stream_keys(seeds))
        loaded = team, self._game, self._recorder, self._machine.image(3, restarter, True).load()
        self._addresses = [memory.address for memory in loaded]
        try:
            yield
        finally:
            if team.owners:
                release_all(team.words, restarter.owners)

    def play(
        self, noise: Floats, first_run: int, played: int, stop: NDArray[np.bool_], last_arms: Counts
    ) -> None:
        """Play with a row of `noise` for each run. Runs go in order; the last can be continued."""
        try:
            self._machine.run(*self._addresses, noise, first_run, played, stop, last_arms)
        except Exception as error:
            error.add_note("This came from compiled code. compiled=False shows the traceback.")
            raise


def _is_plain_joint_agent(cls: Any) -> bool:
    """Return whether the quick path, which goes past these methods, is right for the class."""
    skipped = {"act", "observe", "own_part"}
    return issubclass(cls, JointAgent) and skipped.isdisjoint(overridden(cls, JointAgent))


def _compiled(team: Any, game: Description, agents: Sequence[Any]) -> Machine | CompileError:
    values = np.empty((0, 0)), 0, 0, np.empty(0, np.bool_), np.empty(0, np.int64)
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
    return [Description(recorder), Description(Restarter(0, words.ravel(), [], [], words))]
