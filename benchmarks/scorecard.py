"""The project's speed targets. Most are ratios to LOOP or EMPTY, so they hold on any machine."""

import itertools
from functools import partial

import mmab_env as mm

from .cases import (
    EMPTY,
    FULL,
    HIDDEN,
    LOOP,
    SCORED,
    SEEN,
    case,
    clocked,
    later_rounds,
    peak_memory,
    rounds,
)
from .tables import Figure, Table, Target, microseconds, per_second, speed_against
from .timing import own_reading
from .work import interfaces, peers, processes
from .work.games import DEFAULT, GAME, chain, channels, fresh, nine_channels, table

SMALL, MEDIUM, LARGE = (2, 2, 2), (10, 10, 10), (10,) * 5
BUILT_IN_METRICS = ("optimal", "reward", "switches", "own_best")
PARTS = [
    ("symmetric", "delay=10"),
    ("symmetric", "misread=0.1"),
    (FULL, "sees=[[1, 1, 0], [0, 1, 1], [1, 0, 1]], rewards=[0, 0, 1]"),
]
scored = partial(case, passes=SCORED)


def _both(arms):
    return fresh(arms), fresh(arms, "Gaussian")


# The learner, its problems, setting, horizon and runs, and the target as a multiple of LOOP.
TABLES = [
    ("MUCB", _both(SMALL), HIDDEN, 10**5, 100, 2),
    ("MUCB", _both(MEDIUM), HIDDEN, 10**6, 3, 0.2),
    ("MUCB", _both(LARGE), HIDDEN, 10**6, 2, 0.1),
    ("KLUCB", _both(SMALL), HIDDEN, 10**5, 30, 0.15),
    ("KLUCB", _both(MEDIUM), HIDDEN, 10**6, 2, 0.02),
    ("IMED", _both(MEDIUM), HIDDEN, 10**6, 2, 0.02),
    ("Thompson", _both(SMALL), HIDDEN, 10**5, 30, 0.1),
    ("MDSEE", _both(SMALL), FULL, 10**5, 100, 2),
    ("TacitTrials", _both(SMALL), FULL, 10**5, 30, 0.1),
]
OTHERS = [
    ("TacitTrials", [fresh(SMALL, "Markov")], FULL, 10**5, 30, 0.1),
    ("TacitTrials", [fresh(MEDIUM)], FULL, 10**6, 3, 0.02),
    ("TVKLUCB", [fresh(SMALL)], HIDDEN, 10**5, 30, 0.15),
    # Short enough that learners which end up on one arm still spend much of a run learning.
    ("IndependentQ", [table(SMALL)], HIDDEN, 10**4, 100, 0.1),
    ("FMQ", [table(SMALL)], HIDDEN, 10**4, 100, 0.1),
    ("HystereticQ", [table(SMALL)], HIDDEN, 10**4, 100, 0.1),
    ("LenientQ", [table(SMALL)], HIDDEN, 10**4, 100, 0.1),
    ("MRUCB", [table(SMALL, "Pareto")], HIDDEN, 10**4, 100, 0.1),
    ("MRUCBIntervals", [table(SMALL, "Pareto")], SEEN, 10**4, 100, 0.1),
    ("MHTDSEE", [table(SMALL, "Pareto")], FULL, 10**4, 100, 0.1),
    *(("recommended", [table(SMALL, "Pareto")], x, 10**4, 100, 0.1) for x in (HIDDEN, SEEN, FULL)),
    ("MATS", [chain(11)], HIDDEN, 10**4, 30, 0.015),
    ("MATS", [chain(100)], HIDDEN, 10**4, 3, 0.0015),
    ("MAUCE", [chain(11)], HIDDEN, 10**4, 10, 0.001),
    ("MCTopM", [nine_channels(3)], FULL, 10**4, 30, 0.05),
    ("MCTopM", [nine_channels(6)], FULL, 10**4, 30, 0.025),
    *(
        ("recommended", [problem], setting, 10**4, 30, 0.025)
        for players in (3, 6)
        for problem, setting in [
            (nine_channels(players), FULL),
            (nine_channels(players, "reward"), FULL),
            (channels(players, 9, "collision", shared=False), FULL),
            (nine_channels(players, "reward"), HIDDEN),
            (nine_channels(players, "collision"), HIDDEN),
        ]
    ),
    # Each player is a separate object here, and the indices of `own_learners` are checked.
    ("NaiveMUCB", [fresh(SMALL)], HIDDEN, 10**5, 10, 0.15),
    ("LiteralMUCB", [fresh(SMALL)], HIDDEN, 10**5, 10, 0.3),
    ("LoopedMUCB", [fresh(SMALL)], HIDDEN, 10**5, 10, 0.3),
    ("MUCB + KLUCB + IMED", [fresh(SMALL)], HIDDEN, 10**5, 10, 0.1),
    ("MUCB + Thompson + MDSEE", [fresh(SMALL)], HIDDEN, 10**5, 10, 0.1),
    ("MUCB", [GAME], HIDDEN, 10**5, 30, 0.5),
]


