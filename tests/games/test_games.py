"""A user's game plays alike in every form, and nothing of one run reaches another."""

import copy
import functools
import itertools
import math
import pickle

import numpy as np
import pytest
from catalogue import assert_same
from exhaustive import crossed
from own_games import FIRST, SECOND, Signals, Switch, fresh_switch

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.compiled import CompileWarning
from mmab_env.seeding import run_seeds

GAMES = {"switch": Switch(), "signals": Signals(), "fresh": fresh_switch}
SETTINGS = ["action_asymmetry", "reward_asymmetry", mm.Setting(True, delay=2, misread=0.3)]


class Fixed(mm.Agent):
    def act(self):
        return 0

    def observe(self, observation, reward):
        pass


@mm.jit
class Follows(mm.Agent):
    arm = 0

    def observe_start(self, observation):
        self.arm = int(self.seen_context(observation)[0])

    def act(self):
        return self.arm

    def observe(self, observation, reward):
        self.observe_start(observation)


def test_regret_follows_the_gaps_of_each_round():
    # (0, 0) is best in the first table, and 0.7 short in the second.
    result = mm.simulate(Switch(), Fixed, horizon=50, checkpoints=[20, 40], record="optimal")
    assert result.regret[0] == pytest.approx([0, 14, 14])
    assert result.metrics["optimal"].tolist() == [[20, 20, 30]]
    assert result.pulls.tolist() == [[[50, 0, 0], [0, 0, 0]]]


def test_rewards_have_the_means_of_their_round():
    trace = mm.replay(Switch(period=2000), Fixed, "full_asymmetry", horizon=4000)
    halves = trace.rewards.reshape(2, 2000, 2)
    assert halves.mean(1) == pytest.approx(np.array([[0.9, 0.9], [0.1, 0.1]]), abs=0.03)
    assert abs(np.corrcoef(halves[0].T)[0, 1]) < 0.1


@crossed(game=GAMES, setting=SETTINGS)
def test_all_forms_agree_round_by_round(game, setting):
    parallel, aec = mm.parallel_env(game, setting, 30), mm.env(game, setting, 30)
    vector = mm.vector_env(game, setting, 1, 30)
    rng = np.random.default_rng(0)
    for seed in (4, None):
        seen, _ = parallel.reset(seed=seed)
        aec.reset(seed=seed)
        shown = vector.reset(seed=seed)[0]
        for _ in range(30):
            np.testing.assert_array_equal(shown[0], [*seen.values()])
            np.testing.assert_array_equal([*map(aec.observe, seen)], [*seen.values()])
            assert all(parallel.observation_space(name).contains(seen[name]) for name in seen)
            arms = rng.integers(parallel.rules.arms).tolist()
            seen, rewards, *_ = parallel.step(dict(zip(seen, arms, strict=True)))
            shown, paid, *_ = vector.step([arms])
            for arm in arms:
                aec.step(arm)
            assert paid.tolist() == [[*rewards.values()]]
        assert parallel.regret == aec.regret == vector.regret[0] > 0


@crossed(game=GAMES, setting=SETTINGS)
def test_compiled_and_interpreted_simulations_agree_with_the_environment(game, setting):
    run = functools.partial(mm.simulate, game, MUCB, setting, horizon=90, runs=5, seed=2)
    record = ["optimal", "reward", "switches"]
    compiled, interpreted = run(record=record), run(record=record, compiled=False)
    assert_same(compiled, interpreted)
    np.testing.assert_equal(compiled.metrics, interpreted.metrics)
    assert len(set(compiled.final_regret)) > 1

    (environment_seed,), (team_seed,) = run_seeds(2, range(3, 4))
    env = mm.parallel_env(game, setting, 90)
    env.reset(seed=environment_seed)
    team = {name: MUCB(env.rules, i, team_seed) for i, name in enumerate(env.agents)}
    while env.agents:
        observations, rewards, *_ = env.step({name: one.act() for name, one in team.items()})
        for name, agent in team.items():
            agent.observe(observations[name], rewards[name])
    assert env.regret == compiled.final_regret[3]
    assert compiled.instance(3).game.arms == env.rules.arms


