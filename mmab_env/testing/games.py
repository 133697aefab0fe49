"""`check_game`: does a game keep to the contract of `Game`, and to what it declares?"""

import functools
from collections.abc import Callable

import numpy as np

from ..core.checks import whole_number
from ..core.game import Game
from ..core.rules import Rules
from ..core.seeding import checked_seed
from ..core.setting import SettingLike
from ..entries import as_problem
from ..snapshots import global_generators
from . import game_claims, game_repeats
from .episodes import Plan
from .game_contexts import require_no_copies
from .game_runs import instance, play

# Between them, these ask for both kinds of reward, and hide all that a preset can.
_USUAL_SETTINGS = ("action_asymmetry", "full_asymmetry")
_INSTANCES, _VARIED_PLAYERS = 3, 8
_FEW_JOINT_ARMS, _REPEATING_ROUNDS = 32, 800


def check_game(
    game: Game | Callable[[np.random.Generator], Game] | str,
    setting: SettingLike | None = None,
    *,
    horizon: int = 500,
    seed: int = 0,
) -> None:
    """Check that a game obeys its seed, keeps to what it declares, and leaks nothing.

    A game under `@mm.jit` must also give the same numbers compiled and interpreted. If it cannot
    be compiled, there is a `CompileWarning`. The function returns nothing if every check passes.

    Args:
        game: A `Game`, a function `rng -> game`, or a name that `as_problem` turns into either.
        setting: The `Setting` that it will be played in, or its name. By default it is checked
            with common and with independent rewards, and with all actions hidden.
        horizon: The rounds in each run. Raise it if the game changes later than that, and lower it
            if the game ends sooner.
        seed: The seed of the instances, the actions and the rewards.

    Raises:
        ConformanceError: Something leaked or broke. The message names the method and the round.
    """
    horizon, rng = whole_number("horizon", horizon, 2), np.random.default_rng(checked_seed(seed))
    if isinstance(game, type):
        as_problem(game)
    problem = functools.cache(lambda: as_problem(game))
    with global_generators.borrowed():
        for number, own_seed in enumerate(rng.integers(2**63, size=_INSTANCES).tolist()):
            draw = functools.partial(instance, problem, own_seed)
            bandit = draw()
            given = _USUAL_SETTINGS if setting is None else [setting]
            all_rules = [bandit.rules(one, horizon) for one in given]
            plans = _plans(all_rules[0], rng)
            for rules in all_rules:
                terms = rules.setting, plans[0], own_seed
                if not number:
                    game_repeats.require_seeded(draw, *terms)
                    game_repeats.require_no_side_effects(bandit, *terms)
                seeds = rng.integers(2**63, size=len(plans)).tolist()
                runs = [play(bandit, rules.setting, *x) for x in zip(plans, seeds, strict=True)]
                for run in runs:
                    game_claims.require_valid_numbers(run)
                game_claims.require_fair_alternatives(bandit, *terms)
                if rules.context_size:
                    require_no_copies(runs[3:], runs[:3])
            if not number:
                settings: list[str] = [rules.setting for rules in all_rules]
                if setting is None:
                    game_repeats.require_one_course(bandit, plans[0], own_seed)
                game_claims.require_declared_means(bandit, settings, horizon, rng)
                for one in settings * bandit.compiles:
                    game_repeats.require_same_compiled(bandit, one, plans[0], own_seed)
            if not callable(problem()):
                return


def _plans(rules: Rules, rng: np.random.Generator) -> list[Plan]:
    """Return plans of which one wanders, two stay in corners, and the rest repeat a few arms."""
    shape = rules.horizon, rules.players
    wandering, usual = rng.integers(rules.arms, size=shape), rng.integers(rules.arms)
    varied = rng.permutation(rules.players)[:_VARIED_PLAYERS]
    near = np.tile(usual, (len(varied) + 1, 1))
    near[range(len(varied)), varied] = ((usual + 1) % rules.arms)[varied]
    if rules.joint_arms <= _FEW_JOINT_ARMS:
        near = np.array([*np.ndindex(rules.arms)])
    count = max(_REPEATING_ROUNDS // rules.horizon, 2)
    repeating = near[rng.integers(len(near), size=(count, rules.horizon))]
    corners = np.zeros(shape, np.int64), np.tile(np.subtract(rules.arms, 1), (rules.horizon, 1))
    return [wandering, *corners, *repeating]
