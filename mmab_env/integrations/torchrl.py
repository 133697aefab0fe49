"""A batched TorchRL environment on top of `vector_env`."""

# mypy: disable-error-code="import-not-found, misc"

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from ..core.seeding import checked_seed
from ..envs.vector import BanditVectorEnv

_GROUP = "player"

_ENDINGS = ("done", "terminated", "truncated")


class BatchedEnv(EnvBase):
    """A batched TorchRL environment that steps all copies of a `mm.vector_env` at once.

    If all players have the same number of actions, they form one group, "player". Otherwise each
    has a group of its own, named "player_0", "player_1" and so on. Critics can read "state".

    Args:
        copies: What `mm.vector_env` returns.
        seed: The seed of the first reset.
        device: Where the tensors are put. The rounds are always played on the CPU.
        report_regret: Whether to add the entry "regret". It is NaN until an episode's last round
            has been played, so no action can depend on it. It stays NaN in an episode that is cut
            short, as by a `StepCounter`.

    Attributes:
        group_map: The names of the players in each group.
    """

    def __init__(
        self,
        copies: BanditVectorEnv,
        seed: int | None = None,
        device: Any = "cpu",
        *,
        report_regret: bool = False,
    ):
        super().__init__(device=device, batch_size=[copies.num_envs])
        self.copies, self._report_regret = copies, report_regret
        self._set_seed(seed)
        counts = copies.action_counts
        names = [f"player_{player}" for player in range(len(counts))]
        self._columns = (
            {_GROUP: slice(0, len(names))}
            if len(set(counts)) == 1
            else {name: slice(player, player + 1) for player, name in enumerate(names)}
        )
        self.group_map = {group: names[columns] for group, columns in self._columns.items()}

        observations, actions, rewards = (Composite(shape=self.batch_size) for _ in range(3))
        for group, columns in self._columns.items():
            shape = (copies.num_envs, len(names[columns]))
            seen = _bounded(copies.player_observation_space)
            observations[group] = Composite(
                observation=seen.expand(*shape, *seen.shape), shape=shape
            )
            actions[group] = Composite(action=Categorical(counts[columns][0], shape), shape=shape)
            rewards[group] = Composite(reward=Unbounded((*shape, 1)), shape=shape)
        observations["state"] = _bounded(copies.state_space)
        if report_regret:
            observations["regret"] = Unbounded((copies.num_envs, 1))
        self.observation_spec, self.action_spec, self.reward_spec = observations, actions, rewards
        flag = Categorical(2, (copies.num_envs, 1), dtype=torch.bool)
        self.done_spec = Composite({key: flag.clone() for key in _ENDINGS}, shape=self.batch_size)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else checked_seed(seed)

    def _reset(self, tensordict: TensorDict | None = None, **_: Any) -> TensorDict:
        mask = None if tensordict is None else tensordict.get("_reset", None)
        options = None if mask is None else {"reset_mask": mask.cpu().numpy()}
        observations, _ = self.copies.reset(seed=self._next_seed, options=options)
        self._next_seed = None
        return self._output(observation=observations)

    def _step(self, tensordict: TensorDict) -> TensorDict:
        # An autoreset would pass for a round that paid nothing.
        self.copies.require_running()
        actions = [tensordict[group, "action"].cpu().numpy() for group in self._columns]
        observations, rewards, *_ = self.copies.step(np.concatenate(actions, axis=1))
        return self._output(observation=observations, reward=rewards[..., None].astype(np.float32))

    def _output(self, **by_player: NDArray[np.float32]) -> TensorDict:
        copies = self.copies
        ended = copies.round >= copies.max_cycles
        over = torch.full((copies.num_envs, 1), ended)
        fields = dict(zip(_ENDINGS, (over, torch.zeros_like(over), over.clone()), strict=True))
        fields["state"] = copies.state()
        if self._report_regret:
            fields["regret"] = np.where(ended, copies.regret, np.nan).astype(np.float32)[:, None]
        for group, columns in self._columns.items():
            entries = {key: array[:, columns] for key, array in by_player.items()}
            fields[group] = TensorDict(entries, entries["observation"].shape[:2])
        return TensorDict(fields, self.batch_size, device=self.device)


def _bounded(box: Any) -> Bounded:
    return Bounded(torch.tensor(box.low), torch.tensor(box.high), box.shape, dtype=torch.float32)