@pytest.mark.parametrize("compiled", [True, False])
def test_a_learner_is_shown_each_context_before_it_acts(compiled):
    result = mm.simulate(Signals(), Follows, horizon=40, runs=6, compiled=compiled)
    assert result.final_regret.tolist() == [0] * 6
    assert result.pulls.sum(0).all()


@pytest.mark.parametrize("setting", ["action_asymmetry", "symmetric(delay=3)"])
def test_the_base_classes_and_policies_keep_the_context(setting):
    class Joint(mm.JointAgent):
        independent = True

        def choose(self, t):
            return int(self.context[0])

        def learn(self, t, joint_arm, reward):
            pass

    class Team(mm.TeamAgent):
        def choose(self, t, arms):
            arms[self.player] = int(self.context[0])

        def learn(self, t, arms, reward, feedback):
            pass

    for agent in (Joint, Team, mm.from_policy(lambda observation: int(observation[-3]))):
        assert not mm.simulate(Signals(), agent, setting, horizon=30, runs=3).final_regret.any()


def test_one_controller_is_shown_every_context():
    env = mm.gym_env(Signals(), max_cycles=20)
    observation, _ = env.reset(seed=0)
    for _ in range(20):
        assert env.observation_space.contains(observation)
        observation, *_ = env.step(observation[-5:-1:2].astype(int))
    assert (env.regret, observation[-2]) == (0, 20)


SEEN = []


class Tiring(mm.Game):
    """It loses 1 in each round after its third, wherever it keeps the count."""

    rounds = []

    def __init__(self, place):
        super().__init__((2,))
        self.place, self.own = place, []

    def memory(self):
        return {"object": self.own, "class": Tiring.rounds, "module": SEEN}[self.place]

    def reward(self, t, arms, rng):
        return 0

    def gap(self, t, arms):
        return len(self.memory()) >= 3

    def move(self, t, arms, rng):
        self.memory().append(t)


@pytest.mark.parametrize("place", ["object", "class", "module"])
def test_state_reaches_no_other_run_episode_or_copy(place):
    game = Tiring(place)
    assert mm.simulate(game, MUCB, horizon=10, runs=3).final_regret.tolist() == [7] * 3
    env, vector = mm.parallel_env(game, max_cycles=10), mm.vector_env(game, None, 3, 10)
    for _ in range(2):
        env.reset()
        vector.reset()
        for _ in range(10):
            env.step({"player_0": 0})
            vector.step([[0]] * 3)
        assert [env.regret, *vector.regret] == [7] * 4
    assert game.memory() == []


def test_the_copies_of_a_compiled_game_are_independent_and_start_afresh():
    env = mm.vector_env(Signals(), num_envs=50, max_cycles=5)
    observations, _ = env.reset(seed=0)
    for _ in range(2):
        assert len(np.unique(observations[..., -3], axis=0)) > 5
        for hits in range(5):
            assert (observations[..., -2] == hits).all()
            observations, *_ = env.step(observations[..., -3].astype(int))
        assert not env.regret.any()
        observations, *_ = env.step(np.zeros((50, 2), int))


def test_instances_whose_attributes_differ_in_kind_play_as_in_python():
    def problem(rng):
        tables = rng.random((2, 2, 3)) if rng.random() < 0.5 else rng.integers(2, size=(2, 2, 3))
        return Switch(*tables)

    run = functools.partial(mm.simulate, problem, MUCB, horizon=50, runs=12)
    assert_same(run(), run(compiled=False))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_an_environment_is_copied_with_its_state_or_not_at_all(duplicate):
    env = mm.parallel_env(Signals(), "symmetric(delay=2)")
    env.reset(seed=1)
    moves = [{"player_0": t % 3, "player_1": 0} for t in range(12)]
    for move in moves:
        env.step(move)
    twin = duplicate(env)
    np.testing.assert_equal([*map(twin.step, moves)], [*map(env.step, moves)])
    vector = duplicate(mm.vector_env(Signals()))
    vector.reset()
    with pytest.raises(TypeError, match="cannot be copied within an episode"):
        duplicate(vector)


def test_a_later_change_to_the_game_does_not_reach_its_environment():
    env = mm.parallel_env(game := Switch())
    game.first[0, 0] = 0
    env.reset()
    env.step({"player_0": 0, "player_1": 0})
    assert env.regret == 0


