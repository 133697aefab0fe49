"""`check_env`: does an environment expose exactly what its setting allows?"""

from collections.abc import Collection

import numpy as np
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import aec_to_parallel_wrapper

from ..core.checks import one_of
from ..core.rules import Rules
from ..core.setting import Setting, SettingLike
from . import rewards, views
from .arrivals import require_delay
from .contexts import require_own_contexts
from .episodes import SPREAD, STATE, Episode, Plan, Stage
from .failure import ConformanceError
from .feedback import check_feedback
from .misreading import require_misreading
from .views import Knowledge

_SHORT_ROUNDS, _SHORT_PLANS, _SEEDS_PER_PLAN = 4, 4, 8
_LONG_ROUNDS = 250
_STEADY_ROUNDS, _STEADY_EPISODES = 50, 40


def check_env(
    env: ParallelEnv | AECEnv,
    setting: SettingLike,
    *,
    feedback: str | None = None,
    allowed_infos: Collection[str] = (),
) -> None:
    """Check that an environment, with any wrappers, shows and pays what its setting allows.

    The check compares seeded episodes, so it assumes no layout of the observations. Reset `env`
    before using it again. The function returns nothing if every check passes. In an environment
    of a `Game` it checks the wrappers, so use `check_game` for the game itself.

    Args:
        env: A PettingZoo parallel or AEC environment, or one from `mm.jax_env` under any of
            JaxMARL's wrappers.
        setting: The `Setting` that it should follow, or its name.
        feedback: The feedback that it should show, if it plays a `Factored` or a `Collision`
            bandit. The default is the bandit's own.
        allowed_infos: The keys that its infos may hold. Their values are not examined.

    Raises:
        ConformanceError: Something leaked or broke. The message says what.
        ValueError: The rewards are never random or never arrive, so the settings cannot be told
            apart.
    """
    if isinstance(env, AECEnv):
        env = aec_to_parallel_wrapper(env)
    elif hasattr(env, "step_env"):
        from .jax_adapter import AsParallel

        env = AsParallel(env)
    if not isinstance(env, ParallelEnv):
        raise TypeError(
            "env must be a PettingZoo parallel or AEC environment, or one from jax_env, "
            f"not a {type(env).__name__}"
        )
    if isinstance(allowed_infos, str):
        allowed_infos = [allowed_infos]
    stage = Stage(env, allowed_infos)
    rules = Rules(stage.arms, Setting.of(setting), horizon=1)
    rng = np.random.default_rng(0)

    bandit = env.unwrapped.bandit if stage.wraps_ours else None
    if bandit and bandit.parts:
        feedback = one_of("feedback", feedback or bandit.feedback, bandit.feedbacks)
    elif feedback is not None:
        raise ValueError("feedback is for our own environments with a Factored or Collision bandit")

    if bandit:
        _require_no_worse(env.unwrapped.rules.setting, rules.setting)

    _check_own_bandit(stage, stage.random_plan(rng, _LONG_ROUNDS + rules.delay))
    _check_rewards(stage, rules, rng)
    if rules.delay:
        require_delay(stage, rules, rng)
    misreads = bool(rules.setting.misread and rules.setting.sees)
    if feedback is not None:
        check_feedback(stage, rules, feedback, rng)
    elif misreads:
        _check_misread_table(stage, rules, rng)
    else:
        _check_table(stage, rules, rng)
    if misreads:
        require_misreading(stage, rules, feedback, rng)
    if bandit and env.unwrapped.rules.context_size:
        require_own_contexts(stage, rng)


def _require_no_worse(actual: Setting, claimed: Setting) -> None:
    """A wrapper may add a delay or misreading to our environment, but not take any away."""
    if actual.delay > claimed.delay:
        raise ConformanceError(
            f"the environment has a delay of {actual.delay}, not of {claimed.delay}"
        )
    if actual.sees and claimed.sees and actual.misread > claimed.misread:
        raise ConformanceError(
            f"the environment has misread={actual.misread:g}, not {claimed.misread:g}"
        )


def _check_table(stage: Stage, rules: Rules, rng: np.random.Generator) -> None:
    plans = _short_plans(stage, rules, rng)
    short = [stage.play(plan, seed, SPREAD) for seed, plan in enumerate(plans * _SEEDS_PER_PLAN)]
    first_rewards = {episode.rewards[rules.delay, 0] for episode in short}
    if len(first_rewards) > len(short) / 2:
        # Continuous rewards never give two equal histories, so their traces are checked apart.
        _check_views(stage, rules, views.without_noise(short, rules.delay))
        for player, name in enumerate(stage.players):
            views.require_own_reward_only(short, name, _allowed(rules, player))
    else:
        _check_views(stage, rules, short)
        _check_long_episodes(stage, rules, rng)


