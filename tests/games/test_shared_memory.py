"""A game's arrays must behave in each run's copy as they do in the game that was made."""

import numpy as np
import pytest

import mmab_env as mm


class Rises(mm.Game):
    def __init__(self):
        super().__init__([1])
        self.table = np.zeros((2, 2))
        self.same_table = self.table

    def start(self, rng):
        self.row = self.same_table[0]

    def reward(self, t, arms, rng):
        return self.row[0]

    def gap(self, t, arms):
        return 0

    def move(self, t, arms, rng):
        self.table += 0.25


def test_a_view_that_copying_would_cut_loose_is_refused():
    game = Rises()
    game.start(None)
    with pytest.raises(TypeError, match="table and row of Rises share memory"):
        mm.parallel_env(game)


def test_a_view_that_is_taken_at_the_start_follows_its_array():
    env = mm.parallel_env(Rises())
    env.reset()
    assert [env.step({"player_0": 0})[1]["player_0"] for _ in range(3)] == [0, 0.25, 0.5]


def test_a_read_only_view_does_not_carry_later_edits_into_an_environment():
    game, table = Rises(), np.zeros(2)
    game.same_table = np.broadcast_to(table, (2, 2))
    env = mm.parallel_env(game)
    table += 1
    env.reset()
    assert env.step({"player_0": 0})[1]["player_0"] == 0
