import numpy as np
import pytest
import torch
from trainer_examples import run_explorer

import mmab_env as mm

COINS = mm.Bernoulli(np.full((2, 2), 0.5))


@pytest.mark.parametrize(
    ("iterations", "share"), [(60, 0.95), pytest.param(300, 0.75, marks=pytest.mark.training)]
)
def test_the_recurrent_example_beats_random_play_on_new_instances(iterations, share, tmp_path):
    regret = run_explorer("recurrent_explorer.py", tmp_path, iterations)
    assert regret["recurrent"] < share * regret["random"]
    assert (tmp_path / "figures" / "recurrent_explorer.png").read_bytes().startswith(b"\x89PNG")


class Stateful(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.cell, self.memory = torch.nn.GRUCell(10, 2), None

    @torch.no_grad()
    def forward(self, observation):
        self.memory = self.cell(torch.from_numpy(observation), self.memory)
        return (5 * self.memory).softmax(-1)


def test_a_module_that_keeps_its_memory_is_not_shared():
    policy = Stateful()
    bandit = mm.problems.random_bernoulli((2, 2, 2))
    agent = mm.from_policy(policy, probabilities=True)
    mm.testing.check_agent(agent, "full_asymmetry", bandit=bandit, horizon=50)
    assert policy.memory is None


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_stock_module_is_given_tensors(dtype):
    layer = torch.nn.Linear(7, 2, dtype=dtype)
    with torch.no_grad():
        layer.weight.zero_()
        layer.bias.copy_(torch.tensor([1.0, 3.0]).log())
    agent = mm.from_policy(torch.nn.Sequential(layer, torch.nn.Softmax(-1)), probabilities=True)
    pulls = mm.simulate(COINS, agent, horizon=2000, workers=1).pulls[0]
    np.testing.assert_allclose(pulls / 2000, np.array([[1, 3], [3, 9]]) / 16, atol=0.03)


@pytest.mark.parametrize("generator", [None, torch.Generator()])
def test_the_seed_decides_pytorchs_draws(generator):
    agent = mm.from_policy(lambda _: torch.rand(1, generator=generator) < 0.5)
    state = torch.get_rng_state()
    first, again, other = (
        mm.simulate(COINS, agent, horizon=200, seed=seed, workers=1).pulls for seed in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert first.all()
    assert torch.equal(torch.get_rng_state(), state)


def test_a_tensor_is_an_action_in_every_form():
    bandit, one = mm.Gaussian([[0, 1], [2, 3]], 0), torch.tensor(1)
    parallel, equal = mm.parallel_env(bandit), mm.equal_arms(mm.parallel_env(bandit))
    flat, vector = mm.gym_env(bandit, flat_actions=True), mm.vector_env(bandit)
    for env in (parallel, equal, flat, vector):
        env.reset()
    for env in (parallel, equal):
        assert env.step({"player_0": 0, "player_1": one})[1]["player_0"] == 1
    assert flat.step(one)[1] == 1
    assert vector.step(torch.tensor([[0.0, 1.0]], requires_grad=True))[1].tolist() == [[1, 1]]


def test_tensors_that_share_their_memory_do_so_in_a_players_copy():
    table = torch.zeros(2, 2)
    column = table[:, 1]

    def policy(observation):
        column.add_(1)
        return table[1].argmax()

    team = mm.from_policy(policy)
    assert mm.simulate(mm.Bernoulli([[0, 0], [0, 1]]), team, horizon=2).final_regret == 0
    assert not table.any()


def test_a_parametrised_module_can_be_a_policy():
    bandit = mm.Bernoulli([[0, 0], [0, 1]])
    layer = torch.nn.Linear(bandit.rules(None, 1).layout.blank().size, 2)
    layer.bias.data = torch.tensor([0.0, 99.0])
    layer = torch.nn.utils.parametrizations.weight_norm(layer)
    team = mm.from_policy(torch.nn.Sequential(layer, torch.nn.Softmax(-1)), probabilities=True)
    assert mm.simulate(bandit, team, horizon=2).final_regret == 0