def _against(baseline, label, work, target):
    ratio = speed_against(work, baseline)
    return [label, per_second(work), ratio, Target(ratio, target)]


def _within(label, figure, bound):
    return [label, figure, Target(figure, bound, at_most=True)]


def vector_steps(problem, setting, copies, steps, **options):
    how = {"amount": steps, "together": copies, "compiles": "vector_env"}
    return scored(interfaces.vector_steps, problem, setting, copies, **how, **options)


def short_runs(problem, learner, runs, passes=SCORED, checkpoints=1):
    """A whole run of 100 rounds."""
    how = {"amount": runs, "passes": passes, "compiles": learner, "checkpoints": checkpoints}
    return case(interfaces.simulated_runs, problem, learner, None, 100, **how)


def _simulations():
    for learner, problems, setting, horizon, runs, target in TABLES + OTHERS:
        for problem in problems:
            work = rounds(problem, learner, setting, horizon, runs)
            yield _against(LOOP, f"{learner}, {problem.name}, {setting}", work, target)
    work = vector_steps(chain(100, "team"), HIDDEN, 256, 200)
    yield _against(LOOP, "vector_env, a chain of 100 (team)", work, 0.01)
    yield _against(LOOP, f"vector_env, {GAME.name}", vector_steps(GAME, HIDDEN, 1024, 500), 0.2)


def _short_and_large():
    """These targets are times. Their multiples of LOOP are there to compare machines by."""
    for problem in _both(SMALL):
        work = short_runs(problem, "MUCB", 30_000)
        label, *cells = _within(f"a run of 100 rounds, {problem.name}", microseconds(work), 15)
        yield [label, Figure(LOOP, work, 100), *cells]
    for learner in ("KLUCB", "IMED"):
        # They are slowest under full asymmetry, and just after their first sweep of the arms.
        for family, count in itertools.product(["Uniform", "Gaussian"], [1000, 20_000]):
            problem, bound = table(LARGE, family, seed=1), 20 if learner == "KLUCB" else 80
            work = later_rounds(problem, learner, FULL, count)
            label = f"{learner}, {problem.name}, {FULL}: each of {count:,} rounds after the sweep"
            label, *cells = _within(label, microseconds(work), bound)
            yield [label, speed_against(work, LOOP), *cells]


def _environments():
    for setting in mm.SETTINGS:
        steps = scored(interfaces.parallel_steps, DEFAULT, setting, amount=10**5)
        yield _against(EMPTY, f"env.step, {setting}", steps, 0.25)
        objects = scored(interfaces.agent_objects, DEFAULT, "MUCB", setting, amount=30_000)
        yield _against(EMPTY, f"three MUCB objects, {setting}", objects, 0.05)
        copies = vector_steps(DEFAULT, setting, 1024, 2000)
        yield _against(EMPTY, f"vector_env, 1,024 copies, {setting}", copies, 10)
    for problem in _both(SMALL):
        for episode, steps, target in [(1000, 2000, 10), (25, 250, 5)]:
            work = vector_steps(problem, HIDDEN, 1024, steps, max_cycles=episode)
            label = f"vector_env, {problem.name} every {episode:,} rounds"
            yield _against(EMPTY, label, work, target)