def test_a_learner_is_given_nothing_that_leads_to_the_game():
    rules = mm.parallel_env(Switch()).rules
    assert b"Switch" not in pickle.dumps(rules)
    assert rules == mm.parallel_env(Switch(SECOND, FIRST, 7)).rules


def test_a_game_that_does_not_compile_plays_as_python():
    @mm.jit
    class Odd(Switch):
        def gap(self, t, arms):
            return {0: 0.0, 1: 1.0}[arms[0]]

    with pytest.warns(CompileWarning, match="a dict"):
        result = mm.simulate(Odd(), MUCB, horizon=6)
    env = mm.vector_env(Odd(), num_envs=2)
    env.reset()
    with pytest.warns(CompileWarning, match="a dict"):
        env.step([[0, 0], [1, 0]])
    assert (result.final_regret[0], env.regret.tolist()) == (3, [0, 1])


def test_a_team_too_large_for_a_table_is_counted_by_player():
    class Majority(mm.Game):
        def reward(self, t, arms, rng):
            return sum(arms) / len(arms)

        def gap(self, t, arms):
            return 1 - sum(arms) / len(arms)

    result = mm.simulate(Majority([2] * 80), Fixed, horizon=5, record="switches")
    assert (result.final_regret[0], result.by_player) == (5, True)
    assert result.pulls.tolist() == [[[5, 0]] * 80]


@mm.jit
class Faulty(mm.Game):
    def __init__(self, fault):
        super().__init__((2, 2), context_size=2, context_range=(0, 1))
        self.fault = fault

    def value(self, fault, t, wrong):
        return wrong if fault == self.fault and t == 404 else 0.0

    def reward(self, t, arms, rng):
        return self.value(0, t, math.nan) + self.value(1, t, 1.5)

    def gap(self, t, arms):
        return self.value(2, t, math.inf)

    def context(self, t, player):
        return np.full(2 + int(self.value(3, t, 1.0)), self.value(4, t, math.nan))


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        *enumerate(
            [
                "reward returned nan in round 404",
                "reward returned 1.5 in round 404, which is outside its reward_range",
                "gap returned inf in round 404",
                "context returned 3 numbers in round 404",
                "context returned nan in round 404",
            ]
        )
    ],
)
def test_a_fault_names_the_method_and_the_round(fault, message, compiled):
    with pytest.raises(ValueError, match=message):
        mm.simulate(Faulty(fault), MUCB, horizon=500, compiled=compiled)


def game_with(options=(), **members):
    members = {"reward": lambda *_: 0.5, "gap": lambda *_: 0.0} | members
    members = {name: member for name, member in members.items() if member is not None}
    return type("Mine", (mm.Game,), members)((2, 2), **dict(options))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: game_with(gap=None), "Mine must define gap"),
        (lambda: game_with(reward=None), "Mine must define reward"),
        (lambda: game_with({"context_size": 2}), "Mine must define context"),
        (lambda: game_with(context=lambda *_: [1]), "must declare its context_size"),
        (lambda: game_with(__init__=lambda *_: None), r"must call super\(\).__init__"),
        (lambda: game_with(start=0), "attribute start, which hides"),
        (lambda: game_with(reward=lambda *_: None), "reward returned None in round 1"),
        (lambda: game_with(reward=lambda *_: [1, 0]), r"reward returned \[1, 0\] in round 1"),
        (lambda: game_with({"context_size": 4}, context=lambda *_: np.eye(2)), r"shape \(2, 2\)"),
        (lambda: game_with(rng=np.random.default_rng(0)), "holds a random generator"),
        (lambda: game_with(count=itertools.count()), "needs its own copy of the game"),
        (lambda: game_with({"noise_scale": -1}), "noise_scale"),
        (lambda: game_with({"context_range": (1, 0)}), "context_range"),
        (lambda: mm.Game(4), "arms must list"),
        (lambda: Switch, "build one"),
    ],
)
def test_a_mistake_is_named(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mm.simulate(build(), Fixed, horizon=3)


def test_what_needs_one_best_arm_is_refused():
    with pytest.raises(ValueError, match="needs one fixed best joint arm"):
        mm.simulate(Switch(), Fixed, horizon=3, record="own_best")
    with pytest.raises(ValueError, match="needs one fixed best joint arm"):
        _ = mm.parallel_env(Switch()).bandit.best_arm
