"""The noise that a model turns into rewards, drawn so that every form gets the same numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.checks import Floats
from ..snapshots import NoSnapshot, Snapshot, global_generators
from ..snapshots.origins import is_ours


def entry_by_entry[Fill: Callable[..., None]](fill_noise: Fill) -> Fill:
    """Declare that its numbers depend neither on the instance nor on how many are asked for."""
    # A wrapper may copy the mark, which then names another function.
    vars(fill_noise)["entry_by_entry"] = fill_noise
    return fill_noise


def is_entry_by_entry(bandit: Any) -> bool:
    fill_noise = type(bandit.noise_source).fill_noise
    return getattr(fill_noise, "entry_by_entry", None) is fill_noise


def noise_kind(table: Any) -> object:
    """Return something that is equal for tables that can share a block of noise."""
    return type(table).fill_noise if is_entry_by_entry(table) else id(table)


def require_stateless_noise(bandit: Any) -> None:
    """Refuse a `fill_noise` that remembers its calls: all runs and episodes share the bandit."""
    for table in {type(table): table for table in (bandit, *bandit.tables)}.values():
        if is_ours(type(table).fill_noise):
            continue
        try:
            # The first call may fill a cache.
            first, second, third = (_trial(table) for _ in range(3))
            fault = "it changes something" if first[0] != second[0] or second != third else ""
        except NoSnapshot as cause:
            fault = str(cause)
        if fault:
            raise ValueError(
                f"{type(table).__name__}.fill_noise must depend on its generator alone, but "
                f"{fault}. It is called for blocks of rounds, and all runs and episodes share the "
                "bandit, so it cannot describe rewards that change over time. Write an mm.Game "
                "for those."
            )


def _trial(table: Any) -> tuple[bytes, str]:
    """Return some noise, and the digest of all that the table holds afterwards."""
    noise = np.zeros(table.model([table], table.rules("symmetric", 1), 1).draws)
    with global_generators.seeded(0):
        table.fill_noise(np.random.default_rng(0), noise)
    return noise.tobytes(), Snapshot(table).digest


def block_rounds(width: int) -> int:
    """Return for how many rounds of `width` numbers `fill_noise` is asked, unless fewer remain."""
    return max(1, min(512, 2**16 // width))


def fill_rounds(bandit: Any, rng: np.random.Generator, out: Floats, width: int) -> None:
    """Fill a flat array with the noise of consecutive rounds, which use `width` numbers each."""
    block = block_rounds(width) * width
    for start in range(0, len(out), block):
        bandit.fill_noise(rng, out[start : start + block])
