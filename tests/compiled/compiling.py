"""Compiles a small function of an object and two integers, or a learner with a given `act`."""

import numpy as np

import mmab_env as mm
from mmab_env.compiled.description import Description
from mmab_env.compiled.machine import machine_for

BANDIT = mm.Bernoulli([[0.2, 0.5], [0.4, 0.8]])


class Holder:
    def __init__(self, function):
        self.function, self.rng = function, np.random.default_rng(0)
        self.values, self.grid, self.items = np.arange(4.0), np.ones((2, 3)), [1.0, 2.0]
        self.small, self.empty, self.nothing = np.full(2, 200, np.uint8), [], None
        self.seen, self.narrow = np.array([0.1, 0.5], np.float32), np.float32(1)
        self.cube, self.text = np.ones((2, 2, 2)), "upper"

    def restart(self):
        self.values[:] = 0
        return 1.0

    @property
    def bumped(self):
        self.values[0] += 1
        return 1.0

    def row(self):
        return self.grid[0]


def call(holder, a, b, out):
    out[0] = holder.function(holder, a, b)


def compiled(function, a=0, b=0):
    """Return `function(holder, a, b)` compiled, for one holder that lasts from call to call."""
    holder, out = Holder(function), np.zeros(1)
    machine = machine_for(call, [description := Description(holder)], (a, b, out))
    memory, bound = machine.image(0, holder).load(), machine.bound(description.code)

    def run(a=a, b=b):
        bound(memory.address, a, b, out)
        return out[0]

    return run


def interpreted(function):
    holder = Holder(function)
    return lambda a=0, b=0: function(holder, a, b)


def agent_that(act, **attributes):
    @mm.jit
    class Mine(mm.Agent):
        t = 0

        def act(self):
            return self.decide()

        def observe(self, observation, reward):
            self.t += 1

    for name, value in {"decide": act, **attributes}.items():
        setattr(Mine, name, value)
    return Mine
