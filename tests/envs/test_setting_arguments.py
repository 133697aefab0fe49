"""Unusual arguments of `Setting` and `Game`."""

import numpy as np
import pytest

import mmab_env as mm


def test_a_setting_still_suits_one_team_after_another_part_is_replaced():
    setting = mm.Setting(rewards=[0, 1, 2])
    with pytest.raises(ValueError, match="for 3 players, not 2"):
        setting.replaced(delay=1).for_players(2)
    assert setting.replaced(rewards="common").for_players(2) == "action_asymmetry"


def test_an_array_without_axes_is_a_bool():
    assert mm.Setting(np.array(True)) == "symmetric"


def test_bytes_are_no_labels():
    with pytest.raises(ValueError, match="rewards must be"):
        mm.Setting(rewards=b"common")


def test_a_part_cannot_be_deleted():
    with pytest.raises(AttributeError, match="immutable"):
        del mm.Setting().delay


@pytest.mark.parametrize("arms", [{3, 2}, {2: 5, 3: 5}])
def test_the_arms_of_a_game_must_be_in_the_players_order(arms):
    with pytest.raises(TypeError, match="arms must list"):
        mm.Game(arms)
