"""`check_env` under each part of a `Setting`: ours pass, and a planted leak is named."""

import numpy as np
import pytest
from exhaustive import crossed
from gymnasium.spaces import Box
from own_games import Signals, fresh_switch
from pettingzoo.utils import BaseParallelWrapper

import mmab_env as mm
from mmab_env.testing import ConformanceError, check_env

pytestmark = pytest.mark.usefixtures("steady_episodes")

BANDITS = {
    "table": mm.Gaussian(np.linspace(0.11, 0.93, 12).reshape(2, 3, 2), 0.1),
    "graph": mm.problems.chain(3, "own"),
    "channels": mm.problems.nine_channels(3, "sensing"),
    "game": Signals(3),
}
RING = mm.Setting([[1, 1, 0], [0, 1, 1], [1, 0, 1]], "independent")
LABELS = mm.Setting(rewards=["a", "b", "a"])
LATE = mm.Setting(True, "independent", delay=2)
MISREAD = mm.Setting(True, misread=0.5)
ALL = RING.replaced(delay=1, misread=0.5)


def ours(bandit, setting):
    return mm.parallel_env(BANDITS[bandit], setting, max_cycles=30)


class Shows(BaseParallelWrapper):
    """Appends `number(self)` to player 0's observation. `past` has (arms, rewards, views)."""

    def __init__(self, env, number):
        super().__init__(env)
        self.number = number
        self.space = Box(-1e6, 1e6, (env.observation_space("player_0").shape[0] + 1,))

    def observation_space(self, agent):
        return self.space if agent == "player_0" else self.env.observation_space(agent)

    def reset(self, seed=None, options=None):
        views, infos = self.env.reset(seed=seed)
        self.past = [([0] * 3, [0.0] * 3, views)] * 4
        return self.extended(views), infos

    def step(self, actions):
        views, rewards, *rest = self.env.step(actions)
        self.past.append(([*actions.values()], [*rewards.values()], views))
        return self.extended(views), rewards, *rest

    def extended(self, views):
        return views | {"player_0": np.append(views["player_0"], np.float32(self.number(self)))}


class Delays(BaseParallelWrapper):
    """Holds back the views and rewards of a prompt environment for two rounds, but for a `leak`."""

    def __init__(self, env, leak=None):
        super().__init__(env)
        self.leak = leak

    def reset(self, seed=None, options=None):
        views, infos = self.env.reset(seed=seed)
        self.past = [{"views": views, "rewards": dict.fromkeys(views, 0.0)}] * 2
        return views, infos

    def step(self, actions):
        views, rewards, *flags, infos = self.env.step(actions)
        self.past.append(now := {"views": views, "rewards": rewards})
        due = self.past[-3] | {"infos": infos}
        if self.leak and len(self.past) > 8:
            due[self.leak] = now.get(self.leak, {name: {"pending": rewards} for name in views})
        return due["views"], due["rewards"], *flags, due["infos"]


class Unrelated(BaseParallelWrapper):
    """Hides that the environment is ours, so that the check cannot stage anything."""

    @property
    def unwrapped(self):
        return self


def own_past(env):
    view = env.past[-2][2]["player_0"]
    return view @ np.arange(len(view)) + env.past[-1][1][0] + len(env.past)


@crossed(
    bandit=list(BANDITS),
    setting={"ring": RING, "labels": LABELS, "late": LATE, "misread": MISREAD, "all": ALL},
)
def test_our_environments_pass_under_an_honest_wrapper(bandit, setting):
    if (bandit, setting) == ("channels", LABELS):
        with pytest.raises(ValueError, match="rewards"):
            ours(bandit, setting)
    else:
        check_env(Shows(ours(bandit, setting), own_past), setting)


@crossed(family=[mm.Bernoulli, lambda means: mm.Gaussian(means, 0.2)], setting=[LATE, ALL])
def test_an_unrelated_environment_passes(family, setting):
    check_env(Unrelated(mm.parallel_env(family(BANDITS["table"].means), setting, 30)), setting)


def arm_of(player, lag=0):
    return lambda env: env.past[-1 - lag][0][player]


