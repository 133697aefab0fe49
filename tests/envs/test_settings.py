"""Each part of a `Setting` shows the players what it says, in every form."""

import functools
import pickle

import numpy as np
import pytest
from catalogue import assert_same
from exhaustive import crossed
from hypothesis import given
from hypothesis import strategies as st

import mmab_env as mm
from mmab_agents import MUCB, Thompson

MEANS = np.arange(1, 13).reshape(2, 3, 2) / 16
QUIET, NOISY = mm.Gaussian(MEANS, 0), mm.Gaussian(MEANS, 0.3)
RING = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
GRAPH = mm.Factored([((0, 1), mm.Gaussian(MEANS[..., 0], 0.2)), ((1, 2), mm.Bernoulli(MEANS[0]))])
CHANNELS = mm.Collision(mm.Bernoulli([0.2, 0.5, 0.8]), 3)


class Reader(mm.Agent):
    act = observe = None


def played(bandit, setting, rounds=30, seed=0):
    """Return the arms, and what each player saw and was paid, by round."""
    env = mm.parallel_env(bandit, setting, rounds)
    env.reset(seed=seed)
    readers = [Reader(env.rules, player) for player in range(3)]
    arms = np.random.default_rng(1).integers(env.rules.arms, size=(rounds, 3)).tolist()
    seen, feedback, paid = [], [], []
    for move in arms:
        observations, rewards, *_ = env.step(dict(zip(env.agents, move, strict=True)))
        views = [*zip(readers, observations.values(), strict=True)]
        assert [view[-1] for _, view in views] == [*map(np.float32, rewards.values())]
        seen.append([reader.seen_actions(view) for reader, view in views])
        feedback.append([reader.feedback(view).tolist() for reader, view in views])
        paid.append([*rewards.values()])
    return arms, seen, feedback, np.array(paid), env.regret


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (mm.Setting(), "action_asymmetry"),
        (mm.Setting(np.ones((3, 3)), ["a", "c", "b"]), "reward_asymmetry"),
        (mm.Setting(np.eye(3), [7, 7, 7]), "action_asymmetry"),
        ({"Sees": True, "delay": 5.0}, "symmetric(delay=5)"),
        ({"name": "FULL_asymmetry", "misread": 0.5}, "full_asymmetry(misread=0.5)"),
        ("Setting(sees=true, rewards=[x, y, x])", "reward_asymmetry(rewards=[0, 1, 0])"),
        (mm.Setting([[0, 1], [0, 0]]), "action_asymmetry(sees=[[1, 1], [0, 1]])"),
    ],
)
def test_equal_settings_have_one_name(given, name):
    assert mm.Setting.of(given) == name


