"""The factored model, against brute force and sums worked out by hand."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest
from exhaustive import exhaustive
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import MUCB, IndependentUCB, UniformRandom


@st.composite
def graphs(draw):
    """Groups may repeat, be unordered or leave the graph in pieces, and whole means often tie."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    arms = rng.integers(1, 4, rng.integers(1, 7))
    groups = [rng.permutation(len(arms))[: rng.integers(1, 4)] for _ in range(rng.integers(6))]
    groups += groups[:1] + [[x] for x in range(len(arms)) if not any(x in g for g in groups)]
    unit = draw(st.sampled_from([1, 0.1, 1e-9, 1e12]))
    return [(tuple(g), rng.integers(-2, 3, arms[g]), unit) for g in groups]


@given(graphs())
def test_the_optimum_and_the_gaps_are_those_of_brute_force(graph):
    bandit = mm.Factored([(g, mm.Gaussian(table * unit, unit)) for g, table, unit in graph])
    totals = {
        joint: sum(int(table[tuple(joint[x] for x in group)]) for group, table, _ in graph)
        for joint in itertools.product(*map(range, bandit.arms))
    }
    best, unit = max(totals.values()), graph[0][2]
    assert totals[bandit.best_arm] == best
    for joint in list(totals)[:: 1 + len(totals) // 20]:
        assert bandit.gap(joint) == pytest.approx((best - totals[joint]) * unit, rel=1e-9, abs=0)
    parts = {pair for joint, total in totals.items() if total == best for pair in enumerate(joint)}
    assert set(map(tuple, np.argwhere(bandit.best_parts()).tolist())) == parts


def test_a_huge_penalty_elsewhere_hides_no_small_gap():
    bandit = mm.Factored([((0,), mm.Gaussian([0, -1e25], 0)), ((1,), mm.Gaussian([1e-6, 0], 0))])
    assert bandit.gap((0, 1)) == 1e-6


def exact(means):
    return mm.Gaussian(means, 0)


PAIR = exact([[1, 2], [3, 4]])
GROUPS = [((0, 1), PAIR), ((2, 1), exact([[10, 20], [30, 40], [50, 60]])), ((2,), exact([7, 8, 9]))]


@pytest.mark.parametrize(
    ("feedback", "shown"),
    [("team", [[], [], []]), ("own", [[3, 0], [3, 50], [50, 9]]), ("all", [[3, 50, 9]] * 3)],
)
@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_what_each_player_is_shown(setting, feedback, shown):
    bandit = mm.Factored(GROUPS, feedback)
    env, envs = mm.parallel_env(bandit, setting), mm.vector_env(bandit, setting, 2)
    env.reset(seed=0)
    envs.reset(seed=0)
    observations, rewards, *_ = env.step({"player_0": 1, "player_1": 0, "player_2": 2})
    own = [[0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    blocks = [[0, 0, 1, 0, 1, 0, 0, 0, 0, 1]] * 3 if env.rules.sees_actions else own
    expected = [[*block, *local, 62] for block, local in zip(blocks, shown, strict=True)]
    assert [view.tolist() for view in observations.values()] == expected
    assert all(view.base is None for view in observations.values())
    assert envs.step([[1, 0, 2]] * 2)[0].tolist() == [expected] * 2
    assert ([*rewards.values()], env.regret, env.joint_arm) == ([62] * 3, 73 - 62, (1, 0, 2))
    agent = UniformRandom(env.rules, 0)
    assert (
        agent.feedback(observations["player_0"]).tolist() == shown[0][: 1 + 2 * (feedback == "all")]
    )
    others = [0, 2] if env.rules.sees_actions else [None, None]
    assert agent.seen_actions(observations["player_0"]) == [1, *others]


def test_the_central_controller_sees_the_joint_action_and_all_feedback():
    for feedback, shown in [("all", [3, 50, 9]), ("own", [3, 3, 50, 50, 9])]:
        env = mm.gym_env(mm.Factored(GROUPS, feedback), "action_asymmetry")
        env.reset(seed=0)
        observation, reward, *_ = env.step([1, 0, 2])
        assert observation.tolist() == [0, 0, 1, 0, 1, 0, 0, 0, 0, 1, *shown, 62]
        assert reward == 62
        assert observation in env.observation_space


MIXED = mm.Factored(
    [
        ((0, 1), mm.Gaussian([[1.0, 3], [2, 5]], 2)),
        ((1, 2), mm.Poisson([[0.1, 4], [0.3, 0.2]])),
        ((2,), mm.Markov.two_state([0.2, 0.6], [0.3, 0.1])),
        ((2, 0), mm.Uniform([[-7, -8], [-9, -6]], 3)),
    ],
    "all",
)


@pytest.mark.parametrize("setting", ["action_asymmetry", "full_asymmetry"])
def test_each_group_draws_from_its_own_family_and_independently(setting):
    envs = mm.vector_env(MIXED, setting, 20_000)
    envs.reset(seed=0)
    observations, rewards, *_ = envs.step(np.tile([1, 0, 1], (20_000, 1)))
    local = observations[..., -5:-1]
    assert local[:, 2].mean(0) == pytest.approx([2, 4, 6 / 7, -6], abs=0.06)
    assert local[:, 2].var(0) == pytest.approx([4, 4, 6 / 49, 3], rel=0.06)
    assert local.sum(-1) == pytest.approx(rewards, abs=1e-4)
    same = np.tile(np.eye(4), (3, 3)) if setting == "action_asymmetry" else np.eye(12)
    assert np.corrcoef(local.reshape(-1, 12).T) == pytest.approx(same, abs=0.03)


@pytest.mark.parametrize("setting", ["action_asymmetry", "reward_asymmetry"])
@pytest.mark.parametrize("problem", [MIXED, mm.problems.random_ring(4, feedback="own")])
def test_all_forms_play_alike(problem, setting):
    results = [
        mm.simulate(problem, IndependentUCB, setting, horizon=600, runs=3, compiled=compiled)
        for compiled in (True, False)
    ]
    assert results[0].regret.tolist() == results[1].regret.tolist()
    assert results[0].pulls.tolist() == results[1].pulls.tolist()
    assert (results[0].pulls.sum(-1) == 600).all()
    env, envs = mm.parallel_env(problem, setting, 520), mm.vector_env(problem, setting, 1, 520)
    for seed in (4, None):
        env.reset(seed=seed)
        envs.reset(seed=seed)
        for t, arms in enumerate(np.random.default_rng(0).integers(2, size=(520, len(env.agents)))):
            if t == 100:
                env = pickle.loads(pickle.dumps(copy.deepcopy(env)))
            seen = env.step(dict(zip(env.agents, arms, strict=True)))[0]
            assert envs.step([arms])[0].tolist() == [[x.tolist() for x in seen.values()]]
        assert envs.regret.tolist() == [env.regret]


@mm.jit
class FollowsTheLuck(mm.TeamAgent):
    lock_step, luck = True, 0

    def choose(self, t, arms):
        for player in range(len(arms)):
            arms[player] = (self.luck + player * self.shared_rng.integers(2)) % 2

    def learn(self, t, arms, reward, feedback):
        self.luck += int(float(feedback[0]) + reward) + arms[self.rules.groups[1][0]]


@pytest.mark.parametrize(
    ("feedback", "setting"), [("all", "action_asymmetry"), exhaustive("own", "symmetric")]
)
def test_a_team_agent_plays_alike_compiled_and_interpreted(feedback, setting):
    problem = mm.problems.chain(4, feedback)
    one, other = (
        mm.replay(problem, FollowsTheLuck, setting, horizon=400, compiled=x) for x in (True, False)
    )
    assert one.actions.tolist() == other.actions.tolist()
    assert len(np.unique(one.actions, axis=0)) > 3


def test_a_team_agent_refuses_a_reward_that_is_not_finite():
    rules = mm.problems.chain(3).rules(None, 9)
    with pytest.raises(ValueError, match="must be a finite number"):
        FollowsTheLuck(rules, 0).observe(rules.layout.blank(), math.nan)


def test_a_thousand_players():
    bandit = mm.problems.chain(1000, "own")
    assert (bandit.best_arm, bandit.best_mean, bandit.width) == ((0, 1) * 500, 999, 1)
    assert mm.parallel_env(bandit).observation_space("player_500").shape == (6,)
    result = mm.simulate(bandit, IndependentUCB, horizon=2)
    # All play arm 0 and then arm 1, which are worth 0.75 and 0.9 in every group.
    assert result.regret[0] == pytest.approx([999 * 0.25, 999 * 0.35])
    assert result.pulls.shape == (1, 1000, 2)
    with pytest.raises(ValueError, match=r"MUCB keeps one table.*10\^301"):
        mm.simulate(bandit, MUCB, horizon=2)


@pytest.mark.usefixtures("compiled_if_exhaustive")
def test_a_table_learner_finds_the_optimum_of_a_small_game():
    result = mm.simulate(mm.Factored(GROUPS), MUCB, horizon=3000)
    assert result.pulls[0].argmax(1).tolist() == [1, 1, 2]


@pytest.mark.parametrize(
    ("groups", "fault"),
    [
        ([], "at least one group"),
        ([((0, 1), PAIR), ((1,), exact([1, 2, 3]))], "player 1 has 2 arms in group 0, but 3 in"),
        ([((1, 2), PAIR)], "player 0 is in no group"),
        ([((0, 0), PAIR)], "lists a player twice"),
        ([((0,), PAIR)], "one axis per player"),
        ([((0, -1), PAIR)], "each player of group 0"),
        ([({0, 1}, PAIR)], "must be a tuple"),
        ([((0, 1), [[1, 2], [3, 4]])], "must be a table such as"),
        ([((0, 1), mm.problems.chain(2))], "must be a table such as"),
        ([PAIR], "must list pairs"),
        ([(pair, PAIR) for pair in itertools.combinations(range(40), 2)], "width 39"),
        ([(pair, PAIR) for pair in itertools.combinations(range(200), 2)], "width over 64"),
    ],
)
def test_bad_graphs(groups, fault):
    with pytest.raises((TypeError, ValueError), match=fault):
        mm.Factored(groups)


def test_the_order_suits_stars_and_grids():
    assert mm.Factored([((0, leaf), PAIR) for leaf in range(1, 300)]).width == 1
    for shape in [(30, 13), (13, 30)]:
        # No order is narrower than the short side.
        assert 13 <= mm.problems.random_grid(*shape)(np.random.default_rng(0)).width <= 14
    with pytest.raises(ValueError, match="too wide"):
        mm.problems.random_grid(30, 30)


def test_a_function_must_keep_the_graph():
    def problem(rng):
        return mm.Factored([(rng.permutation(2), PAIR)])

    with pytest.raises(ValueError, match="must keep the model, the graph, the feedback"):
        mm.parallel_env(problem)


def test_the_rules_are_those_of_the_sum():
    rules = mm.problems.chain(5, "own").rules(None, 10)
    assert (rules.setting, rules.reward_range, rules.noise_scale) == ("action_asymmetry", (0, 4), 1)
    assert rules.groups_of == ((0,), (0, 1), (1, 2), (2, 3), (3,))
    assert (rules.binary, rules.local[0].binary, rules.bounded) == (False, True, True)
    with pytest.raises(AttributeError, match="no table of joint arms"):
        _ = MIXED.means


def test_the_named_graphs():
    assert mm.problems.chain(3).local_means((0, 0, 1)) == [0.75, 0.25]
    assert mm.problems.chain(3, rewards="poisson").best_mean == pytest.approx(0.6)
    assert mm.problems.chain(3, rewards="poisson", transpose=False).best_mean == pytest.approx(0.5)
    rng = np.random.default_rng(0)
    assert mm.problems.random_ring(4)(rng).groups == ((0, 1), (1, 2), (2, 3), (3, 0))
    assert mm.problems.random_grid(2, 2)(rng).groups == ((0, 1), (0, 2), (1, 3), (2, 3))
    tree = mm.problems.random_tree(50, arms=3)(rng)
    assert (len(tree.groups), tree.width, tree.arms) == (49, 1, (3,) * 50)


@pytest.mark.parametrize("seed", range(3))
def test_gem_mining(seed):
    bandit = mm.problems.gem_mining(4, seed=seed)
    assert (len(bandit.groups), bandit.arms[-1]) == (7, 4)
    joints = list(itertools.product(*map(range, bandit.arms)))
    assert max(map(bandit.mean, joints)) == pytest.approx(1)
    for joint in joints:
        worked = {village + arm for village, arm in enumerate(joint)}
        assert set(np.flatnonzero(bandit.local_means(joint))) == worked
    # A mine's chances differ by whole powers of 1.03.
    chances = bandit.parts[3].means[bandit.parts[3].means > 0]
    workers = np.log(chances / chances.min()) / math.log(1.03)
    assert workers == pytest.approx(workers.round())


def test_rendering():
    env = mm.parallel_env(mm.Factored(GROUPS), render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step({"player_0": 1, "player_1": 0, "player_2": 2})
    assert env.render("ansi").splitlines()[3].split() == ["1", "2,1", "2,0", "50", "2,1", "60"]
    assert before.shape == env.render().shape == (480, 640, 3)
    assert (before != env.render()).any()
    assert mm.parallel_env(mm.Factored([((0,), exact([1]))])).render("rgb_array").any()
