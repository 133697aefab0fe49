"""Turns a list of agents into machine code and a starting state, and plays batches of runs."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...bandits import Bandit
from ...bandits.table import Table
from ...compiled.description import Description
from ...compiled.digests import digest_of
from ...compiled.errors import CompileError, DifferenceError
from ...compiled.image import SHARED, Image
from ...compiled.machine import Machine, is_enabled, machine_for, release_all
from ...core.checks import Floats
from ...core.declarations import is_compiled, overridden
from ...core.joint_agent import JointAgent
from ...core.round import Round
from ...core.rounds import new_round
from ...core.rules import Rules
from ...core.seeding import Words, copy_keys
from ...core.team_agent import TeamAgent
from ...envs.spaces import reward_bounds
from ...games.model import GameModel
from ..job import Job
from ..result import Counts
from .loop import LoopRecorder, Restarter, play_runs
from .teams import (
    JointTeam,
    LockStep,
    LockStepOnTable,
    LoopTeam,
    Players,
    Team,
    TeamWithContexts,
    Unison,
)


def can_run(agents: Sequence[Any], rules: Rules) -> bool:
    """Return whether the compiled loop would play exactly as these objects do."""
    return (
        all(map(is_compiled, set(map(type, agents))))
        and not any({"act", "observe"} & getattr(agent, "__dict__", {}).keys() for agent in agents)
        and all(
            (agent.player, agent.rules.arms, agent.rules.setting, agent.is_unused())
            == (player, rules.arms, rules.setting, True)
            for player, agent in enumerate(agents)
            if isinstance(agent, JointAgent | TeamAgent)
        )
        and is_enabled()
    )


def new_game(instances: Sequence[Bandit], rules: Rules, environment_seeds: Words) -> Round:
    """Return the start of the runs with these seeds, which share one instance or have one each."""
    first, copies = instances[0], len(environment_seeds)
    if not first.compiles:
        raise CompileError(f"{first!r} is not under @mm.jit.")
    model = first.compiled_model(instances, rules, copies)
    game = new_round(model, rules, reward_bounds(first, first), copies)
    if game.draws_for_itself:
        game.seed(copy_keys(environment_seeds))
    return game


class CompiledTeam(NamedTuple):
    """A team that is ready to run.

    Attributes:
        run: Its machine's code, which calls this team's functions under `python`.
        shows: Whether its players are given observations.
        mutable: What its agents hold that could be changed in place, by id.
        shared: The words of its image that other runs' teams hold too, and that must not change.
    """

    machine: Machine
    run: Callable[..., Any]
    image: Image
    shows: bool
    mutable: dict[int, Any]
    shared: Sequence[slice] = ()


class TeamCompiler:
    """Compiles the teams of one simulation, and looks up each kind of team's machine once."""

    def __init__(self, job: Job) -> None:
        self._recorder = Description(job.recorder(0, 0))
        self._game: tuple[Bandit, Description] | None = None
        self._machines: list[tuple[Any, Machine | str]] = []
        self._runs: dict[Any, Callable[..., Any]] = {}
        self._digests: dict[tuple[Any, ...], str] = {}

    def of(
        self, agents: Sequence[Any], rules: Rules, bandit: Bandit, sealed: str = ""
    ) -> CompiledTeam:
        """Return these agents as the quickest kind of team that plays as they do.

        `sealed` names the numbers that they were given in sealed form.

        Raises:
            CompileError: They have to be interpreted. The message says why.
        """
        try:
            return self._team_of(agents, rules, bandit, sealed)
        except CompileError as error:
            raise type(error)(interpreted_since(agents, error)) from None

    def _team_of(
        self, agents: Sequence[Any], rules: Rules, bandit: Bandit, sealed: str
    ) -> CompiledTeam:
        if self._game is None or self._game[0].form != bandit.form:
            self._game = bandit, Description(new_game([bandit], rules, np.zeros(1, np.uint64)))
        described, game_described = [Description(agent) for agent in agents], self._game[1]
        mutable = {key: value for one in described for key, value in one.mutable.items()}
        keys = [one.key for one in described]
        groups: dict[int, dict[int, Any]] = {}
        for player, key in enumerate(keys):
            groups.setdefault(keys.index(key), {})[player] = agents[player]

        # A constructor may change a global that is compiled in.
        code = tuple({part: None for one in described for part in one.code})
        if self._digests.setdefault(code, digest := digest_of(*code)) != digest:
            raise CompileError(
                "building it changes a global or a class attribute that its methods use."
            )

        def machine_of(team: LoopTeam) -> tuple[Machine, Callable[..., Any]]:
            key = type(team), [keys[first] for first in groups], game_described.key, sealed
            machine = next((found for known, found in self._machines if known == key), None)
            if machine is None:
                machine = _compiled(team, game_described, self._recorder, (code, digest), sealed)
                self._machines.append((key, machine))
            if not isinstance(machine, Machine):
                raise CompileError(machine)
            if machine.difference:
                raise DifferenceError(machine.difference)
            if (machine, code) not in self._runs:
                parts = *code, *game_described.code, type(team), Players
                self._runs[machine, code] = machine.bound(parts)
            return machine, self._runs[machine, code]

        # Players of one plain kind have quicker paths, and one may stand for all if they are alike.
        cls, model = type(agents[0]), (game := game_described.examples[0]).model
        example = agents[0] if len(groups) == 1 and not rules.context_size else None
        is_table = _is_plain(model, Table)
        by_number = _is_plain(example, JointAgent) and (
            is_table or (type(model) is GameModel and model.numbered)
        )
        if by_number or _is_plain(example, TeamAgent):
            separate = len(mutable) == sum(len(one.mutable) for one in described)
            in_step = cls.lock_step and separate and not (by_number and cls.independent)
            if (in_step and model.one_view) or rules.players == 1:
                lock_step = LockStepOnTable if is_table and type(game) is Round else LockStep
                teams = ((lock_step if by_number else Unison)(agent, rules) for agent in agents)
                machine, run = machine_of(leader := next(teams))
                first = machine.image(0, leader)
                if all(first.same_start(machine.image(0, other)) for other in teams):
                    return CompiledTeam(machine, run, first, not by_number, mutable)
        general = TeamWithContexts if rules.context_size else Team
        team = JointTeam([*agents], rules) if by_number else general([*groups.values()], rules)
        machine, run = machine_of(team)
        return CompiledTeam(machine, run, machine.image(0, team), isinstance(team, Team), mutable)


