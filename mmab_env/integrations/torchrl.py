"""A batched TorchRL environment on top of `vector_env`."""

# mypy: disable-error-code="import-not-found, misc"

from typing import Any

import torch
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from ..core.observations import Observation
from ..core.seeding import checked_seed
from ..envs.vector import BanditVectorEnv

GROUP = "player"

_ENDINGS = ("done", "terminated", "truncated")


class BatchedEnv(EnvBase):
    """Steps all copies of a `vector_env` at once, with the players in one group, "player".

    Args:
        copies: The vector environment. If arm counts differ, it needs `equal_arms=True`.
        seed: The seed of the first reset.
        device: Where the tensors are put. The rounds are always played on the CPU.
    """

    def __init__(self, copies: BanditVectorEnv, seed: int | None = None, device: Any = "cpu"):
        counts = copies.single_action_space.nvec.tolist()  # type: ignore[attr-defined]
        if len(set(counts)) > 1:
            raise ValueError(
                f"the players of a group need one action space, but they have {counts} arms: "
                "pass equal_arms=True"
            )
        super().__init__(device=device, batch_size=[copies.num_envs])
        self.copies = copies
        self.group_map = {GROUP: [f"player_{player}" for player in range(len(counts))]}
        self._group_shape = shape = (copies.num_envs, len(counts))
        self._set_seed(seed)

        observations = _bounded(copies.observation_space)
        self.observation_spec = self._spec(observation=observations)
        self.observation_spec["state"] = _bounded(copies.state_space)
        self.action_spec = self._spec(action=Categorical(counts[0], shape))
        self.reward_spec = self._spec(reward=Unbounded((*shape, 1)))
        flag = Categorical(2, (copies.num_envs, 1), dtype=torch.bool)
        self.done_spec = Composite({key: flag.clone() for key in _ENDINGS}, shape=self.batch_size)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else checked_seed(seed)

    def _reset(self, tensordict: TensorDict | None = None, **_: Any) -> TensorDict:
        mask = None if tensordict is None else tensordict.get("_reset", None)
        options = None if mask is None else {"reset_mask": mask.cpu().numpy()}
        observations, _ = self.copies.reset(seed=self._next_seed, options=options)
        self._next_seed = None
        return self._output(observations)

    def _step(self, tensordict: TensorDict) -> TensorDict:
        if self.copies.round >= self.copies.max_cycles:
            # An autoreset would pass for a round that paid nothing.
            raise RuntimeError("step() was called after the episode ended: call reset()")
        observations, rewards, *_ = self.copies.step(tensordict[GROUP, "action"].cpu().numpy())
        return self._output(observations, reward=torch.from_numpy(rewards).float()[..., None])

    def _output(self, observations: Observation, **entries: torch.Tensor) -> TensorDict:
        over = torch.full((self.copies.num_envs, 1), self.copies.round >= self.copies.max_cycles)
        group = TensorDict({"observation": observations, **entries}, self._group_shape)
        endings = dict(zip(_ENDINGS, (over, torch.zeros_like(over), over.clone()), strict=True))
        fields = {GROUP: group, "state": self.copies.state(), **endings}
        return TensorDict(fields, self.batch_size, device=self.device)

    def _spec(self, **entries: Any) -> Composite:
        group = Composite(entries, shape=self._group_shape)
        return Composite({GROUP: group}, shape=self.batch_size)


def _bounded(box: Any) -> Bounded:
    return Bounded(torch.tensor(box.low), torch.tensor(box.high), box.shape, dtype=torch.float32)
