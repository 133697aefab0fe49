import copy
import functools
import io
import itertools
import random
import sys
import threading
from random import uniform

import gymnasium
import numpy as np
import pytest

import mmab_env as mm
from mmab_env.experiments.study.user_code import importing_from

PAYOFFS = mm.Gaussian([[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]], std=0)


def pulls(agent, horizon=6, runs=2, seed=0):
    return mm.simulate(PAYOFFS, agent, horizon=horizon, runs=runs, seed=seed, workers=1).pulls


def test_a_policy_gets_what_the_environment_shows_starting_with_the_reset():
    shown = [[1, 0, 0, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 1, np.float32(0.9)]]

    def spy(observation):
        assert observation.tolist() == shown.pop(0)
        return np.array([2])

    team = [mm.from_policy(lambda observation: 1), mm.from_policy(spy)]
    assert pulls(team, horizon=2, runs=1).tolist() == [[[0, 0, 0], [0, 0, 2]]]


class Counter:
    rounds = 0

    def __call__(self, observation):
        self.rounds += 1
        return int(self.rounds > 2)


def count(observation, rounds):
    rounds = (rounds or 0) + 1
    return int(rounds > 2), rounds


def closure_counter():
    rounds = 0

    def advance():
        nonlocal rounds
        rounds += 1

    def policy(observation):
        advance()
        return int(rounds > 2)

    return policy


def bound_counter():
    history = []
    remember = history.append
    return lambda observation: remember(observation) or int(len(history) > 2)


def default_counter(observation, history=[]):  # noqa: B006
    history.append(observation)
    return int(len(history) > 2)


class ClassCounter:
    history = []

    def __call__(self, observation):
        self.history.append(observation)
        return int(len(ClassCounter.history) > 2)


ROUNDS = 0


def advance_global():
    global ROUNDS
    ROUNDS += 1


def global_counter(observation):
    advance_global()
    return int(ROUNDS > 2)


@pytest.mark.parametrize(
    "agent",
    [
        mm.from_policy(closure_counter()),
        mm.from_policy(bound_counter()),
        mm.from_policy(default_counter),
        mm.from_policy(global_counter),
        mm.from_policy(functools.partial(default_counter, history=[])),
        mm.from_policy(Counter()),
        mm.from_policy(ClassCounter()),
        mm.from_policy(Counter().__call__),
        mm.from_policy(count, recurrent=True),
    ],
)
def test_memory_belongs_to_one_player_and_one_run(agent):
    assert pulls(agent).tolist() == [[[2, 0, 0], [0, 4, 0]]] * 2
    mm.testing.check_agent(agent, "full_asymmetry")


def test_each_player_has_its_own_cache():
    @functools.cache
    def seen():
        return []

    def policy(observation):
        seen().append(observation)
        return len(seen()) % 2

    assert pulls(mm.from_policy(policy)).tolist() == [[[3, 0, 0], [0, 3, 0]]] * 2
    assert seen() == []


def test_asking_twice_does_not_advance_the_policy():
    agent = mm.from_policy(Counter())(PAYOFFS.rules("symmetric", 9), 0, 0)
    assert [agent.act() for _ in range(4)] == [0] * 4


class Coin:
    def __init__(self, rng):
        self.rng = rng

    def __call__(self, observation):
        return int(self.rng.random() < 0.25)


class SelfCopyingCoin(Coin):
    def __deepcopy__(self, memo):
        return Coin(copy.deepcopy(self.rng, memo))


class ImportedCoin:
    def __call__(self, observation):
        return int(uniform(0, 1) < 0.25)


def closure_coin(draw):
    return lambda observation: int(draw() < 0.25)


RNG = np.random.default_rng(0)


class GlobalCoin:
    def __call__(self, observation):
        return int(RNG.random() < 0.25)


@pytest.mark.parametrize(
    "agent",
    [
        mm.from_policy(closure_coin(np.random.default_rng(0).random)),
        mm.from_policy(closure_coin(random.Random(0).random)),
        mm.from_policy(closure_coin(lambda: RNG.random())),
        mm.from_policy(closure_coin(lambda: RNG.spawn(1)[0].random())),
        mm.from_policy(closure_coin(lambda: np.random.random())),  # noqa: NPY002
        mm.from_policy(closure_coin(lambda: random.random())),
        mm.from_policy(closure_coin(gymnasium.spaces.Box(0, 1, ()).sample)),
        mm.from_policy(SelfCopyingCoin(np.random.default_rng(0))),
        mm.from_policy(Coin(np.random.default_rng(0))),
        mm.from_policy(Coin(np.random.RandomState(0))),
        mm.from_policy(Coin(random.Random(0))),
        mm.from_policy(ImportedCoin()),
        mm.from_policy(GlobalCoin()),
        mm.from_policy(lambda _: [0.75, 0.25], probabilities=True),
    ],
)
def test_random_policies_draw_independently_and_by_the_seed(agent):
    def play(seed, horizon=200):
        bandit = mm.Bernoulli(np.zeros((2, 2)))
        return mm.simulate(bandit, agent, horizon=horizon, runs=2, seed=seed, workers=1).pulls

    first = play(0, 2000)
    np.testing.assert_allclose(first.mean(0) / 2000, np.array([[9, 3], [3, 1]]) / 16, atol=0.03)
    assert play(0).tolist() == play(0).tolist() != play(1).tolist()
    assert first[0].tolist() != first[1].tolist()


