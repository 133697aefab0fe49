"""One good default for a table of heavy-tailed rewards."""

from functools import partial

from mmab_env import Agent, Rules

from ...parts.settings import voices
from ..pooled_imed import PooledIMED
from ..recommendation import can_pool, in_step
from ..tacit_elimination import TacitElimination
from .tempered import Tempered


def for_heavy_tails(rules: Rules, player: int, seed: int = 0) -> Agent:
    """Return the player that `recommended` gives if the rules declare heavy tails."""
    if len(voices(rules)) < 2:
        return Tempered(rules, player, seed, in_step(rules))
    if can_pool(rules):
        return Tempered(rules, player, seed, PooledIMED)
    one_epoch = partial(TacitElimination, first_epoch=rules.horizon // rules.joint_arms + 1)
    return Tempered(rules, player, seed, one_epoch)