LEAKS = {
    "matrix": (RING, arm_of(2), "other players' actions"),
    "matrix, misread": (ALL, arm_of(2, lag=1), "other players' actions"),
    "early action": (LATE, arm_of(1, lag=1), "player_1's action of round 1 or later in round 2"),
    "true action": (MISREAD, arm_of(1), "player_1's true action"),
    "true action, later": (ALL, arm_of(1, lag=2), "player_1's true action"),
}


@crossed(bandit=list(BANDITS), leak=LEAKS)
def test_an_action_that_shows_is_named(bandit, leak):
    setting, number, message = leak
    with pytest.raises(ConformanceError, match=f"player_0's observation leaks {message}"):
        check_env(Shows(ours(bandit, setting), number), setting)


@crossed(bandit=["table", "graph"], setting=[LABELS, LABELS.replaced(sees=True, misread=0.5)])
def test_a_draw_may_not_be_seen_across_labels(bandit, setting):
    with pytest.raises(ConformanceError, match="player_0's observation leaks other players' rew"):
        check_env(Shows(ours(bandit, setting), lambda env: env.past[-1][1][1]), setting)


@crossed(
    bandit=["table", "graph"],
    case={
        "shared": (LABELS.replaced(rewards="common"), LABELS, "player_0 and player_1 got a common"),
        "split": (LABELS.replaced(rewards="independent"), LABELS, "for equal labels, but round"),
        "blind": (RING.replaced(sees=False), RING, "player_0's observation hides player_1's"),
        "prompt": (LATE.replaced(delay=1), LATE, "before the delay of 2 has passed"),
        "slow": (LATE.replaced(delay=3), LATE, "a delay of 3, not of 2"),
        "sharp": (MISREAD.replaced(misread=0.1), MISREAD, "true action"),
        "blurred": (MISREAD, "symmetric", "misread=0.5, not 0"),
        "unread": (MISREAD.replaced(sees=False), MISREAD, "hides player_.'s action"),
    },
)
def test_another_setting_than_is_claimed(bandit, case):
    actual, claimed, message = case
    with pytest.raises(ConformanceError, match=message):
        check_env(ours(bandit, actual), claimed)


@crossed(bandit=list(BANDITS))
def test_a_wrapper_may_add_the_delay(bandit):
    check_env(Delays(ours(bandit, "reward_asymmetry")), {"name": "reward_asymmetry", "delay": 2})


EARLY = {
    "views": "observation leaks .* before the delay",
    "rewards": "reward leaks .* before the delay",
    "infos": "infos of round 7 leak",
}


@crossed(bandit=[*BANDITS, "unrelated"], leak=list(EARLY))
def test_nothing_may_arrive_early_even_in_later_rounds(bandit, leak):
    prompt = ours(bandit if bandit in BANDITS else "table", "reward_asymmetry")
    env = Delays(prompt if bandit in BANDITS else Unrelated(prompt), leak)
    with pytest.raises(ConformanceError, match=EARLY[leak]):
        check_env(env, LATE)


def test_what_cannot_be_judged_is_refused():
    with pytest.raises(ValueError, match="before anything arrives"):
        check_env(ours("table", "symmetric"), "symmetric(delay=30)")


@pytest.mark.parametrize(
    ("number", "message"),
    [
        (lambda env: env.past[-1][2]["player_1"][-2], "other players' contexts: after reset"),
        (lambda env: env.unwrapped.regret, "the regret"),
    ],
)
def test_a_wrapper_around_a_game_may_not_show_more(number, message):
    with pytest.raises(ConformanceError, match=message):
        check_env(Shows(ours("game", "symmetric"), number), "symmetric")


def test_a_wrapper_may_not_hide_the_context():
    class Blanks(Shows):
        def extended(self, views):
            views["player_0"][-3:-1] = 0
            return super().extended(views)

    with pytest.raises(ConformanceError, match="player_0's observation hides its context"):
        check_env(Blanks(ours("game", "symmetric"), lambda _: 0), "symmetric")


def test_a_game_without_contexts_passes():
    check_env(mm.env(fresh_switch, "full_asymmetry", 10), "full_asymmetry")
