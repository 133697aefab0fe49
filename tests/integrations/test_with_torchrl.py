from math import nan

import pytest
import torch
from games import CONTEXTS, EVERY_MODEL, LATE, LATE_REWARDS, PAYOFFS, Clock
from torchrl.collectors import Collector
from torchrl.envs import (
    MarlGroupMapType,
    PettingZooWrapper,
    StepCounter,
    TransformedEnv,
    check_env_specs,
)

import mmab_env as mm
from mmab_env.integrations.torchrl import BatchedEnv


def test_the_example_learns(assert_example_learns):
    assert_example_learns("torchrl_ippo.py", ["IPPO"], brief=5)


@pytest.mark.parametrize("setting", mm.SETTINGS)
def test_both_routes_keep_to_their_specs(setting):
    problem = mm.problems.random_gaussian()
    check_env_specs(PettingZooWrapper(mm.parallel_env(problem, setting), return_state=True))
    check_env_specs(BatchedEnv(mm.vector_env(problem, setting, 4)))


def test_a_batched_rollout_pays_for_the_actions_and_ends_by_truncation():
    env = BatchedEnv(mm.vector_env(PAYOFFS, num_envs=5, max_cycles=3, equal_arms=True))
    rollout = env.rollout(7, break_when_any_done=False)
    first, second = rollout["player", "action"].unbind(-1)
    expected = torch.tensor(PAYOFFS.means.copy()).float()[first % 2, second % 3]
    for player in range(2):
        assert torch.equal(rollout["next", "player", "reward"][..., player, 0], expected)
        assert torch.equal(rollout["next", "player", "observation"][..., player, -1], expected)
    ends = [[False, False, True, False, False, True, False]] * 5
    assert rollout["next", "truncated"][..., 0].tolist() == ends
    assert rollout["next", "done"][..., 0].tolist() == ends
    assert not rollout["next", "terminated"].any()
    assert not rollout["player", "observation"][:, [0, 3, 6], :, -1].any()


def test_a_seed_fixes_the_first_episode_and_later_ones_differ():
    def instances(env):
        env.reset()
        return [bandit.means.tolist() for bandit in env.copies.bandits]

    env = BatchedEnv(mm.vector_env(mm.problems.random_bernoulli(), num_envs=2), seed=3)
    first = instances(env)
    assert instances(env) != first
    env.set_seed(3)
    assert instances(env) == first


@pytest.mark.parametrize("bandit", EVERY_MODEL)
def test_both_routes_take_every_model_and_unequal_arms(bandit):
    check_env_specs(BatchedEnv(mm.vector_env(bandit, num_envs=4, player_id=True)))
    groups = MarlGroupMapType.ONE_GROUP_PER_AGENT
    check_env_specs(PettingZooWrapper(mm.parallel_env(bandit, player_id=True), group_map=groups))


def test_players_with_unequal_arms_get_a_group_each():
    env = BatchedEnv(mm.vector_env(PAYOFFS, num_envs=5, max_cycles=4, player_id=True))
    assert env.group_map == {"player_0": ["player_0"], "player_1": ["player_1"]}
    assert [env.full_action_spec[name, "action"].n for name in env.group_map] == [2, 3]
    rollout = env.rollout(4)
    first, second = (rollout[name, "action"][..., 0] for name in env.group_map)
    expected = torch.tensor(PAYOFFS.means.copy()).float()[first, second]
    for player, name in enumerate(env.group_map):
        assert torch.equal(rollout["next", name, "reward"][..., 0, 0], expected)
        assert (rollout[name, "observation"][..., -3:-1] == torch.eye(2)[player]).all()


def test_regret_appears_after_the_last_round_and_never_before_a_policy():
    copies = mm.vector_env(PAYOFFS, num_envs=2, max_cycles=3)
    assert "regret" not in BatchedEnv(copies).reset()
    env, shown = BatchedEnv(copies, report_regret=True), []

    def first_arms(tensordict):
        shown.append(tensordict["regret"].clone())
        return tensordict.update(env.full_action_spec.zero())

    rollout = env.rollout(7, first_arms, break_when_any_done=False)
    expected = torch.tensor([[nan, nan, 2.4, nan, nan, 2.4, nan]] * 2)
    assert torch.allclose(rollout["next", "regret"][..., 0], expected, equal_nan=True)
    assert len(shown) == 7
    assert torch.stack(shown).isnan().all()
    check_env_specs(env)


def counting_steps(env, rounds):
    return TransformedEnv(env, StepCounter(rounds)).rollout(2 * rounds, break_when_any_done=False)


def truncating_the_rollout(env, rounds):
    return env.rollout(rounds, set_truncated=True)


def limiting_the_collector(env, rounds):
    frames = 2 * rounds * env.batch_size.numel()
    return next(iter(Collector(env, frames_per_batch=frames, max_frames_per_traj=rounds)))


@pytest.mark.parametrize("play", [counting_steps, truncating_the_rollout, limiting_the_collector])
def test_an_episode_that_is_cut_short_has_no_number_for_its_regret(play):
    def regrets(rounds):
        env = BatchedEnv(mm.vector_env(PAYOFFS, None, 3, 20), seed=0, report_regret=True)
        batch = play(env, rounds)
        assert batch["regret"].isnan().all()
        found = batch["next", "regret"][batch["next", "done"]]
        assert len(found) >= 3
        return found

    assert regrets(19).isnan().all()
    assert (regrets(20) > 0).all()


def test_a_step_after_the_end_is_refused():
    env = BatchedEnv(mm.vector_env(max_cycles=1))
    env.rollout(1)
    with pytest.raises(RuntimeError, match="episode ended"):
        env.rand_step()


def test_a_game_shows_its_contexts_from_the_start_and_pays_late():
    env = BatchedEnv(mm.vector_env(Clock(), LATE, 2, 2))
    check_env_specs(env)
    rollout = env.rollout(4, break_when_any_done=False)[1]
    assert rollout["player", "observation"][..., -3:-1].tolist() == CONTEXTS * 2
    assert rollout["next", "player", "reward"][:, 0, 0].tolist() == pytest.approx(LATE_REWARDS * 2)
