"""Plays a team both compiled and interpreted, and refuses any difference but rounding."""

import copy
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...bandits import Bandit
from ...bandits.noise import block_rounds
from ...compiled.errors import DifferenceError
from ...core.agent import show_start
from ...core.rules import Rules
from ...core.seeding import noise_generator
from ...envs.parallel import BanditEnv
from ..job import Job
from .compiled_teams import Batch, CompiledTeam, TeamCompiler, interpreted_since, new_game

_NUDGED_COPIES = 24
# Of a larger team, about this many players are interpreted, and the others are replayed.
_WATCHED = 8
_ROUNDING = 64 * np.finfo(np.float64).eps


def compare_with_python(
    job: Job,
    compiler: TeamCompiler,
    bandit: Bandit,
    rules: Rules,
    seed: int,
    rounds: int,
    seconds: float = math.inf,
) -> None:
    """Compare up to `rounds` rounds of a team with this `seed`, or as many as `seconds` allow.

    An error of the interpreted team comes first, since it has the traceback.
    """
    rounds = min(rounds, rules.horizon)
    agents = job.team(rules, seed)
    compiled: list[list[int]] = []
    try:
        compiled_team = compiler.of(agents, rules, bandit)
        compiled.extend(_compiled(job, bandit, rules, compiled_team, rounds, seconds))
        failure = None
    except Exception as error:
        failure = error

    env = BanditEnv(bandit, rules.setting, rules.horizon)
    history: list[tuple[Any, Any]] = []
    first, _ = env.reset(job.first_seed)
    names, deadline = env.possible_agents, time.monotonic() + seconds
    watched = dict(enumerate(agents))
    if failure is None and len(agents) > 4 * _WATCHED:
        of_each_class = {type(agent): player for player, agent in watched.items()}.values()
        spread = range(0, len(agents), len(agents) // _WATCHED)
        watched, rounds = {x: agents[x] for x in (*spread, *of_each_class)}, len(compiled)
    for player, agent in watched.items():
        show_start(agent, first[names[player]].copy(), rules)
    while env.round < rounds and time.monotonic() < deadline:
        actions = [
            watched[player].act() if player in watched else compiled[env.round][player]
            for player in range(len(agents))
        ]
        observations, rewards, *_ = env.step(dict(zip(names, actions, strict=True)))
        if env.round <= len(compiled) and actions != (other := compiled[env.round - 1]):
            for player in np.flatnonzero(np.not_equal(actions, other)).tolist():
                own = [(seen[names[player]], paid[names[player]]) for seen, paid in history]
                show_start(spare := job.team(rules, seed)[player], first[names[player]], rules)
                if not _rounding_explains(spare, own, other[player]):
                    compiled_team.machine.difference = found = (
                        f"it plays otherwise when compiled: in round {env.round}, player_{player} "
                        f"plays arm {actions[player]} interpreted and arm {other[player]} compiled."
                    )
                    raise DifferenceError(interpreted_since(agents, found))
            break
        history.append(({name: seen.copy() for name, seen in observations.items()}, rewards))
        for player, agent in watched.items():
            agent.observe(observations[names[player]], rewards[names[player]])
    if failure is not None:
        raise failure from None


def _compiled(
    job: Job, bandit: Bandit, rules: Rules, compiled_team: CompiledTeam, rounds: int, seconds: float
) -> Iterator[list[int]]:
    """Yield each round's actions, and leave the agents' generators as they were."""
    game = new_game([bandit], rules, np.array([job.first_seed], np.uint64))
    states = [rng.bit_generator.state for _, rng in compiled_team.image.generators]
    draws, noise_rng = game.model.draws, noise_generator(job.first_seed)
    block = block_rounds(draws)
    recorder = job.recorder(1, rounds)
    batch = Batch(compiled_team.machine, game, recorder)
    stop, actions = np.zeros(1, np.bool_), np.zeros(rules.players, np.int64)
    try:
        with batch.team(compiled_team, range(1), np.zeros(1, np.uint64)):
            deadline = time.monotonic() + seconds
            for played in range(rounds):
                if played % block == 0:
                    noise = np.empty((min(block, rules.horizon - played), 1, draws))
                    bandit.fill_noise(noise_rng, noise.reshape(-1))
                batch.play(noise[played % block], 0, played, stop, actions)
                yield actions.tolist()
                if time.monotonic() > deadline:
                    return
    finally:
        for (_, rng), state in zip(compiled_team.image.generators, states, strict=True):
            rng.bit_generator.state = state


def _rounding_explains(agent: Any, history: list[tuple[Any, float]], arm: int) -> bool:
    """Return whether the agent plays `arm` next once the last bits of its numbers are changed."""
    rng = np.random.default_rng(0)
    for observation, reward in history[:-1]:
        agent.act()
        agent.observe(observation, reward)
    if history:
        agent.act()
    for _ in range(_NUDGED_COPIES):
        nudged = _nudged(copy.deepcopy(agent), rng, {id(agent)})
        # The choice may be made in either method.
        for observation, reward in history[-1:]:
            nudged.observe(observation.copy(), reward)
        if _nudged(nudged, rng, set()).act() == arm:
            return True
    return False


def _nudged(value: Any, rng: np.random.Generator, seen: set[int]) -> Any:
    """Whole numbers are left alone, since no rounding has touched them."""
    if isinstance(value, float):
        return value if value % 1 == 0 else value * (1 + rng.uniform(-_ROUNDING, _ROUNDING))
    if id(value) in seen or isinstance(value, Rules | type):
        return value
    seen.add(id(value))
    if isinstance(value, np.ndarray) and value.dtype == np.float64 and value.flags.writeable:
        factors = 1 + rng.uniform(-_ROUNDING, _ROUNDING, value.shape)
        value *= np.where(value == np.round(value), 1, factors)
    elif isinstance(value, list):
        value[:] = [_nudged(item, rng, seen) for item in value]
    elif isinstance(
        held := value if isinstance(value, dict) else getattr(value, "__dict__", 0), dict
    ):
        held.update({name: _nudged(item, rng, seen) for name, item in held.items()})
    return value
