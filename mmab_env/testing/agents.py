"""`check_agent`: does a learner keep to the agent contract?"""

import copy
import io
import pickle
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..bandits import Bandit, Bernoulli
from ..compiled.errors import CompileError, DifferenceError, warn_of
from ..core.agent import AgentFactory, Player, show_start
from ..core.checks import whole_number
from ..core.observations import Observation
from ..core.setting import Setting, SettingLike
from ..entries import ProblemLike, as_problem
from ..envs.parallel import BanditEnv
from ..games.adapter import GameBandit
from ..seeding import run_seeds
from ..simulation.job import Job, checked_factories
from ..simulation.playing.comparison import compare_with_python
from ..simulation.playing.compiled_teams import TeamCompiler, can_run
from ..snapshots import global_generators
from .failure import ConformanceError
from .sharing import shared_contents

# The arm counts differ, which shows up an agent that reads another player's count.
_BANDIT = Bernoulli([[[0.5, 0.2], [0.3, 0.6], [0.4, 0.1]], [[0.1, 0.8], [0.4, 0.7], [0.6, 0.3]]])
_COMPARED_ROUNDS = 10_000
_ITERATOR_ADVICE = (
    ". Python cannot copy an iterator from itertools. Keep a list and a position in it instead, "
    "as in arms[self.rounds % len(arms)] for itertools.cycle(arms)."
)


class Move(NamedTuple):
    """One player's round."""

    arm: int
    observation: Observation
    reward: float


def check_agent(
    factory: AgentFactory | Sequence[AgentFactory],
    setting: SettingLike,
    *,
    bandit: ProblemLike = _BANDIT,
    horizon: int = 400,
    seed: int = 0,
) -> None:
    """Check that a team plays valid arms, shares no state, obeys its seed and pickles mid-run.

    A team under `@mm.jit` must also play the same arms compiled and interpreted, for at least
    10,000 rounds, or in a `Game` for `horizon`. If it cannot be compiled, there is the same
    `CompileWarning` as in `simulate`. The function returns nothing if every check passes.

    Args:
        factory: An agent class, a function `(rules, player, seed) -> agent`, or a list with one
            of those for each player.
        setting: The `Setting` to play in, or its name.
        bandit: The bandit or the `Game` to play. The default is a table of 2×3×2 Bernoulli arms, so
            give a graph, channels or a game with contexts to a learner that needs them.
        horizon: The rounds in each game. Raise it if the learner has phases that start later.
        seed: The seed of the rewards and of the team.

    Raises:
        ConformanceError: Something leaked or broke. The message says what.
    """
    bandit, horizon = as_problem(bandit), whole_number("horizon", horizon, 2)
    (own_seed, other_seed), (team_seed, _) = np.array(run_seeds(seed, range(2))).tolist()

    def new_game(environment_seed: int = own_seed) -> _Game:
        env = BanditEnv(bandit, Setting.of(setting), horizon)
        first, _ = env.reset(environment_seed)
        factories = checked_factories(factory, env.rules.players)
        return _Game(env, [*first.values()], factories, team_seed)

    record = _watched_game(new_game)
    again = new_game()
    again.play(horizon)
    for player, moves in enumerate(record.moves):
        _require_same(
            player,
            moves,
            [move.arm for move in again.moves[player]],
            "is not deterministic: in a second game with the same seeds",
            "Draw from shared_rng or private_rng, and keep no state in globals or closures.",
        )
    for player in range(len(record.team)):
        _check_isolation(record, player, new_game(other_seed))
    _check_copies(record, new_game())
    env = record.env
    # A game may be defined for no more rounds than were asked for.
    rounds = horizon if isinstance(env.bandit, GameBandit) else max(horizon, _COMPARED_ROUNDS)
    _check_compiled(factory, env.bandit, env.setting, rounds, seed)


def _check_compiled(factory: Any, bandit: Bandit, setting: str, horizon: int, seed: int) -> None:
    job = Job.of(bandit, factory, setting, np.array([horizon]), seed, first_run=0)
    rules, team_seed = job.rules, run_seeds(seed, range(1))[1].item()
    if bandit.compiles and can_run(job.team(rules, team_seed), rules):
        try:
            compare_with_python(job, TeamCompiler(job), bandit, rules, team_seed, horizon)
        except DifferenceError as error:
            raise ConformanceError(str(error)) from None
        except CompileError as error:
            warn_of(error)