class Batch:
    """Some runs of one machine, with their game and recorder loaded into memory."""

    def __init__(self, machine: Machine, game: Round, recorder: LoopRecorder) -> None:
        self._machine = machine
        self._game = machine.live(1, game)
        self._recorder = machine.live(2, recorder)

    @contextlib.contextmanager
    def team(self, compiled: CompiledTeam, runs: range, seeds: Words) -> Iterator[None]:
        """Load the team of some of the runs, whose team seeds these are."""
        image = compiled.image
        team, places = image.load(), [place for place, _, _ in image.streams]
        restarter = Restarter(runs.start, team.words, team.owners, places, image.stream_keys(seeds))
        loaded = team, self._game, self._recorder, self._machine.image(3, restarter, True).load()
        self._run = compiled.run
        self._addresses = [memory.address for memory in loaded]
        before = [team.words[span].tobytes() for span in compiled.shared]
        try:
            yield
            if before != [team.words[span].tobytes() for span in compiled.shared]:
                raise CompileError(SHARED)
        finally:
            if team.owners:
                release_all(team.words, restarter.owners)

    def play(
        self, noise: Floats, first_run: int, played: int, stop: NDArray[np.bool_], last_arms: Counts
    ) -> None:
        """Play with a row of `noise` for each run. Runs go in order; the last can be continued."""
        try:
            self._run(*self._addresses, noise, first_run, played, stop, last_arms)
        except Exception as error:
            error.add_note("This came from compiled code. compiled=False shows the traceback.")
            raise


def _is_plain(value: Any, base: type) -> bool:
    """Return whether a quick path, which goes past the methods of `base`, is right for `value`."""
    return (
        isinstance(value, base)
        and vars(value).keys().isdisjoint(_methods_of(base))
        and overridden(type(value), base) <= {"choose", "learn", "rescale"}
    )


@functools.cache
def _methods_of(cls: type) -> set[str]:
    return {name for name in dir(cls) if callable(getattr(cls, name))}


def _compiled(
    team: LoopTeam, game: Description, recorder: Description, digested: tuple[Any, str], sealed: str
) -> Machine | str:
    """Return the machine, or why there is none."""
    values = np.empty((0, 0)), 0, 0, np.empty(0, np.bool_), np.empty(0, np.int64)
    try:
        objects = [Description(team), game, recorder, _restarter()]
        return machine_for(play_runs, objects, values, True, digested, sealed)
    except CompileError as error:
        return str(error)


def interpreted_since(agents: Sequence[Any], reason: object) -> str:
    names = list(dict.fromkeys(type(agent).__name__ for agent in agents))
    return f"{' and '.join(names)} {'runs' if len(names) == 1 else 'run'} as Python, since {reason}"


@functools.cache
def _restarter() -> Description:
    words = np.empty((0, 0), np.uint64)
    return Description(Restarter(0, words.ravel(), [], [], words))
