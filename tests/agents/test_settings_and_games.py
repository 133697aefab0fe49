"""Every shipped learner plays each part of a setting rightly, or refuses it before round 1."""

from functools import partial

import numpy as np
import pytest
from catalogue import LEARNERS, MODEL_LEARNERS, assert_compiles_alike, history_of, play, start
from exhaustive import crossed, exhaustive
from own_games import FIRST, Signals, Switch

import mmab_agents as agents
import mmab_env as mm
from mmab_agents import recommended
from mmab_agents.search import Scan, TwoCaps
from mmab_agents.table.heavy_tails.tempered import Tempered

# A reward that is credited one or more rounds off makes another joint arm look best.
TABLE = mm.Bernoulli([[0.05, 0.3, 0.05], [0.3, 0.95, 0.2]])
GRAPH = mm.Factored([((0, 1), TABLE), ((2, 1), TABLE)], feedback="all")
CHANNELS = mm.Collision(mm.Bernoulli([0.05, 0.9, 0.1, 0.95, 0.05]), 2)
TRIO = mm.Bernoulli(np.random.default_rng(0).uniform(0.1, 0.9, (2, 2, 2)))
RING = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]

SIGNALLERS = {"MUCBIntervals", "MUCBIntervals-kl", "MRUCBIntervals", "RelayedMATS"}
ON_CHANNELS = {name for name, x in MODEL_LEARNERS.items() if ".collision." in x.__module__}
PROMPT = SIGNALLERS | ON_CHANNELS - {"TotalThompson"}
SHIPPED = LEARNERS | MODEL_LEARNERS
PATIENT = [name for name in SHIPPED if name not in PROMPT]


def home_ground(name, **parts):
    """Return a bandit and a setting that the learner was designed for, with these parts."""
    learner = getattr(SHIPPED[name], "func", SHIPPED[name])
    preset = getattr(learner, "settings", mm.SETTINGS)[-1]
    bandit = CHANNELS if name in ON_CHANNELS else GRAPH if name in MODEL_LEARNERS else TABLE
    return bandit, mm.Setting.of({"name": preset, **parts})


def regret(bandit, learner, setting, **options):
    result = mm.simulate(bandit, learner, setting, workers=1, checkpoints=1, **options)
    return result.regret[:, -1].mean()


@pytest.mark.parametrize("name", sorted(PROMPT))
def test_a_learner_that_needs_prompt_answers_refuses_a_delay(name):
    bandit, setting = home_ground(name, delay=1)
    with pytest.raises(ValueError, match="before it plays the next"):
        SHIPPED[name](bandit.rules(setting, 100), 0, 0)


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("flaw", ["partial", "misread"])
def test_a_flawed_sight_is_refused_or_played_as_hidden_actions(name, flaw):
    bandit, hidden = home_ground(name, sees=False)
    partial_sight = np.tri(len(bandit.arms))
    flawed = hidden.replaced(
        **({"sees": partial_sight} if flaw == "partial" else {"sees": True, "misread": 0.3})
    )
    if name in SIGNALLERS or name == "PooledIMED":
        with pytest.raises(ValueError, match="through actions"):
            SHIPPED[name](bandit.rules(flawed, 100), 0, 0)
    else:
        run = partial(mm.replay, bandit, SHIPPED[name], horizon=60, compiled=False)
        np.testing.assert_array_equal(run(flawed).rewards, run(hidden).rewards)


@crossed(name=PATIENT, delay=[1, 4, 9])
def test_a_delay_costs_about_its_length(name, delay):
    bandit, prompt = home_ground(name)
    run = partial(regret, bandit, SHIPPED[name], horizon=800, runs=2, compiled=False)
    # Play that has learnt nothing loses more than 500.
    assert run(prompt.replaced(delay=delay)) < 1.2 * run(prompt) + 40 + 12 * delay


@pytest.mark.parametrize("name", PATIENT)
def test_a_delay_may_outlast_the_horizon(name):
    bandit, setting = home_ground(name, delay=50)
    assert np.isfinite(regret(bandit, SHIPPED[name], setting, horizon=40, compiled=False))


COMPILED = "recommended", "TacitTrials", "PooledIMED"


@pytest.mark.parametrize("name", [x if x in COMPILED else exhaustive(x) for x in PATIENT])
def test_compiled_play_under_a_delay_is_the_same(name):
    for delay in (2, 15):
        bandit, setting = home_ground(name, delay=delay)
        assert_compiles_alike(bandit, SHIPPED[name], setting, horizon=300, checkpoints=300, runs=2)


