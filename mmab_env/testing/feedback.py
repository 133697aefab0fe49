"""Checks the observations of a factored or a collision game, whatever their layout.

Two episodes are staged that differ only in what one player may not know. They must look the same
to it. Two that differ in what it is meant to see must not.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.rules import Rules
from .episodes import STATE, Episode, Stage
from .failure import ConformanceError
from .scripts import Change, InGraph, Move, OnChannels, Viewer
from .views import THE_INSTANCE, describe, hidden_action_error, leak_error, seen_by

_ROUNDS = 40
# How often a random change is tried until it suits, and how many that suit are played.
_TRIES, _PROBES = 20, 3
# Of a larger team, a sample is checked.
_VIEWERS = 100
# The most draws in one episode, and in one episode of every player who is checked.
_DRAWS, _ALL_DRAWS = 2**22, 2**25


def check_feedback(stage: Stage, claimed: Rules, feedback: str, rng: np.random.Generator) -> None:
    """`claimed` has the setting that the environment is held to."""
    rules = stage.env.unwrapped.rules
    draws = rules.players * max(len(rules.groups) * (not rules.common_reward), 1)
    rounds = min(max(_DRAWS // draws, 2), _ROUNDS)
    count = min(max(_ALL_DRAWS // (draws * rounds), 4), _VIEWERS)
    for player in sorted(rng.permutation(rules.players)[:count].tolist()):
        seen = seen_by(claimed, player)
        viewer = (OnChannels if rules.channels else InGraph)(rules, feedback, player, seen, rng)
        probe = _Probe(stage, viewer, claimed)
        probe.require_no_leak([viewer.random_move() for _ in range(rounds)])
        probe.require_feedback()
        if not claimed.setting.misread:
            probe.require_visible_actions()


class _Probe:
    """Plays pairs of scripted episodes, and compares what one player sees of them."""

    def __init__(self, stage: Stage, viewer: Viewer, claimed: Rules) -> None:
        self.stage, self.viewer, self.name = stage, viewer, stage.players[viewer.player]
        self.seen = np.array(viewer.seen)
        # These rounds end each episode, so that all before them arrives.
        self.waiting = [viewer.random_move()] * claimed.delay if claimed.delay else []
        # A wrapper may make a shared reward out of several players' draws.
        due, drawn = np.array(claimed.draw_of), np.array(viewer.rules.draw_of)
        self.mixes_rewards = (drawn[due == due[viewer.player]] != drawn[viewer.player]).any()

    def require_no_leak(self, moves: list[Move]) -> None:
        base = self._play(moves)
        self._require_alike(base, self._play(moves, instance=1), THE_INSTANCE, [self.name, STATE])
        for secret, change in self.viewer.secrets().items():
            changed = [next(self._alike(move, change, same_feedback=True), move) for move in moves]
            if any(one is not other for one, other in zip(moves, changed, strict=True)):
                self._require_alike(base, self._play(changed), secret, [self.name])

    def require_feedback(self) -> None:
        for change in self.viewer.news():
            moves = (self.viewer.random_move() for _ in range(_TRIES))
            pairs = (
                (x, y)
                for x in moves
                for y in itertools.islice(self._alike(x, change, same_feedback=False), 1)
            )
            for pair in itertools.islice(pairs, _PROBES):
                if self._look_alike(pair):
                    raise ConformanceError(
                        f"{describe(self.name)} hides some of the feedback {self.viewer.feedback!r}"
                    )

    def require_visible_actions(self) -> None:
        arms, rng = self.stage.arms, self.viewer.rng
        others = [x for x in self.viewer.seen if arms[x] > 1 and x != self.viewer.player]
        for other in rng.permutation(others)[: max(_VIEWERS // len(arms), _PROBES)].tolist():
            move = self.viewer.random_move()
            # No draw pays, so the reward cannot tell of the action either.
            move = move._replace(heads=np.zeros_like(move.heads))
            actions = move.actions.copy()
            actions[other] = (actions[other] + 1) % arms[other]
            if self._look_alike([move, move._replace(actions=actions)]):
                raise hidden_action_error(self.name, self.stage.players[other], 1)

    def _alike(self, move: Move, change: Change, same_feedback: bool) -> Iterator[Move]:
        """Yield changed moves with the same seen actions and reward, and such feedback."""
        viewer = self.viewer
        known = viewer.reward(move), move.actions[self.seen].tobytes()
        for _ in range(_TRIES):
            other = change(move)
            if (
                all(map(np.array_equal, move, other, strict=True))
                and viewer.rules.players > _VIEWERS
            ):
                return
            if (viewer.reward(other), other.actions[self.seen].tobytes()) == known and (
                viewer.shown(other) == viewer.shown(move)
            ) == same_feedback:
                yield other

    def _look_alike(self, moves: Sequence[Move]) -> bool:
        one, other = (self._play([move]).views[self.name] for move in moves)
        return np.array_equal(one, other)

    def _play(self, moves: list[Move], instance: int = 0) -> Episode:
        plan, heads = (np.array(column) for column in zip(*moves, *self.waiting, strict=True))
        return self.stage.play_scripted(plan, heads, instance, self.name)

    def _require_alike(self, one: Episode, other: Episode, leak: str, names: list[str]) -> None:
        paid = one.rewards[:, self.viewer.player] == other.rewards[:, self.viewer.player]
        rounds = 1 + int(np.cumprod(paid).sum())
        if rounds <= len(paid) and not self.mixes_rewards:
            raise ConformanceError(
                f"{self.name}'s reward leaks {leak}: in round {rounds}, it differs between two "
                "episodes in which the bandit pays the same"
            )
        for name in one.views.keys() & names:
            differing = one.views[name][:rounds] != other.views[name][:rounds]
            if differing.any():
                t = int(differing.any(axis=1).argmax())
                raise leak_error(name, leak, t, np.flatnonzero(differing[t]).tolist())
