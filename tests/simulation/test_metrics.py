"""Metrics and replays, against a game that is played by hand in the environment."""

import pickle
from functools import partial

import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MDSEE, UniformRandom
from mmab_env.compiled import CompileWarning
from mmab_env.seeding import run_seeds

BUILT_IN = ("optimal", "reward", "switches", "own_best")
TIED = mm.Categorical([0, 3], [[[0.2, 0.8], [0.5, 0.5], [0.9, 0.1]], [[1, 0], [0.2, 0.8], [1, 0]]])


def by_hand(problem, learner, setting, horizon, seed, run):
    environment_seed, team_seed = (x.item() for x in run_seeds(seed, range(run, run + 1)))
    env = mm.parallel_env(problem, setting, horizon)
    env.reset(seed=environment_seed)
    team = {name: learner(env.rules, x, team_seed) for x, name in enumerate(env.agents)}
    actions, rewards, regret = [], [], []
    while env.agents:
        arms = {name: agent.act() for name, agent in team.items()}
        seen, paid, *_ = env.step(arms)
        for name, agent in team.items():
            agent.observe(seen[name], paid[name])
        actions.append([*arms.values()])
        rewards.append([*paid.values()])
        regret.append(env.regret)
    return env.bandit, np.array(actions), np.array(rewards), np.array(regret)


GAMES = [
    (TIED, MDSEE, "action_asymmetry"),
    (mm.problems.random_gaussian((2, 1, 3)), MDSEE, "full_asymmetry"),
    (mm.problems.random_channels(2, 3), UniformRandom, "full_asymmetry"),
    (mm.problems.random_channels(2, 3), UniformRandom, "symmetric"),
    (mm.problems.random_ring(3), UniformRandom, "reward_asymmetry"),
]


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(("problem", "learner", "setting"), GAMES)
def test_metrics_and_replay_are_those_of_the_environment(problem, learner, setting, compiled):
    bandit, actions, rewards, regret = by_hand(problem, learner, setting, 300, seed=5, run=3)
    on_channels = isinstance(bandit, mm.Collision)
    options = {"horizon": 300, "seed": 5, "compiled": compiled}
    record = BUILT_IN + ("collisions",) * on_channels
    result = mm.simulate(problem, learner, setting, runs=3, first_run=2, record=record, **options)
    means = np.array([bandit.mean(arms) for arms in np.ndindex(bandit.arms)])
    best = np.argwhere(np.isclose(means.reshape(bandit.arms), means.max()))
    adds_up = on_channels and setting == "full_asymmetry"
    each_round = {
        "optimal": (actions[:, None] == best).all(2).any(1),
        "reward": rewards.sum(1) if adds_up else rewards.mean(1),
        "switches": np.append(False, (actions[1:] != actions[:-1]).any(1)),
        "own_best": (actions[:, None] == best).any(1),
        "collisions": ((actions[:, None] == actions[..., None]).sum(2) > 1).sum(1),
    }
    assert result.metrics.keys() == set(record)
    for name in record:
        expected = each_round[name].cumsum(0)[result.rounds - 1]
        assert result.metrics[name][1] == pytest.approx(expected)
    assert result.last_arms[1].tolist() == actions[-1].tolist()
    assert result.ends_optimal[1] == each_round["optimal"][-1]
    assert result.instance(1).best_mean == bandit.best_mean

    trace = mm.replay(problem, learner, setting, run=3, **options)
    assert (trace.actions.tolist(), trace.rewards.tolist()) == (actions.tolist(), rewards.tolist())
    assert trace.regret.tolist() == regret.tolist() == trace.gaps.cumsum().tolist()
    assert trace.regret[result.rounds - 1].tolist() == result.regret[1].tolist()