def _calls():
    for problem, runs in [(DEFAULT, 1), (fresh(SMALL), 10)]:
        work = scored(interfaces.simulate_calls, problem, "MUCB", runs, amount=50, compiles="MUCB")
        yield _within(
            f"a call of simulate, {runs} × 10 rounds, {problem.name}", microseconds(work), 2000
        )
    work = rounds(DEFAULT, "CallsPython", HIDDEN, 10**5, 1)
    yield _within("a round with one call through @mm.python", microseconds(work), 3)


def _own_settings():
    """Each is compared with the named setting that it is made from, and a game with a table."""
    forms = {
        "MUCB": lambda setting: rounds(fresh(SMALL), "MUCB", setting, 10**5, 10),
        "env.step": lambda x: scored(interfaces.parallel_steps, DEFAULT, x, amount=30_000),
        "vector_env": lambda setting: vector_steps(DEFAULT, setting, 1024, 300),
    }
    for (form, work), (named, part) in itertools.product(forms.items(), PARTS):
        setting = f"{named}({part})"
        yield _within(f"{form}, {setting}", Figure(work(setting), work(named)), 3)
    game = scored(interfaces.parallel_steps, GAME, HIDDEN, amount=30_000)
    yield _within(f"env.step, {GAME.name}", Figure(game, forms["env.step"](HIDDEN)), 3)


def _recording():
    for learner, problem, horizon, runs, options in [
        ("MUCB", fresh(SMALL), 10**5, 50, {}),
        ("Thompson", fresh(SMALL), 10**5, 10, {}),
        ("MDSEE", fresh(SMALL), 10**5, 100, {}),
        ("UniformRandom", fresh(SMALL), 10**5, 30, {}),
        ("MCTopM", nine_channels(3), 10**4, 30, {}),
        ("MATS", chain(11), 10**4, 10, {}),
        ("MUCB", fresh(SMALL), 10**4, 2, {"compiled": False}),
    ]:
        play = partial(rounds, problem, learner, None, horizon, runs, **options)
        label = learner + ", interpreted" * bool(options)
        yield _within(label, Figure(play(record=BUILT_IN_METRICS), play()), 1.33)


def first_run(learner, cold):
    """A process that imports the package and plays a short run."""
    code = "import mmab_env as mm; from benchmarks.work.games import named;"
    code += f"mm.simulate(mm.problems.figure1(), named({learner!r}), {SEEN!r}, horizon=999)"
    return clocked(processes.script, code, cold=cold, passes=1 if cold else 3)


def _importing(package):
    return clocked(processes.script, f"import {package}", passes=2 * SCORED)


def study(work, workers):
    """On two cores, the bare calls of this many runs take about ten seconds."""
    return clocked(work, workers, amount=480)


def study_memory(cells):
    return peak_memory(processes.memory_of_small_cells, amount=cells)


HELP = clocked(processes.command, "--help", passes=SCORED)
COLD_REPRODUCE = clocked(processes.command, "reproduce", cold=True, passes=1)
REPRODUCE = clocked(processes.command, "reproduce", passes=3)
STOPPING = case(processes.seconds_to_stop, meter=own_reading, passes=1)
LONG_RUN = peak_memory(processes.memory_of_a_long_run, amount=10**9)
COMPILED_NAIVE = rounds(fresh(SMALL), "NaiveMUCB", HIDDEN, 10**6, 1)
INTERPRETED_NAIVE = rounds(fresh(SMALL), "NaiveMUCB", HIDDEN, 20_000, 1, compiled=False)


def _processes():
    importing = Figure(_importing("mmab_env"), _importing("pettingzoo"))
    yield _within("import mmab_env / import pettingzoo", importing, 1.3)
    for learner in ("MUCB", "NaiveMUCB", "PooledIMED"):
        for cache, bound in [("cold", 5), ("warm", 1)]:
            seconds = Figure(first_run(learner, cache == "cold"))
            yield _within(f"a short run of {learner}, {cache} cache, in s", seconds, bound)
    yield _within("mmab --help, in s", Figure(HELP), 0.5)
    yield _within("mmab reproduce, cold cache, in s", Figure(COLD_REPRODUCE), 30)
    yield _within("mmab reproduce, warm cache, in s", Figure(REPRODUCE), 5)
    yield _within("from Ctrl-C to exit, in s", Figure(STOPPING), 1)
    yield _within("peak memory of a run of 10^9 rounds, in MB", Figure(LONG_RUN), 300)


