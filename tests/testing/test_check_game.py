"""`check_game`: honest games pass, and each planted fault is named with its method and round."""

import itertools
import random
import time

import numpy as np
import pytest
from exhaustive import exhaustive
from own_games import FIRST, Signals, Switch, fresh_switch

import mmab_env as mm
from mmab_env.games.adapter import GameBandit
from mmab_env.testing import ConformanceError, check_agent, check_game

HORIZON = 120


class Coins(mm.Game):
    def __init__(self, arms=(2, 3), **declared):
        super().__init__(arms, **declared)
        self.count = 0

    def reward(self, t, arms, rng):
        return float(rng.random() < FIRST[arms])

    def gap(self, t, arms):
        return 0.9 - FIRST[arms]


def game(declared=None, **methods):
    return type("Planted", (Coins,), methods)(**declared or {})


def bells(std, shift=0):
    return lambda self, t, arms, rng: FIRST[arms] + shift + std * rng.standard_normal()


class Remembers(Coins):
    """Its context is `show(player, past)`, where each past round is a pair (arms, draws)."""

    def __init__(self, show):
        super().__init__(context_size=1)
        self.show, self.draws, self.past = show, [0.0, 0.0], [((0, 0), (0.0, 0.0))] * 3

    def reward(self, t, arms, rng):
        self.draws = [super().reward(t, arms, rng)] * 2
        return self.draws[0]

    def own_reward(self, t, arms, player, rng):
        self.draws[player] = super().reward(t, arms, rng)
        return self.draws[player]

    def move(self, t, arms, rng):
        self.past.append((arms, tuple(self.draws)))

    def context(self, t, player):
        return [self.show(player, self.past)]


class DrawsAhead(Coins):
    """Stationary, although each reward is settled before its round."""

    def start(self, rng):
        self.noise, self.unpicklable = rng.standard_normal(HORIZON), itertools.count()

    def reward(self, t, arms, rng):
        return FIRST[arms] + self.noise[t - 1]


class Typed(mm.Game):
    """A large game whose context is drawn once for each run."""

    def __init__(self):
        super().__init__((9,) * 5, context_size=64)

    def start(self, rng):
        self.types = rng.integers(2, size=64)

    def context(self, t, player):
        return self.types

    def reward(self, t, arms, rng):
        return rng.random()

    def gap(self, t, arms):
        return 0


class Exact(Remembers):
    def reward(self, t, arms, rng):
        self.draws = [FIRST[arms]] * 2
        return FIRST[arms]


def other_arm(player, past):
    return past[-1][0][1 - player]


def other_reward(player, past):
    return past[-1][1][1 - player]


def own_reward(player, past):
    return past[-1][1][player]


@pytest.mark.parametrize(
    ("honest", "setting"),
    [
        (Coins(stationary=True, reward_values=(0, 1)), None),
        (game({"noise_scale": 0.3, "stationary": True}, reward=bells(0.3)), "symmetric"),
        (DrawsAhead(noise_scale=1, stationary=True), "symmetric"),
        (Remembers(own_reward), None),
        (Remembers(lambda player, past: past[-1][0][player]), "symmetric(delay=2)"),
        (Remembers(lambda _, past: sum(sum(arms) for arms, _ in past) % 4), None),
        (Remembers(lambda _, past: len(past) % 2 * past[-1][0][0]), None),
        (Remembers(other_arm), "reward_asymmetry"),
        (Remembers(other_reward), "action_asymmetry"),
        (Remembers(lambda player, past: past[-3][0][1 - player]), {"sees": True, "delay": 2}),
        (Typed(), "action_asymmetry"),
        (Exact(lambda player, past: own_reward(player, past) > 0.35), "action_asymmetry"),
        (Signals(), "full_asymmetry"),
        exhaustive(Signals(12), None),
        exhaustive(Switch(), None),
        exhaustive(fresh_switch, None),
    ],
)
def test_an_honest_game_passes(honest, setting):
    check_game(honest, setting, horizon=HORIZON)


def counting(result):
    def method(self, *arguments):
        self.count += 1
        return result(self.count)

    return method


def stores_mean(self, t, arms, rng):
    self.count = FIRST[arms]
    return self.count


def from_clock(self, rng):
    self.count = int(time.time()) % 1000 / 1000