@crossed(
    name=["MUCB", "KLUCB", "IMED", "TVKLUCB", "RoundRobinKLUCB", "Greedy", "recommended"],
    search=[None, TwoCaps],
    arms=[(2, 3), (6, 6)],
    delay=[1, 7, 50],
)
def test_a_quick_search_finds_what_a_scan_does_under_a_delay(name, search, arms, delay):
    def with_search(search, learner, rules, *arguments):
        agent = learner(rules, *arguments)
        agent._search = search(rules.joint_arms)
        return agent

    # `TwoCaps` is otherwise met only among thousands of joint arms.
    learner = LEARNERS[name]
    if search and learner not in (agents.TVKLUCB, agents.RoundRobinKLUCB):
        learner = partial(with_search, search, learner)
    bandit = mm.Bernoulli(np.random.default_rng(1).uniform(0.1, 0.9, arms))
    quick, scanned = (
        history_of(bandit, one, mm.Setting(delay=delay), 250).joint_arms
        for one in (learner, partial(with_search, Scan, learner))
    )
    np.testing.assert_array_equal(quick, scanned)


def assert_credits(statistics, means):
    credited = {n: arm.mean for n, arm in enumerate(statistics) if arm.pulls}
    assert credited == pytest.approx(dict(enumerate(means.ravel())))


@pytest.mark.parametrize("name", ["MUCB", "Thompson", "MDSEE", "DisCo", "TacitTrials"])
@pytest.mark.parametrize("delay", [1, 5, 20])
def test_late_rewards_without_noise_give_the_true_means(name, delay):
    table = mm.Gaussian(FIRST, 0, reward_range=(0, 1))
    env, team = start(table, LEARNERS[name], mm.Setting(delay=delay), 200)
    play(env, team, 200)
    assert_credits(team[0].statistics, FIRST)


def test_tempering_does_not_delay_a_reward_again():
    class Notes(mm.JointAgent):
        def choose(self, t):
            if t % 5 == 0:
                self.commit(t + 1)
            return t % 6

        def learn(self, t, joint_arm, reward):
            notes.append((t, joint_arm))

    notes = []
    env, team = start(
        mm.Pareto(FIRST.ravel(), 2), partial(Tempered, learner=Notes), "symmetric(delay=3)", 12
    )
    play(env, team, 12)
    assert notes == [(t, t % 6) for t in (1, 2, 3, 4, 7, 8, 9)]


@pytest.mark.parametrize("name", ["MDSEE", "MHTDSEE"])
def test_a_schedule_keeps_to_its_rounds_and_then_uses_the_late_rewards(name):
    table = mm.Gaussian([[0.1, 0.2], [0.3, 0.4]], 0, reward_range=(0, 1))
    prompt, late = (
        history_of(table, LEARNERS[name], mm.Setting(delay=delay), 600).joint_arms
        for delay in (0, 30)
    )
    np.testing.assert_array_equal(late[100:], prompt[100:])


def test_a_long_commitment_is_made_again_when_the_rewards_have_arrived():
    learner = partial(agents.DisCo, min_gap=100)
    late = history_of(mm.Gaussian(FIRST[::-1], 0), learner, mm.Setting(delay=10), 40).joint_arms
    assert late[16:].tolist() == [3] * 24


def test_a_new_epoch_of_elimination_ignores_the_old_ones_late_rewards():
    learner = partial(agents.TacitElimination, first_epoch=5)
    env, team = start(mm.Gaussian(FIRST, 0, reward_range=(0, 1)), learner, mm.Setting(delay=8), 56)
    play(env, team, 56)
    assert team[0].epoch_sweeps > 5
    assert_credits(team[0].statistics, FIRST)


@crossed(rewards=["independent", (0, 0, 1)], delay=[0, 3])
def test_reports_reach_all_alike_and_count_each_draw_once(rewards, delay):
    env, team = start(TRIO, agents.PooledIMED, mm.Setting(True, rewards, delay), 1500)
    play(env, team, 1500)
    public = [[(arm.pulls, arm.mean) for arm in agent.statistics] for agent in team]
    assert public[0] == public[1] == public[2]
    assert team[0].pool == env.rules.rewards_per_round
    for (pulls, mean), truth in zip(public[0], TRIO.means.ravel(), strict=True):
        assert abs(mean - truth) < 1.5 / np.sqrt(pulls)


@pytest.mark.parametrize(
    ("setting", "picked"),
    [
        ("symmetric(delay=1000)", "PatientIMED"),
        (mm.Setting(RING, misread=0.5), "SharpIMED"),
        (mm.Setting(True, [0, 0, 1]), "PooledIMED"),
        ("reward_asymmetry(delay=20)", "PooledIMED"),
        ("reward_asymmetry(delay=200)", "TacitTrials"),
        ("reward_asymmetry(misread=0.01)", "TacitTrials"),
        (mm.Setting(RING, [0, 0, 1]), "TacitTrials"),
        ("reward_asymmetry(delay=1000)", "TacitElimination"),
    ],
)
def test_what_recommended_picks_on_a_table(setting, picked):
    assert type(recommended(TRIO.rules(setting, 10**5), 0)).__name__ == picked