@pytest.mark.parametrize("compiled", [True, False])
def test_long_runs_cross_the_blocks_of_the_log(compiled):
    horizon = 150_000 if compiled else 20_000
    options = {"horizon": horizon, "compiled": compiled}
    result = mm.simulate(TIED, MDSEE, record=[*BUILT_IN, Longest], **options)
    trace = mm.replay(TIED, MDSEE, horizon=horizon)
    assert result.regret.tolist() == mm.simulate(TIED, MDSEE, horizon=horizon).regret.tolist()
    assert (
        result.metrics["reward"][0].tolist()
        == trace.rewards[:, 0].cumsum()[result.rounds - 1].tolist()
    )
    assert result.metrics["switches"][0, -1] == np.diff(trace.actions, axis=0).any(1).sum()
    assert result.metrics["optimal"][0, -1] == result.pulls[0, 0, 0] + result.pulls[0, 1, 1]
    ends = np.flatnonzero(np.concatenate([[1], trace.gaps, [1]]))
    assert result.metrics["Longest"][0, -1] == np.diff(ends).max() - 1
    for window in (range(7, horizon - 9, 4001), (horizon // 2, horizon // 2 + 2)):
        part = mm.replay(TIED, MDSEE, rounds=window, **options)
        assert part.rounds[0] == window[0]
        assert part.rounds[-1] == window[-1]
        for name in ("actions", "rewards", "gaps", "regret"):
            assert getattr(part, name).tolist() == getattr(trace, name)[part.rounds - 1].tolist()


@mm.jit
class Longest(mm.Recorder):
    streak = longest = 0

    def record(self, t, actions, rewards, gap):
        self.streak = self.streak + 1 if gap == 0 else 0
        self.longest = max(self.longest, self.streak)

    def value(self):
        return self.longest


class Earned(mm.Recorder):
    per_player = True

    def __init__(self, rules, bandit, weight=1):
        self.totals, self.weight = np.zeros(rules.players), weight / bandit.best_mean

    def record(self, t, actions, rewards, gap):
        self.totals += self.weight * rewards * (actions == t % 2)

    def value(self):
        return self.totals


@mm.jit
class CompiledEarned(Earned):
    pass


def test_recorders_of_ones_own_start_afresh_in_each_run():
    problem, options = mm.problems.random_bernoulli(), {"horizon": 200, "seed": 1}
    record = {"plain": partial(Earned, weight=2), "compiled": partial(CompiledEarned, weight=2)}
    result = mm.simulate(problem, MDSEE, "full_asymmetry", runs=4, record=record, **options)
    for run in range(4):
        trace = mm.replay(problem, MDSEE, "full_asymmetry", run=run, **options)
        earned = trace.rewards * (trace.actions == trace.rounds[:, None] % 2)
        expected = 2 * earned.cumsum(0)[result.rounds - 1] / trace.bandit.means.max()
        assert result.metrics["plain"][run] == pytest.approx(expected)
        assert result.metrics["compiled"][run] == pytest.approx(expected)


def test_a_faulty_recorder_is_named():
    @mm.jit
    class Counts(Longest):
        def __init__(self, rules, bandit):
            super().__init__(rules, bandit)
            self.seen = {}

        def record(self, t, actions, rewards, gap):
            self.seen[t] = gap

    class Meddles(Longest):
        def record(self, t, actions, rewards, gap):
            actions[0] = 0

    with pytest.warns(CompileWarning, match=r"(?s)Counts runs as Python.*self.seen\[t\]") as warned:
        mm.simulate(TIED, MDSEE, horizon=9, runs=40, record=Counts)
    assert len(warned) == 1
    with pytest.raises(ValueError, match="read-only") as caught:
        mm.simulate(TIED, MDSEE, horizon=9, record=Meddles)
    assert "recorder 'Meddles'" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("record", "fault"),
    [
        ("optimum", "Did you mean 'optimal'"),
        ("collisions", "only a Collision bandit"),
        ([print], "subclasses of Recorder"),
        (3, "subclasses of Recorder"),
        ({"reward": Longest}, "is a built-in metric"),
        ({"gain": "reward"}, "cannot be renamed"),
        ([Earned, partial(Earned, weight=2)], "two recorders are named 'Earned'"),
    ],
)
def test_bad_records(record, fault):
    with pytest.raises((TypeError, ValueError), match=fault):
        mm.simulate(TIED, MDSEE, horizon=9, record=record)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"horizon": 10**12}, "GiB of memory.*Ask for a window"),
        ({"horizon": 9, "rounds": (0, 5)}, "the first of rounds must be from 1 to 9"),
        ({"horizon": 9, "rounds": (5, 10)}, "the last of rounds must be from 5 to 9"),
        ({"horizon": 9, "rounds": 5}, r"must be \(first, last\)"),
    ],
)
def test_bad_replays(options, fault):
    with pytest.raises(ValueError, match=fault):
        mm.replay(TIED, MDSEE, **options)


def test_a_window_of_a_very_long_run_stops_at_its_end():
    assert len(mm.replay(TIED, UniformRandom, horizon=10**12, rounds=(3, 7)).gaps) == 5


def test_a_result_pickles_whatever_its_problem_holds():
    running, scale = (x for x in [1]), [1]
    result = mm.simulate(lambda rng: mm.Bernoulli(rng.random((2, 2)) * scale[0]), MDSEE, horizon=5)
    assert pickle.loads(pickle.dumps(result)).instance(0).best_mean == result.instance(0).best_mean
    scale[0] = 0.5
    with pytest.raises(ValueError, match="no longer gives the instance"):
        result.instance(0)
    loaded = pickle.loads(pickle.dumps(mm.simulate(lambda rng: running and TIED, MDSEE, horizon=5)))
    assert loaded.pulls.sum() == 5
    with pytest.raises(ValueError, match="without its problem"):
        loaded.instance(0)


@pytest.mark.parametrize(
    ("each", "given", "fault"),
    [(False, None, "a number, unless"), (False, [1, 2], "a number, unless"), (True, 1, "for each")],
)
def test_a_value_of_the_wrong_form(each, given, fault):
    wrong = type("Wrong", (Longest,), {"per_player": each, "value": lambda self: given})
    with pytest.raises(ValueError, match=f"value.. must return.*{fault}"):
        mm.simulate(TIED, MDSEE, horizon=9, record=wrong)
