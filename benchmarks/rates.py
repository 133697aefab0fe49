"""The rates of the simulator and the environments, each with its name and its target."""

from functools import partial

from baselines import per_second
from workloads import agent_objects, environment_steps, simulation, vector_steps

import mmab_agents as agents
import mmab_env as mm

FAMILIES = {"Bernoulli": mm.problems.random_bernoulli, "Gaussian": mm.problems.random_gaussian}
HIDDEN = "action_asymmetry"

# The learner, its arms, setting, horizon and runs, and the target as a multiple of LOOP.
SIMULATIONS = [
    (agents.MUCB, (2, 2, 2), HIDDEN, 10**5, 100, 2),
    (agents.MUCB, (10, 10, 10), HIDDEN, 10**6, 3, 0.2),
    (agents.MUCB, (10,) * 5, HIDDEN, 10**6, 2, 0.1),
    (agents.KLUCB, (2, 2, 2), HIDDEN, 10**5, 30, 0.15),
    (agents.TVKLUCB, (2, 2, 2), HIDDEN, 10**5, 30, 0.15),
    (agents.KLUCB, (10, 10, 10), HIDDEN, 10**6, 2, 0.02),
    (agents.IMED, (10, 10, 10), HIDDEN, 10**6, 2, 0.02),
    (agents.Thompson, (2, 2, 2), HIDDEN, 10**5, 30, 0.1),
    (agents.MDSEE, (2, 2, 2), "full_asymmetry", 10**5, 100, 2),
]


def simulation_rates():
    for learner, arms, setting, horizon, runs, target in SIMULATIONS:
        for family, problem in FAMILIES.items():
            if learner is not agents.TVKLUCB or family == "Bernoulli":
                work = partial(simulation(problem(arms), learner, setting, runs), horizon)
                name = f"simulate {learner.__name__}, {'x'.join(map(str, arms))}, {family}"
                yield name, per_second(work, horizon * runs), target


def short_run_rates():
    """Yield the work and its runs per second. These have no target."""
    for name, problem, runs in [
        ("one bandit", mm.parallel_env().bandit, 100_000),
        ("fresh Bernoulli", mm.problems.random_bernoulli(), 3000),
        ("fresh Gaussian", mm.problems.random_gaussian(), 500),
    ]:
        for horizon in (1, 100):
            work = partial(mm.simulate, problem, agents.MUCB, horizon=horizon, checkpoints=1)
            rate = per_second(partial(work, runs=runs, workers=1), runs)
            yield f"a run of {horizon} rounds, {name}", rate


def environment_rates():
    bandit = mm.parallel_env().bandit
    for setting in mm.SETTINGS:
        for name, play, rounds, count, target in [
            ("env.step", environment_steps(bandit, setting), 10**5, 1, 0.5),
            ("three MUCB objects", agent_objects(bandit, agents.MUCB, setting), 30_000, 1, 0.1),
            ("vector_env, 1,024 copies", vector_steps(bandit, setting, 1024), 2000, 1024, 20),
        ]:
            yield f"{name}, {setting}", per_second(partial(play, rounds), rounds * count), target
    for family, problem in FAMILIES.items():
        play = vector_steps(problem(), HIDDEN, 1024, max_cycles=1000)
        rate = per_second(partial(play, 2002), 2000 * 1024)
        yield f"vector_env, fresh {family} every 1,000 rounds", rate, 20
