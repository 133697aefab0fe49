"""Each way to play a game: the simulator, agent objects, and the forms of the environment."""

import itertools
from functools import partial

import gymnasium
import numpy as np

import mmab_env as mm

from . import games

_ENDLESS = 10**12


def _simulate(problem, learner, setting, recorder=None, **options):
    if recorder:
        options["record"] = games.named(recorder)
    play = partial(mm.simulate, problem.make(), games.team(learner), setting, workers=1, **options)
    play(horizon=1, runs=1)
    return play


def simulated_rounds(problem, learner, setting, runs=1, **options):
    play = _simulate(problem, learner, setting, **options)
    return lambda rounds: play(horizon=rounds, runs=runs)


def simulated_runs(problem, learner, setting, horizon, **options):
    play = _simulate(problem, learner, setting, **options)
    return lambda runs: play(horizon=horizon, runs=runs)


def simulate_calls(problem, learner, runs):
    play = _simulate(problem, learner, None)
    return lambda calls: [play(horizon=10, runs=runs) for _ in range(calls)]


def _first_rounds(rules):
    """Most learners of a table first play every arm, which says nothing of their later cost."""
    return 1 if rules.groups or rules.channels else rules.joint_arms + 1


def later_rounds(problem, learner, setting):
    """`play(0)` starts a run, and plays its first rounds."""
    play = simulated_rounds(problem, learner, setting)
    first = _first_rounds(problem.make().rules(setting, 1))
    return lambda rounds: play(first + rounds)


def replayed_rounds(problem, learner, setting):
    play = partial(mm.replay, problem.make(), games.team(learner), setting)
    play(horizon=1)
    return lambda rounds: play(horizon=rounds)


def _linear_policy(weights, observation):
    return (weights @ observation).argmax()


def policy_runs(problem, horizon):
    """Scores a linear policy of two arms with `from_policy`."""
    bandit = problem.make()
    env = mm.parallel_env(bandit)
    shape = 2, *env.observation_space("player_0").shape
    weights = np.random.default_rng(0).random(shape, np.float32)
    play = partial(mm.simulate, bandit, mm.from_policy(partial(_linear_policy, weights)), workers=1)
    play(horizon=1)
    return lambda runs: play(horizon=horizon, runs=runs)


def agent_objects(problem, learner, setting):
    """A loop of one's own, once the first rounds are over."""
    env = mm.parallel_env(problem.make(), setting, max_cycles=_ENDLESS)
    env.reset(seed=0)
    factory = games.named(learner)
    team = {name: factory(env.rules, player, 0) for player, name in enumerate(env.agents)}

    def play(rounds):
        for _ in range(rounds):
            observations, rewards, *_ = env.step({name: one.act() for name, one in team.items()})
            for name, agent in team.items():
                agent.observe(observations[name], rewards[name])

    play(_first_rounds(env.rules))
    return play


def _random_play(step, arms, copies=(), as_action=list):
    """Return a function that calls `step` with uniformly random joint actions."""
    shape = (16, *copies, len(arms)) if copies else (min(20_000, 10**5 // len(arms)), len(arms))
    drawn = np.random.default_rng(0).integers(arms, size=shape)
    actions = itertools.cycle(list(drawn) if copies else list(map(as_action, drawn.tolist())))

    def play(rounds):
        for action in itertools.islice(actions, rounds):
            step(action)

    play(1)
    return play


def parallel_steps(problem, setting=None, equal_arms=False, **options):
    env = mm.parallel_env(problem.make(), setting, max_cycles=_ENDLESS, **options)
    env = mm.equal_arms(env) if equal_arms else env
    env.reset(seed=0)
    names = env.possible_agents
    return _random_play(env.step, env.rules.arms, (), lambda x: dict(zip(names, x, strict=True)))


def aec_rounds(problem, setting=None):
    env = mm.env(problem.make(), setting, max_cycles=_ENDLESS)
    env.reset(seed=0)

    def play_round(arms):
        for arm, _ in zip(arms, env.agent_iter(), strict=False):
            env.last()
            env.step(arm)

    return _random_play(play_round, env.rules.arms)


def gymnasium_steps(problem, form):
    """Through `gymnasium.make`, with the wrappers that it adds, and arrays as trainers send."""
    env = gymnasium.make(f"mmab/{form}-v0", bandit=problem.make(), max_cycles=_ENDLESS)
    env.reset(seed=0)
    return _random_play(env.step, env.unwrapped.rules.arms, (), np.array)


def vector_steps(problem, setting, copies, max_cycles=_ENDLESS, **options):
    """A step that only starts a new episode is played too, but does not count."""
    env = mm.vector_env(problem.make(), setting, num_envs=copies, max_cycles=max_cycles, **options)
    env.reset(seed=0)
    play = _random_play(env.step, env.rules.arms, (copies,))
    return lambda rounds: play(rounds + rounds // max_cycles)


def episodes(problem, copies=None):
    """Builds an environment, starts an episode and plays a round."""
    make = partial(mm.vector_env, num_envs=copies) if copies else mm.parallel_env
    bandit = problem.make()

    def play(times):
        for seed in range(times):
            env = make(bandit)
            env.reset(seed=seed)
            zeros = np.zeros((copies or 1, env.rules.players), int)
            env.step(zeros if copies else dict.fromkeys(env.agents, 0))

    play(1)
    return play