def test_players_with_a_choice_who_share_a_draw_need_no_protocol():
    rules = mm.Bernoulli(FIRST[:, None]).rules(mm.Setting(True, [0, 1, 0]), 100)
    assert type(recommended(rules, 1)) is agents.SharpIMED


def test_a_delay_adds_to_the_regret_and_late_actions_beat_hidden_ones():
    run = partial(regret, mm.problems.random_bernoulli(3, 2), recommended, horizon=10_000, runs=40)
    prompt = run("full_asymmetry")
    for delay in (30, 300):
        assert run(f"full_asymmetry(delay={delay})") < prompt + 100 + 1.5 * delay
    assert run("reward_asymmetry(delay=20)") < 0.75 * run("full_asymmetry(delay=20)")


def test_awaited_rewards_keep_a_team_in_step_from_repeating_its_tries():
    problem = mm.problems.random_bernoulli(5, 2)
    run = partial(regret, problem, recommended, horizon=5000, runs=20)
    assert run("symmetric(delay=60)") < run("symmetric") + 60


@crossed(preset=mm.SETTINGS, delay=[3, 100])
def test_recommended_learns_heavy_tails_under_a_delay(preset, delay):
    bandit, setting = mm.Pareto(TABLE.means * 4, 2), f"{preset}(delay={delay})"
    run = partial(regret, bandit, setting=setting, horizon=1500, compiled=False)
    assert run(learner=recommended) < run(learner=agents.UniformRandom) / 3


@pytest.mark.parametrize("name", ["TotalThompson", "TacitThompson"])
def test_late_totals_without_noise_lead_to_the_best_joint_arm(name):
    means = np.random.default_rng(2).uniform(0.1, 0.9, (2, 4))
    table = mm.Gaussian(means, 0, reward_range=(0, 1))
    on_channels = name == "TotalThompson"
    bandit = mm.Collision(table) if on_channels else mm.Factored([((0, 1), table)])
    history = history_of(bandit, SHIPPED[name], "symmetric(delay=7)", 400)
    assert (history.actions[300:] == bandit.best_arm).all()


@crossed(feedback=["all", "own", "team"], preset=mm.SETTINGS)
def test_recommended_learns_a_graph_under_a_delay(feedback, preset):
    graph = mm.Factored([((0, 1), TABLE), ((2, 1), TABLE)], feedback=feedback)
    run = partial(regret, graph, setting=f"{preset}(delay=3)", horizon=800, compiled=False)
    assert run(learner=recommended) < run(learner=agents.UniformRandom) / 2


def test_recommended_plays_late_channels_only_with_a_common_reward():
    late = recommended(CHANNELS.rules("action_asymmetry(delay=2)", 100), 0)
    assert type(late) is agents.TotalThompson
    with pytest.raises(ValueError, match="nothing that suits shared channels"):
        recommended(CHANNELS.rules("full_asymmetry(delay=2)", 100), 0)


class Coins(mm.Game):
    def __init__(self, arms=TABLE.arms):
        super().__init__(arms, reward_values=(0, 1), stationary=True)
        self.means = TABLE.means

    def reward(self, t, arms, rng):
        return float(rng.random() < self.means[arms])

    def gap(self, t, arms):
        return self.means.max() - self.means[arms]


@pytest.mark.parametrize("setting", [*mm.SETTINGS, "full_asymmetry(delay=5)"])
def test_recommended_plays_a_stationary_game(setting):
    assert regret(Coins(), recommended, setting, horizon=1000, compiled=False) < 150


@pytest.mark.parametrize(
    ("game", "advice"), [(Switch(), "stationary=True"), (Coins((10,) * 8), "IndependentUCB")]
)
def test_recommended_says_what_to_try_on_other_games(game, advice):
    with pytest.raises(ValueError, match=f"nothing that suits.*{advice}"):
        mm.simulate(game, recommended, horizon=10)


@crossed(name=[name for name in LEARNERS if name != "recommended"], setting=mm.SETTINGS)
def test_table_learners_play_games(name, setting):
    games = [Switch()] if name in ("KLUCBMC", "TVKLUCB", "MarkovIMED") else [Switch(), Signals()]
    for game in games:
        assert 0 < regret(game, LEARNERS[name], setting, horizon=60, compiled=False) < 60