def test_the_callers_generators_are_left_alone():
    def draws():
        return np.random.random(), random.random(), RNG.random()  # noqa: NPY002

    def after(agent):
        np.random.seed(1)  # noqa: NPY002
        random.seed(1)
        RNG.bit_generator.state = np.random.PCG64(1).state
        pulls(agent)
        return draws()

    assert after(mm.from_policy(lambda _: int(sum(draws()) > 1))) == after(mm.from_policy(min))
    assert after(mm.from_policy(ImportedCoin()))[1] == random.Random(1).random()


def test_handles_that_cannot_be_copied_are_shared():
    lock, log = threading.Lock(), io.StringIO()

    def policy(observation):
        with lock:
            return log.write("x")

    assert pulls(mm.from_policy(policy))[:, 1, 1].tolist() == [6, 6]
    assert log.getvalue() == "x" * 24


def taking_turns():
    arms = (t % 2 for t in range(100))
    return lambda observation: next(arms)


class Cycling:
    def __init__(self):
        self.arms = itertools.cycle([0, 1])

    def __call__(self, observation):
        return next(self.arms)


def looks_up(observation):
    return globals()["ROUNDS"]


@pytest.mark.parametrize("policy", [taking_turns(), Cycling(), looks_up])
def test_memory_that_cannot_be_copied_is_refused(policy):
    with pytest.raises(TypeError, match="factory=True"):
        pulls(mm.from_policy(policy))


@pytest.mark.parametrize("factory", [taking_turns, Cycling])
def test_a_factory_builds_a_policy_for_each_player_and_run(factory):
    agent = mm.from_policy(factory, factory=True)
    assert pulls(agent, horizon=5).tolist() == [[[3, 0, 0], [0, 2, 0]]] * 2


def test_a_factory_must_return_a_policy():
    with pytest.raises(TypeError, match="must return a policy, not 1"):
        pulls(mm.from_policy(lambda: 1, factory=True))


LAZY = pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")


@pytest.mark.parametrize(
    ("above", "inside"),
    [
        ("from memory import SEEN", ""),
        ("import memory", "SEEN = memory.SEEN"),
        ("", "from memory import SEEN"),
        ("", "import memory; SEEN = memory.SEEN"),
        pytest.param("lazy from memory import SEEN", "", marks=LAZY),
        pytest.param("lazy import memory", "SEEN = memory.SEEN", marks=LAZY),
    ],
)
def test_memory_in_another_module_belongs_to_one_player(above, inside, tmp_path):
    (tmp_path / "memory.py").write_text("SEEN = []")
    body = f"    {inside}\n    SEEN.append(observation)\n    return int(len(SEEN) > 2)"
    (tmp_path / "acting.py").write_text(f"{above}\ndef policy(observation):\n{body}")
    with importing_from([tmp_path]) as find:
        agent = mm.from_policy(find("acting:policy"))
        assert pulls(agent).tolist() == [[[2, 0, 0], [0, 4, 0]]] * 2
        mm.testing.check_agent(agent, "full_asymmetry", horizon=6)
        assert find("memory:SEEN") == []


def test_equal_arms_folds_as_the_environment_does():
    assert pulls(mm.from_policy(lambda _: 5, equal_arms=True))[0].tolist() == [[0, 0, 0], [0, 0, 6]]
    certain = mm.from_policy(lambda _: np.eye(6)[4], probabilities=True, equal_arms=True)
    assert pulls(certain)[0].tolist() == [[0, 6, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (2, {}, "player_0's action must be from 0 to 1"),
        (0.5, {}, "whole number"),
        (6, {"equal_arms": True}, "from 0 to 5"),
        ((0, None), {}, "recurrent=True"),
        ([0.5, 0.5], {}, "probabilities=True"),
        (0, {"recurrent": True}, r"\(action, state\)"),
        ([0.5, 0.5], {"probabilities": True}, "player_1's policy must return 3 probabilities"),
        ([2.0, -1.0], {"probabilities": True}, "2 probabilities"),
        ([0.3, 0.3], {"probabilities": True}, "sum to 1"),
        ([np.nan, 1], {"probabilities": True}, "sum to 1"),
    ],
)
def test_a_wrong_output_is_named(output, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pulls(mm.from_policy(lambda *_: output, **options))


def test_a_policy_must_be_callable():
    with pytest.raises(TypeError, match="policy must be a function"):
        mm.from_policy([0, 1])


def test_a_function_imported_from_random_draws_as_a_generator_of_the_policys_own_does():
    own = random.Random()
    imported = mm.from_policy(lambda observation: int(uniform(0, 2)))
    held = mm.from_policy(lambda observation: int(own.uniform(0, 2)))
    assert pulls(imported, horizon=50).tolist() == pulls(held, horizon=50).tolist()


def test_a_deep_copy_of_a_player_does_not_share_the_memory_in_its_class():
    class Remembering:
        calls = 0

        def __call__(self, observation):
            Remembering.calls += 1
            return Remembering.calls - 1

    player = mm.from_policy(Remembering())(PAYOFFS.rules(None, 5), 0, 0)
    assert copy.deepcopy(player).act() == player.act() == 0
