"""Rewards that are drawn again from a log of real ones."""

import math
import os
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.checks import Floats
from .base import Bandit, Names
from .law import RESAMPLED, Law
from .tables import LARGEST_REWARD, as_table, require, table_arms

# A file's path, or a data frame. In a study, the path is relative to the study's file.
Log = Annotated[Any, "log"]

_MOST_LISTED = 20


class Empirical(Bandit):
    """A table whose joint arms pay one of their recorded rewards, each as likely as the others.

    Every joint arm needs at least one record. `from_log` reads the records from a file.

    Args:
        actions: `actions[i]` lists the arm that each player played in record i, counted from 0.
        rewards: `rewards[i]` is what the team was paid for that.
        arm_names: For each player, the name of each of its arms. The default is their numbers.
        reward_range: The interval that players are told holds every mean, and by which learners
            rescale rewards. By default it follows from the rewards.
        noise_scale: The size of the noise that players are told, which must be at least every
            joint arm's standard deviation. The default is half the widest spread of a joint
            arm's records.

    Attributes:
        sample_sizes: The number of records of each joint arm.
    """

    arm_names: Names
    sample_sizes: NDArray[np.int64]

    def __init__(
        self,
        actions: ArrayLike,
        rewards: ArrayLike,
        *,
        arm_names: Sequence[Sequence[str]] | None = None,
        reward_range: tuple[float, float] | None = None,
        noise_scale: float | None = None,
    ) -> None:
        actions, rewards = _checked_records(actions, rewards)
        arms = table_arms(
            tuple(int(most) + 1 for most in actions.max(axis=0))
            if arm_names is None
            else tuple(map(len, arm_names))
        )
        if len(arms) != actions.shape[1]:
            raise ValueError(f"arm_names has {len(arms)} players, but actions {actions.shape[1]}")
        require("actions", actions, actions < arms, "an arm that arm_names names")
        names = tuple(tuple(map(str, own)) for own in arm_names or map(range, arms))
        joint = np.ravel_multi_index(tuple(actions.T.astype(np.intp)), arms)
        sizes = np.bincount(joint, minlength=math.prod(arms))
        _require_all_seen(sizes.reshape(arms), names)

        # Sorted, so that the order of the records changes no seeded game.
        values, starts = rewards[np.lexsort((rewards, joint))], sizes.cumsum() - sizes
        lowest, highest = values[starts], values[starts + sizes - 1]
        means = np.clip(np.add.reduceat(values, starts) / sizes, lowest, highest)
        support, noise = (float(lowest.min()), float(highest.max())), (highest - lowest).max() / 2
        two_valued = noise > 0 and np.isin(values, support).all()
        self.__setstate__({"arm_names": names, "sample_sizes": sizes.reshape(arms)})
        super().__init__(
            means.reshape(arms),
            Law(values, sizes.astype(np.float64), kind=RESAMPLED),
            support=support,
            noise_scale=noise,
            given_noise_scale=noise_scale,
            reward_range=reward_range,
            reward_values=support if two_valued else None,
        )

    @classmethod
    def from_log(
        cls,
        log: Log,
        arms: Sequence[str] | str,
        reward: str = "reward",
        *,
        decimal: str | None = None,
        encoding: str = "utf-8-sig",
        reward_range: tuple[float, float] | None = None,
        noise_scale: float | None = None,
    ) -> Empirical:
        """Return the bandit of a log that has one record in each row.

        Args:
            log: A data frame, a dict of columns, or the path of a CSV file, which may be
                compressed, of a Parquet file, or of a folder of Parquet files.
            arms: For each player, the column that holds its arm. Arms are numbers or names,
                and are numbered in sorted order.
            reward: The column that holds the reward.
            decimal: The decimal mark, "." or ",", for a file that leaves it in doubt.
            encoding: The encoding of a text file.
            reward_range: As for `Empirical`.
            noise_scale: As for `Empirical`.
        """
        from pyarrow import ArrowException

        from ..reading.logs import read_log

        if isinstance(arms, str):
            arms = [arms]
        if isinstance(arms, set) or not hasattr(arms, "__len__") or len(arms) == 0:
            raise ValueError(f"arms must list a column for each player, in order, not {arms!r}")
        try:
            actions, rewards, names = read_log(log, list(arms), reward, decimal, encoding)
        except (ValueError, ArrowException) as error:
            named = f" {os.fspath(log)}" if isinstance(log, str | os.PathLike) else ""
            raise ValueError(f"cannot read the log{named}: {error}") from None
        return cls(
            actions, rewards, arm_names=names, reward_range=reward_range, noise_scale=noise_scale
        )

    def _largest_std(self) -> float:
        sizes = self.sample_sizes.ravel()
        squares = (self.law.values - self.means.ravel().repeat(sizes)) ** 2
        return float(np.sqrt((np.add.reduceat(squares, sizes.cumsum() - sizes) / sizes).max()))


def _checked_records(actions: ArrayLike, rewards: ArrayLike) -> tuple[NDArray[Any], Floats]:
    actions, rewards = as_table("actions", actions), as_table("rewards", rewards).astype(float)
    if actions.ndim == 1:
        actions = actions[:, None]
    if actions.ndim != 2 or rewards.shape != actions.shape[:1] or not actions.size:
        raise ValueError(
            "actions needs the shape (records, players) and rewards the shape (records,), "
            f"with at least one record, not {actions.shape} and {rewards.shape}"
        )
    is_arm = np.isfinite(actions) & (actions >= 0) & (actions == np.floor(actions))
    require("actions", actions, is_arm, "an arm's number, from 0")
    is_finite = np.abs(rewards) <= LARGEST_REWARD
    require("rewards", rewards, is_finite, f"finite, at most {LARGEST_REWARD:g}")
    return actions, rewards


def _require_all_seen(sizes: NDArray[Any], names: Names) -> None:
    unseen = np.flatnonzero(sizes == 0)
    if len(unseen):
        listed = ", ".join(
            f"({', '.join(own[arm] for own, arm in zip(names, joint, strict=True))})"
            for joint in zip(*np.unravel_index(unseen[:_MOST_LISTED], sizes.shape), strict=True)
        )
        more = f", and {len(unseen) - _MOST_LISTED:,} more" * (len(unseen) > _MOST_LISTED)
        raise ValueError(
            f"there is no record of {len(unseen):,} of the {sizes.size:,} joint arms: "
            f"{listed}{more}. Add records of them, or drop the rows of a rare or misspelt arm."
        )