class _Game:
    def __init__(
        self, env: BanditEnv, first: list[Observation], factories: Sequence[AgentFactory], seed: int
    ) -> None:
        self.env, self._first, self._factories, self._seed = env, first, factories, seed
        self.team = [self.new_agent(player) for player in range(len(factories))]
        self.moves: list[list[Move]] = [[] for _ in self.team]

    def new_agent(self, player: int) -> Player:
        agent = self._factories[player](self.env.rules, player, self._seed)
        if not (hasattr(agent, "act") and hasattr(agent, "observe")):
            raise ConformanceError(f"player_{player}'s agent needs act() and observe(): {agent!r}")
        show_start(agent, self._first[player].copy(), self.env.rules)
        return agent

    def play(self, rounds: int) -> None:
        names = self.env.possible_agents
        for _ in range(rounds):
            arms = {
                name: self._arm(name, agent) for name, agent in zip(names, self.team, strict=True)
            }
            observations, rewards, *_ = self.env.step(arms)
            for name, agent, moves in zip(names, self.team, self.moves, strict=True):
                moves.append(Move(arms[name], observations[name].copy(), rewards[name]))
                agent.observe(observations[name], rewards[name])

    def _arm(self, name: str, agent: Player) -> int:
        action = agent.act()
        try:
            return self.env.check_action(name, action)
        except ValueError as error:
            raise ConformanceError(
                f"invalid action in round {self.env.round + 1}: {error}"
            ) from None


def _watched_game(new_game: Callable[[], _Game]) -> _Game:
    """Play a game, and refuse any change to what lies outside a single player."""
    # Unusual states, which an agent that seeds the generators itself cannot happen to restore.
    with global_generators.seeded(secrets.randbits(32)):
        generators = global_generators.states()
        game = new_game()
        if len({id(agent) for agent in game.team}) < len(game.team):
            raise ConformanceError("players share state: the factory gave them one object")
        # The first round may fill caches, such as those of compiled functions.
        game.play(1)
        shared = shared_contents(game.team)
        game.play(game.env.max_cycles - 1)
        if changed := _changed(generators, global_generators.states()):
            raise ConformanceError(
                f"the agent uses the global random state of {changed[0]}, which all players share "
                "and no seed of the simulation controls. Draw from shared_rng or private_rng."
            )
        if changed := _changed(shared, shared_contents(game.team)):
            raise ConformanceError(f"players share state: {changed[0]}, changed during the game")
        return game


def _changed(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    names = (name for name in before if name in after and before[name] != after[name])
    return sorted(names, key=len)


def _check_isolation(record: _Game, player: int, other_game: _Game) -> None:
    """A player must repeat its game from its own history, while its team plays another one."""
    agent, arms = record.new_agent(player), []
    for move in record.moves[player]:
        other_game.play(1)
        arms += _replay(agent, [move])
        if arms[-1] != move.arm:
            break
    _require_same(
        player,
        record.moves[player],
        arms,
        "shares state with other agents: given the same history away from its team",
        "Look for a global, a closure or a default argument that agents write to.",
    )


def _check_copies(record: _Game, game: _Game) -> None:
    half = game.env.max_cycles // 2
    game.play(half)
    for player, agent in enumerate(game.team):
        moves = record.moves[player]
        for way, duplicate in (("pickling", _through_pickle), ("deep copying", copy.deepcopy)):
            try:
                twin = duplicate(agent)
            except Exception as error:
                raise ConformanceError(
                    f"{way} player_{player}'s agent after round {half} failed: {error!r}"
                    + _ITERATOR_ADVICE * ("itertools." in str(error))
                ) from error
            _require_same(
                player,
                moves,
                [move.arm for move in moves[:half]] + _replay(twin, moves[half:]),
                f"does not survive {way}: copied after round {half}",
                "A copy must hold all of the agent's state, generators included, and share none.",
            )


def _through_pickle(agent: Player) -> Any:
    """Use the standard pickle, but let classes through that are defined inside a function."""
    classes: list[type] = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if isinstance(value, type) and "<locals>" in value.__qualname__:
                classes.append(value)
                return len(classes) - 1
            return None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> type:
            return classes[number]

    Pickler(stream := io.BytesIO()).dump(agent)
    return Unpickler(io.BytesIO(stream.getvalue())).load()


def _replay(agent: Player, moves: list[Move]) -> list[int]:
    """Return the agent's arms on a recorded history, up to the first that departs from it."""
    arms = []
    for move in moves:
        arms.append(agent.act())
        if arms[-1] != move.arm:
            break
        agent.observe(move.observation.copy(), move.reward)
    return arms


def _require_same(player: int, moves: list[Move], arms: list[int], fault: str, advice: str) -> None:
    for t, (move, arm) in enumerate(zip(moves, arms, strict=False), 1):
        if arm != move.arm:
            raise ConformanceError(
                f"player_{player} {fault}, it played arm {arm} instead of {move.arm} in round {t}. "
                f"{advice}"
            )