def _check_misread_table(stage: Stage, rules: Rules, rng: np.random.Generator) -> None:
    """Only episodes with one seed are misread alike, so only those can be compared."""
    plans = _short_plans(stage, rules, rng)
    if stage.wraps_ours:
        scripts = [(plan, stage.random_heads(rng, len(plan))) for plan in plans * _SEEDS_PER_PLAN]
        short = [
            stage.play_scripted(*script, int(rng.integers(2)), *stage.players) for script in scripts
        ]
        _check_views(stage, rules, short)
    else:
        for seed in range(_SEEDS_PER_PLAN):
            _check_views(stage, rules, [stage.play(plan, seed) for plan in plans])
    _check_long_episodes(stage, rules, rng)


def _check_long_episodes(stage: Stage, rules: Rules, rng: np.random.Generator) -> None:
    # With equal chances and one seed, rewards stay the same whatever the others play.
    plans = _variants(stage, rng, _LONG_ROUNDS + rules.delay)
    _check_views(stage, rules, [stage.play(plan, 0, spread=0) for plan in plans])


def _short_plans(stage: Stage, rules: Rules, rng: np.random.Generator) -> list[Plan]:
    rounds = _SHORT_ROUNDS + rules.delay
    return [plan for _ in range(_SHORT_PLANS) for plan in _variants(stage, rng, rounds)]


def _check_own_bandit(stage: Stage, plan: Plan) -> None:
    """Make the checks that need the environment as it came."""
    first, second = stage.play(plan, seed=0), stage.play(plan, seed=0)
    changed = [
        views.describe(name)
        for name, view in first.views.items()
        if not np.array_equal(view, second.views[name])
    ]
    if not np.array_equal(first.rewards, second.rewards):
        changed = ["the rewards"]
    if changed:
        raise ConformanceError(
            f"{changed[0]} changed between two episodes with the same seed and actions"
        )
    if not stage.wraps_ours or stage.plays_game:
        return
    # A wrapper may have stored the means, and then no change of bandit moves them.
    bandit = stage.env.unwrapped.bandit
    means = np.concatenate([x.means for x in bandit.parts or [bandit]], None, dtype=np.float32)
    if telling := set(means.ravel().tolist()) - {-1, 0, 0.5, 1}:
        for name, view in first.views.items():
            if telling <= set(view[0].astype(np.float32).tolist()):
                raise ConformanceError(f"{views.describe(name)} leaks the means after reset()")


def _check_rewards(stage: Stage, rules: Rules, rng: np.random.Generator) -> None:
    rounds = _STEADY_ROUNDS + rules.delay
    plans = [stage.random_plan(rng, 1).repeat(rounds, 0) for _ in range(_STEADY_EPISODES)]
    # Each plan is played twice, so that even episodes of one round show their noise.
    episodes = [stage.play(plan, seed, SPREAD, viewers=[]) for seed, plan in enumerate(plans * 2)]
    if (length := len(episodes[0].actions)) <= rules.delay:
        raise ValueError(
            f"episodes end after {length} rounds, before anything arrives under a delay of "
            f"{rules.delay}: check this environment with longer ones"
        )
    twins = zip(episodes, episodes[len(plans) :], strict=False)
    if all(np.array_equal(one.rewards, other.rewards) for one, other in twins):
        raise ValueError(
            "the rewards do not change with the seed, so common and independent rewards look "
            "alike: check this environment with noisy rewards, at best Bernoulli ones"
        )
    rewards.require_common(episodes, stage.players, rules)
    rewards.require_independent(episodes, stage.players, rules)


def _check_views(stage: Stage, rules: Rules, episodes: list[Episode]) -> None:
    for player, name in enumerate(stage.players):
        views.require_no_leak(episodes, name, allowed := _allowed(rules, player))
        if allowed.late and not rules.setting.misread:
            views.require_visible_actions(episodes, stage.players, player, allowed)
    if STATE in episodes[0].views:
        everyone = list(range(rules.players))
        views.require_no_leak(episodes, STATE, Knowledge(everyone, everyone))


def _allowed(rules: Rules, player: int) -> Knowledge:
    others = tuple(other for other in views.seen_by(rules, player) if other != player)
    return Knowledge([player], [player], others, rules.delay)


def _variants(stage: Stage, rng: np.random.Generator, rounds: int) -> list[Plan]:
    """Return a random plan, and for each player one in which it alone always plays otherwise."""
    plans = [stage.random_plan(rng, rounds)]
    for player, arms in enumerate(stage.arms):
        plan = plans[0].copy()
        plan[:, player] = (plan[:, player] + rng.integers(1, max(arms, 2), rounds)) % arms
        plans.append(plan)
    return plans