@given(
    st.booleans()
    | st.lists(st.lists(st.booleans(), min_size=3, max_size=3), min_size=3, max_size=3),
    st.lists(st.integers(0, 2), min_size=3, max_size=3),
    st.integers(0, 9),
    st.floats(0, 1),
)
def test_a_name_gives_its_setting_back(sees, rewards, delay, misread):
    setting = mm.Setting(sees, rewards, delay, misread)
    for again in (mm.Setting.of(str(setting)), pickle.loads(pickle.dumps(setting))):
        parts = [(x.sees, x.rewards, x.delay, x.misread) for x in (setting, again)]
        assert parts[0] == parts[1]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"dealy": 1}, "Did you mean 'delay'"),
        ({"delay": -1}, "delay must be from 0"),
        ({"delay": 10**7}, "delay must be from 0"),
        ({"misread": 2}, "misread must lie in"),
        ({"sees": "yes"}, "sees must be True, False, or a square matrix"),
        ({"sees": [[1, 0], [1]]}, "sees must be"),
        ({"sees": np.ones((2, 2))}, "sees is for 2 players, not 3"),
        ({"rewards": [0, 1]}, "rewards is for 2 players, not 3"),
        ({"rewards": "shared"}, "unknown rewards"),
        ({"rewards": 2}, "rewards must be"),
        ("symmetric(3)", "write a setting as in"),
        (["symmetric", "action_asymmetry"], "setting must be one name"),
    ],
)
def test_a_mistake_is_named(setting, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mm.parallel_env(QUIET, setting)


def test_channels_refuse_labels():
    with pytest.raises(ValueError, match="on shared channels"):
        mm.parallel_env(CHANNELS, mm.Setting(rewards=[0, 0, 1]))


@pytest.mark.parametrize("bandit", [QUIET, GRAPH, CHANNELS])
def test_each_player_sees_whom_the_matrix_says(bandit):
    arms, seen, *_ = played(bandit, mm.Setting(RING))
    for (a, b, c), views in zip(arms, seen, strict=True):
        assert views == [[a, b, None], [None, b, c], [a, None, c]]


@pytest.mark.parametrize("bandit", [NOISY, GRAPH])
def test_equal_labels_share_a_draw(bandit):
    paid = played(bandit, mm.Setting(rewards=["x", "y", "x"]))[3]
    assert (paid[:, 0] == paid[:, 2]).all()
    assert (paid[:, 0] != paid[:, 1]).all()


@crossed(bandit={"table": NOISY, "graph": GRAPH, "channels": CHANNELS}, preset=mm.SETTINGS)
def test_a_delay_shifts_all_but_the_own_action_and_the_regret(bandit, preset):
    arms, seen, feedback, paid, regret = played(bandit, preset)
    _, late_seen, late_feedback, late_paid, late_regret = played(bandit, f"{preset}(delay=4)")
    assert late_regret == regret
    assert late_paid.tolist() == [[0] * 3] * 4 + paid[:-4].tolist()
    assert late_feedback[4:] == feedback[:-4]
    assert not any(entry for views in late_feedback[:4] for view in views for entry in view)
    for t, player in np.ndindex(30, 3):
        expected = seen[t - 4][player].copy() if t >= 4 else [None] * 3
        expected[player] = arms[t][player]
        assert late_seen[t][player] == expected


def test_a_misread_action_is_a_uniform_arm_for_each_onlooker():
    arms, seen, _, paid, _ = played(NOISY, mm.Setting(True, misread=0.6), 4000)
    arms, seen = np.array(arms), np.array(seen)
    wrong = seen != arms[:, None]
    # A random arm is the true one with a chance of one in the number of arms.
    expected = 0.6 * (1 - 1 / np.array(NOISY.arms)) * (1 - np.eye(3))
    assert wrong.mean(0) == pytest.approx(expected, abs=0.03)
    assert abs(np.corrcoef(wrong[:, 0, 1], wrong[:, 2, 1])[0, 1]) < 0.06
    assert np.bincount(seen[:, 0, 1][arms[:, 1] == 0]) / (arms[:, 1] == 0).sum() == pytest.approx(
        [0.6, 0.2, 0.2], abs=0.04
    )
    assert paid.tolist() == played(NOISY, "symmetric", 4000)[3].tolist()


def test_nothing_on_its_way_reaches_the_next_episode():
    env = mm.vector_env(QUIET, "symmetric(delay=2)", 2, 3)
    env.reset(seed=0)
    paid = [env.step(np.ones((2, 3), int))[1][0, 0] for _ in range(7)]
    assert paid == [0, 0, MEANS[1, 1, 1], 0, 0, 0, MEANS[1, 1, 1]]


@mm.jit
class ChecksJointArms(mm.JointAgent):
    """The players disagree if they can see each other, so only what is shown gives the truth."""

    lock_step = True

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.rescale(0, 1)
        self.step, self.learnt = 5 + 2 * player * rules.sees_actions, 0

    def choose(self, t):
        if t % 10 == 0:
            self.commit(t + 2)
        return t * self.step // 3 % 12

    def learn(self, t, joint_arm, reward):
        expected = self.learnt + (4 if self.learnt % 10 == 9 else 1)
        if reward != (joint_arm + 1) / 16 or t != expected:
            raise ValueError("credited wrongly")
        self.learnt = t


@mm.jit
class ChecksArms(mm.TeamAgent):
    lock_step = True

    def __init__(self, rules, player, seed):
        super().__init__(rules, player, seed)
        self.step, self.learnt = 5 + 2 * player * rules.sees_actions, 0

    def choose(self, t, arms):
        for player in range(3):
            arms[player] = t * self.step // (3 + player) % self.rules.arms[player]

    def learn(self, t, arms, reward, feedback):
        if reward != (self.joint_arm_of(arms) + 1) / 16 or t != self.learnt + 1:
            raise ValueError("credited wrongly")
        self.learnt = t


@crossed(learner=[ChecksJointArms, ChecksArms], sees=[False, True], compiled=[True, False])
def test_a_late_reward_is_credited_to_its_own_round(learner, sees, compiled):
    setting = mm.Setting(sees, delay=3)
    mm.simulate(QUIET, learner, setting, horizon=60, runs=2, compiled=compiled)
    env = mm.parallel_env(QUIET, setting)
    env.reset()
    team = {name: learner(env.rules, player, 0) for player, name in enumerate(env.agents)}
    for _ in range(8):
        observations, rewards, *_ = env.step({name: one.act() for name, one in team.items()})
        for name, agent in team.items():
            agent.observe(observations[name], rewards[name])
            assert agent.seen_joint_arm(observations[name]) is None
    assert [agent.learnt for agent in team.values()] == [5] * 3


@mm.jit
class Copies(mm.Agent):
    arm = 0

    def act(self):
        return self.arm % self.rules.arms[self.player]

    def observe(self, observation, reward):
        seen = self.seen_actions(observation)[(self.player + 1) % 3]
        self.arm = int(reward > 0.4) + (0 if seen is None else seen)


@crossed(
    team={"MUCB": MUCB, "watchers": Copies, "mixed": [Copies, Thompson, Copies]},
    setting=[
        "symmetric(delay=5)",
        mm.Setting(RING, [0, 1, 0], 2, 0.3),
        mm.Setting(RING, [0, 0, 1]),
    ],
)
def test_compiled_teams_play_as_they_do_in_the_environment(team, setting):
    run = functools.partial(mm.simulate, NOISY, team, setting, horizon=120, runs=4, record="reward")
    compiled, interpreted = run(), run(compiled=False)
    assert_same(compiled, interpreted)
    np.testing.assert_equal(compiled.metrics, interpreted.metrics)
    traces = [mm.replay(NOISY, team, setting, horizon=50, compiled=x) for x in (True, False)]
    np.testing.assert_array_equal(traces[0].rewards, traces[1].rewards)


def test_one_compiled_learner_reads_each_settings_number_of_draws():
    @mm.jit
    class CountsDraws(mm.Agent):
        def act(self):
            return len(self.rules.drawers) - 1

        def observe(self, observation, reward):
            pass

    bandit = mm.Bernoulli(np.full((3, 3, 3), 0.5))
    for arm, rewards in enumerate(["common", [0, 0, 1], "independent"]):
        trace = mm.replay(bandit, CountsDraws, mm.Setting(rewards=rewards), horizon=2)
        assert (trace.actions == arm).all()
