"""A player's copy of a policy has its own classes, which JAX must still know."""

import dataclasses

import jax
import pytest
from flax import struct

import mmab_env as mm


@struct.dataclass
class Decorated:
    arm: int = 0
    name: str = struct.field(pytree_node=False, default="")


class Derived(struct.PyTreeNode):
    arm: int = 0
    name: str = struct.field(pytree_node=False, default="")


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Registered:
    arm: int = 0
    name: str = dataclasses.field(default="", metadata={"static": True})


@jax.tree_util.register_pytree_node_class
class Flattened:
    def __init__(self, arm, name):
        self.arm, self.name = arm, name

    def tree_flatten(self):
        return [self.arm], self.name

    @classmethod
    def tree_unflatten(cls, name, leaves):
        return cls(*leaves, name)


@pytest.mark.parametrize("kind", [Decorated, Derived, Registered, Flattened])
def test_a_pytree_keeps_its_fields(kind):
    weights, choose = kind(1, "x"), jax.jit(lambda tree: tree.arm * len(tree.name))
    team = mm.from_policy(lambda observation: choose(weights))
    assert mm.simulate(mm.Bernoulli([[0, 0], [0, 1]]), team, horizon=2).final_regret == 0
