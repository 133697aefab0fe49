"""A BenchMARL task, and a callback that logs the regret of its evaluations."""

# mypy: disable-error-code="import-not-found, misc"

import pickle
from collections.abc import Callable
from statistics import fmean
from typing import Any

from benchmarl.environments import TaskClass
from benchmarl.experiment import Callback
from tensordict import TensorDict
from torchrl.data import Composite

from ..core.files import slug
from ..core.seeding import checked_seed
from ..core.setting import SettingLike
from ..entries import ProblemLike
from ..envs.parallel import DEFAULT_BANDIT
from ..envs.vector import BanditVectorEnv
from ..snapshots import dumps
from .torchrl import BatchedEnv


class _EvaluationEnv(BatchedEnv):
    """Draws other noise and instances than a training environment with the same seed."""

    def _set_seed(self, seed: int | None) -> None:
        super()._set_seed(None if seed is None else checked_seed(seed) + 2**64)


class BanditTask(TaskClass):
    """A bandit as the `task` of a BenchMARL `Experiment`.

    Every copy of the game meets noise and instances of its own, and evaluation meets others than
    training does. The mean regret of training episodes is logged as `collection/regret_mean`.

    Args:
        bandit: A bandit or a `mm.Game`, a function that draws one for each episode, or a name.
        setting: A `mm.Setting`, its name or a mapping. The default is the bandit's usual one.
        max_cycles: The rounds in each episode.
        equal_arms: Whether to give all players the same number of actions, as `mm.equal_arms` does.
        player_id: Whether each observation says whose it is. It is on by default, because
            BenchMARL shares a group's weights unless it is told otherwise.
    """

    def __init__(
        self,
        bandit: ProblemLike = DEFAULT_BANDIT,
        setting: SettingLike | None = None,
        max_cycles: int = 1000,
        *,
        equal_arms: bool = False,
        player_id: bool = True,
    ) -> None:
        options = {"equal_arms": equal_arms, "player_id": player_id}
        rules = BanditVectorEnv(bandit, setting, 1, max_cycles, **options).rules
        # BenchMARL writes the config into its logs, and the task's name into a folder's name.
        config = {"setting": str(rules.setting), "max_cycles": rules.horizon, **options}
        super().__init__(slug(rules.setting), config)
        # BenchMARL saves tasks with the standard pickle, which refuses most bandit functions.
        self._pickled_bandit = dumps(bandit)
        self._evaluation_is_next = True

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], BatchedEnv]:
        # Unless it is batched, BenchMARL builds all copies of an environment from one seed.
        # An experiment asks twice with one seed: for evaluation, and then for training.
        form = _EvaluationEnv if self._evaluation_is_next else BatchedEnv
        self._evaluation_is_next = not self._evaluation_is_next

        def build() -> BatchedEnv:
            bandit = pickle.loads(self._pickled_bandit)
            copies = BanditVectorEnv(bandit, num_envs=num_envs, **self.config)
            return form(copies, seed, device, report_regret=True)

        return build

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def max_steps(self, env: BatchedEnv) -> int:
        return int(self.config["max_cycles"])

    def group_map(self, env: BatchedEnv) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: BatchedEnv) -> Composite:
        spec = env.full_observation_spec_unbatched
        return Composite({group: spec[group] for group in env.group_map})

    def state_spec(self, env: BatchedEnv) -> Composite:
        return Composite(state=env.full_observation_spec_unbatched["state"])

    def action_spec(self, env: BatchedEnv) -> Composite:
        return env.full_action_spec_unbatched

    def info_spec(self, env: BatchedEnv) -> None:
        return None

    def action_mask_spec(self, env: BatchedEnv) -> None:
        return None

    def has_render(self, env: BatchedEnv) -> bool:
        return False

    @staticmethod
    def log_info(batch: TensorDict) -> dict[str, float]:
        regrets = batch["next", "regret"][batch["next", "done"]]
        return {"collection/regret_mean": regrets.mean().item()} if len(regrets) else {}

    @staticmethod
    def env_name() -> str:
        return "mmab"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BanditTask)
            and self.config == other.config
            and self._pickled_bandit == other._pickled_bandit
        )


class LogEvaluationRegret(Callback):
    """A callback that logs the mean regret of each evaluation as `eval/regret_mean`.

    Pass `callbacks=[LogEvaluationRegret()]` to the `Experiment`.
    """

    def on_evaluation_end(self, rollouts: list[TensorDict]) -> None:
        regret = fmean(rollout["next", "regret"][-1].item() for rollout in rollouts)
        self.experiment.logger.log({"eval/regret_mean": regret}, self.experiment.n_iters_performed)