STATIONARY, NOISY = {"stationary": True}, {"noise_scale": 0.2}
FAULTS = {
    "reward uses the global random state of the random module in round 7": game(
        reward=lambda self, t, arms, rng: random.random() if t > 6 else 0
    ),
    r"start uses the global random state of numpy\.random before round 1": game(
        start=lambda self, rng: np.random.seed(0)  # noqa: NPY002
    ),
    "move uses the global random state of the random module in round 1": game(
        move=lambda *_: random.seed(0)
    ),
    "making the game uses the global": lambda rng: Coins(reward_range=(0, 1 + random.random())),
    "reward changed in round 1 between two runs": game(
        reward=lambda *_: np.random.default_rng().random()
    ),
    "gap changed in round 1 between two runs": game(
        start=from_clock, gap=lambda self, *_: self.count
    ),
    r"reward raised IndexError.* in round \d+, with the arms \(\d, 3\)": Coins((2, 4)),
    "must define gap": game(gap=mm.Game.gap),
    "reward returned nan in round 5": game(reward=lambda _, t, *rest: np.nan if t == 5 else 0),
    "own_reward returned 2.0 in round 1, which is outside": game(own_reward=lambda *_: 2),
    "reward returned 0.5 in round 9, which is not one of": game(
        {"reward_values": (0, 1)}, reward=lambda _, t, *rest: 0.5 * (t == 9)
    ),
    "context returned 1 numbers in round 1": game({"context_size": 2}, context=lambda *_: [0]),
    "context returned 121.0 in round 121": game(
        {"context_size": 1, "context_range": (0, HORIZON)}, context=lambda _, t, player: [t]
    ),
    r"gap returned -0.1 in round 77 for the arms \(1, 1\)": game(
        gap=lambda _, t, arms: -0.1 * ((t, arms) == (77, (1, 1)))
    ),
    r"reward has a standard deviation of 0\.[23]\d* in round 1": game(NOISY, reward=bells(0.28)),
    "reward has heavy tails": game(
        NOISY, reward=lambda self, t, arms, rng: 2.0 * (rng.random() < 0.003)
    ),
    r"reward averages 1\.\d+ .*in round.* must hold every mean": game(NOISY, reward=bells(0.2, 1)),
    r"gap for the arms .* and 1 in round \d+, but .* stationary": game(
        STATIONARY, gap=lambda _, t, arms: float(t > 50)
    ),
    "reward averages .* in rounds .* stationary": game(
        STATIONARY, reward=lambda _, t, arms, rng: float(rng.random() < 0.1 + 0.8 * (t > 60))
    ),
    "own_reward averages 1 for player_1 .* stationary": game(
        STATIONARY, own_reward=lambda _, t, arms, player, rng: player
    ),
    "reward changes the game.* in round 1": game(reward=counting(lambda count: 1 / count)),
    "gap changes the game.* in round 3": game(gap=counting(lambda count: count > 4)),
    "context changes the game": game({"context_size": 1}, context=counting(lambda count: [count])),
    "gap returns something else in round 1 under independent": game(
        reward=stores_mean, own_reward=lambda *_: 0, gap=lambda self, *_: 0.9 - self.count
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(message):
    with pytest.raises(ConformanceError, match=message):
        check_game(FAULTS[message], horizon=HORIZON)


@pytest.mark.parametrize(
    ("show", "setting", "message"),
    [
        (other_arm, None, r"player_0 other players' actions .* entries \[0\] of round 2"),
        (lambda _, past: sum(past[-2][0]) % 2, None, "actions .* of round 3"),
        (other_arm, mm.Setting([[1, 1], [0, 1]]), "player_1 other players' actions"),
        (other_arm, "symmetric(delay=1)", "other players' actions"),
        (other_arm, "symmetric(misread=0.1)", "other players' actions"),
        (other_reward, None, "player_0 other players' rewards .*'full_asymmetry'"),
        (lambda _, past: sum(past[-1][1]), "reward_asymmetry", "other players' rewards"),
        (own_reward, "symmetric(delay=4)", "player_0 rewards"),
    ],
)
def test_a_context_may_not_copy_what_is_hidden(show, setting, message):
    with pytest.raises(ConformanceError, match=f"context shows .*{message}"):
        check_game(Remembers(show), setting, horizon=HORIZON)


@mm.jit
class Overflows(mm.Game):
    """Python's integers grow without bound, and those of machine code do not."""

    def __init__(self):
        super().__init__((2, 3))
        self.word = 1

    def reward(self, t, arms, rng):
        return self.word % 7 / 7

    def gap(self, t, arms):
        return 0.0

    def move(self, t, arms, rng):
        self.word = self.word * 3


def test_a_game_may_not_fail_only_when_compiled():
    with pytest.raises(ConformanceError, match=r"compiled game raised OverflowError.* round 40"):
        check_game(Overflows(), "symmetric", horizon=HORIZON)


def test_a_game_must_give_the_same_numbers_compiled(monkeypatch):
    build, other = GameBandit.compiled_model, GameBandit(Switch(period=21))
    monkeypatch.setattr(GameBandit, "compiled_model", lambda _, __, *x: build(other, [other], *x))
    with pytest.raises(ConformanceError, match="something else in round 21 when it is compiled"):
        check_game(Switch(period=20), "symmetric", horizon=HORIZON)


def test_what_is_no_game_is_refused():
    with pytest.raises(TypeError, match="must be a Game"):
        check_game(mm.Bernoulli(FIRST))
    with pytest.raises(TypeError, match="so build one"):
        check_game(Coins)


class Follows(mm.Agent):
    """It cannot act until it has been shown the first context."""

    def observe_start(self, observation):
        self.arm = int(self.seen_context(observation)[0])

    def act(self):
        return self.arm

    def observe(self, observation, reward):
        self.observe_start(observation)


def test_an_agent_is_shown_the_first_context_in_every_replay():
    check_agent(Follows, {"sees": True, "delay": 2}, bandit=Signals(), horizon=30)


def test_an_agent_that_holds_an_iterator_is_told_what_to_do():
    class Cycles(Follows):
        def observe_start(self, observation):
            self.arm, self.arms = 0, itertools.cycle([0, 1])

    with pytest.raises(ConformanceError, match="Keep a list and a position"):
        check_agent(Cycles, mm.Setting(), bandit=Signals(), horizon=4)