def _studies():
    for workers, cores in [(2, "two cores"), (1, "one core")]:
        overhead = Figure(study(processes.study, workers), study(processes.bare_calls, workers))
        yield _within(f"time of mmab run / the bare simulate calls, {cores}", overhead, 1.2)
    gain = Figure(study(processes.study, 1), study(processes.study, 2))
    yield ["time of mmab run on one core / on two", gain, Target(gain, 1.8)]
    growth = Figure(study_memory(10_000), study_memory(1000))
    yield _within("peak memory of 10,000 small cells / of 1,000", growth, 1.1)


def _compiling():
    gain = speed_against(COMPILED_NAIVE, INTERPRETED_NAIVE)
    yield ["NaiveMUCB", gain, Target(gain, 50)]


def _peers():
    def beside(work, peer, theirs, way, ours):
        ratio = speed_against(ours, theirs)
        return [work, peer, per_second(theirs), way, per_second(ours), ratio, Target(ratio, 2)]

    def objects(problem, learner, setting):
        return scored(interfaces.agent_objects, problem, learner, setting, amount=10_000)

    for work, policy, learner, arms, horizon in [
        ("UCB", "UCBPolicy", "UCBSM", 8, 30_000),
        ("UCB", "UCBPolicy", "UCBSM", 1000, 3000),
        ("KL-UCB", "KLUCBPolicy", "KLUCB", 8, 10_000),
        ("Thompson", "BernoulliThompsonSamplingPolicy", "Thompson", 8, 30_000),
    ]:
        problem = table((arms,))
        theirs = scored(peers.pymab_experiment, problem, policy, 3, amount=horizon, together=3)
        ours = rounds(problem, learner, "symmetric", horizon, 3)
        yield beside(f"{work}, {arms:,} arms", "pymab", theirs, "`simulate`", ours)
    for work, policy, learner in [
        ("UCB", "UCB", "UCBSM"),
        ("KL-UCB", "klUCB", "KLUCB"),
        ("Thompson", "Thompson", "Thompson"),
    ]:
        theirs = scored(peers.smpybandits_player, table((8,)), policy, amount=10_000)
        ours = objects(table((8,)), learner, "symmetric")
        yield beside(f"{work}, 8 arms", "SMPyBandits", theirs, "objects", ours)
    for players in (3, 6):
        problem, work = nine_channels(players), f"MCTopM, {players} players on 9 channels"
        theirs = scored(peers.smpybandits_team, problem, "MCTopM", amount=10_000)
        yield beside(work, "SMPyBandits", theirs, "objects", objects(problem, "MCTopM", FULL))
        # Naming the seed keeps this apart from the same case in `make bench`, which is another run.
        ours = rounds(problem, "MCTopM", FULL, 10_000, 30, seed=0)
        yield beside(work, "SMPyBandits", theirs, "`simulate`", ours)


def _table(title, columns, rows):
    return Table(f"Scorecard: {title}", ["Work", *columns, "Target"], list(rows))


BASELINES = Table(
    "The baselines",
    ["Work", "A second"],
    [
        ["LOOP: rounds of an mUCB loop in Numba, for 2x2x2 Bernoulli arms alone", per_second(LOOP)],
        ["EMPTY: calls of a three-player step that only builds its five dicts", per_second(EMPTY)],
    ],
)
IN_ONE_PROCESS = [
    _table("simulate", ["Rounds a second", "× LOOP"], _simulations()),
    _table("short runs and large tables", ["× LOOP", "µs"], _short_and_large()),
    _table("environments", ["Steps a second", "× EMPTY"], _environments()),
]
SCORECARD = [
    *IN_ONE_PROCESS,
    _table("calls", ["µs"], _calls()),
    _table("settings and games of your own", ["× the time"], _own_settings()),
    _table("four built-in metrics", ["× the time without"], _recording()),
    _table("compiling a NumPy learner", ["× its speed interpreted"], _compiling()),
    _table("whole processes", ["Measured"], _processes()),
    _table("studies", ["Measured"], _studies()),
]
PEERS = _table("peers", ["Peer", "Its rounds a second", "Our way", "Ours", "Ratio"], _peers())
