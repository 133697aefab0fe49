"""The compiled loop: rounds of play for a batch of runs."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...compiled.machine import release_all
from ...core.checks import Floats
from ...core.declarations import jit
from ...core.round import Round
from ...core.seeding import Words
from ..result import Counts
from .teams import LoopTeam


class LoopRecorder(Protocol):
    """What the loop tells of the rounds that it plays."""

    def start(self, run: int) -> None:
        """Begin a run."""

    def needs_rewards(self) -> bool:
        """Return whether rewards must be drawn even while the team does not look at them."""

    def record(self, run: int, t: int, joint: Any, gap: float, game: Round) -> None:
        """Take in a round."""


@jit(checks=False)
class Restarter:
    """Puts a loaded team back to its start for each run, with the streams of that run's seed."""

    def __init__(
        self, first_run: int, words: Words, owners: list[int], streams: list[int], keys: Words
    ) -> None:
        self.first_run = first_run
        self.words, self.start = words, words[: len(words) * (len(keys) > 1)].copy()
        self.owners, self.streams, self.keys = np.array(owners, np.int64), streams, keys

    def restart(self, run: int) -> None:
        # The compiler assumes nothing of arrays of uint64, so these may overlap the attributes.
        if run > self.first_run:
            words, start = self.words, self.start
            release_all(words, self.owners)
            for place in range(len(start)):
                words[place] = start[place]
        for stream in range(len(self.streams)):
            self.words[self.streams[stream]] = self.keys[run - self.first_run, stream]


def play_runs(
    team: LoopTeam,
    game: Round,
    recorder: LoopRecorder,
    restarter: Restarter,
    noise: Floats,
    first_run: int,
    played: int,
    stop: NDArray[np.bool_],
    last_arms: Counts,
) -> None:
    """Play the rounds that each row of `noise` is for, after `played` rounds of that run."""
    for run in range(first_run, first_run + len(noise)):
        if played == 0:
            restarter.restart(run)
            recorder.start(run)
            team.start(game, run)
        _play_rounds(team, game, recorder, run, noise[run - first_run], played, stop)
    if _never():
        # What `observe` assigns may be needed to type `act`, so it must be typed without it.
        team.observe(0, game.model.locate(last_arms), game)
    for player in range(len(last_arms)):
        last_arms[player] = team.last_arm(player)


def _never() -> bool:
    return False


def _play_rounds(
    team: LoopTeam,
    game: Round,
    recorder: LoopRecorder,
    run: int,
    noise: Floats,
    played: int,
    stop: Any,
) -> None:
    t, at, draws = played + 1, 0, game.model.draws
    last = played + len(noise) // draws
    while t <= last and not stop[0]:
        joint = team.choose(t, game)
        committed_until = min(team.committed_until(), last) if game.is_prompt() else 0
        if t > committed_until:
            gap = team.play(game, run, joint, noise, at)
            team.observe(t, joint, game)
            recorder.record(run, t, joint, gap, game)
            t, at = t + 1, at + draws
        else:
            while t <= committed_until:
                gap = game.play(run, joint, noise, at, recorder.needs_rewards())
                recorder.record(run, t, joint, gap, game)
                t, at = t + 1, at + draws
