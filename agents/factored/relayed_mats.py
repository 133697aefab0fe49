"""MATS for players who see each other's actions, but not the same rewards.

This project's own design. The team runs MATS on public counts, so all know what each is meant to
play. Every cell has a speaker, a player of its group, who reports what it paid. A speaker raises
its hand by playing another arm than it is meant to, so a report without news costs nothing.
The new plays of a cell count as if they had paid the public mean, until its report corrects that.
"""

from math import sqrt

import numpy as np

from mmab_env import Rules, jit
from mmab_env.core.many import Many
from mmab_env.core.observations import Observation

from ..parts.settings import SEEN_ACTIONS, refuse_delay
from .cells import Numbers, locate
from .graph_agent import next_draw, shown_groups
from .mats import MATS
from .speakers import Report, speakers_of

# A total is reported to within this many standard deviations, but not past float32's digits.
_STEP, _LEAST_STEP = 1.5, 1e-7


@jit(checks=False)
class RelayedMATS(MATS):
    """This project's form of `MATS` for players who report their rewards through their actions.

    It is for a `Factored` bandit whose players see each other's actions, with the feedback "own" or
    "all". The team runs `MATS` on public counts, so all know what each is meant to play. Each joint
    arm of each group has a speaker in that group, who reports its total whenever its plays have
    doubled. The speaker does so by playing other arms than it is meant to, so a report without news
    costs nothing. It refuses a delay, and has no proved regret bound.
    """

    settings = SEEN_ACTIONS
    feedbacks = ("own", "all")
    lock_step = False

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        if not rules.sees_actions:
            raise ValueError(
                "RelayedMATS reports through actions, so it needs a setting in which they are "
                f"seen, not {rules.setting}. `recommended` gives a learner for any setting."
            )
        refuse_delay(self)
        # All is public but `own_total`, and `remainder`: what this player still has to declare.
        self.speakers = speakers_of(rules.arms, rules.groups)
        self.reports, self.remainder = Many(Report, rules.players), 0.0
        self.shown = shown_groups(rules, self.player)
        self.plays, self.own_total = np.zeros(len(self.scores)), np.zeros(len(self.scores))
        self.meant, self.draws_at = np.zeros(rules.players, np.int64), 1

    def choose(self, t: int, arms: Numbers) -> None:
        if t >= self.draws_at:
            super().choose(t, self.meant)
            self.draws_at = next_draw(t)
        for player in range(len(arms)):
            arms[player] = self.meant[player]
        if self.reports[self.player].needs_a_hand(self.remainder):
            arms[self.player] = (arms[self.player] + 1) % self.cells.arms[self.player]

    def learn(self, t: int, arms: Numbers, reward: float, feedback: Observation) -> None:
        locate(self.cells, arms, self.played)
        for cell in self.played:
            self.plays[cell] += 1
        for place in range(len(self.shown)):
            group = self.shown[place]
            self.own_total[self.played[group]] += self.rescaled(group, feedback[place])
        for speaker in range(len(arms)):
            report = self.reports[speaker]
            if report.step != 0:
                declared = report.listen(arms[speaker] != self.meant[speaker])
                self.total[report.cell] += declared
                if speaker == self.player:
                    self.remainder -= declared
            if report.step == 0:
                overdue = self._most_overdue(speaker)
                if overdue >= 0:
                    self._start_report(speaker, overdue)

    def _most_overdue(self, speaker: int) -> int:
        """Return the speaker's cell whose plays have grown most, or -1 if none have doubled."""
        found, most = -1, 0.0
        for place in range(self.speakers.starts[speaker], self.speakers.starts[speaker + 1]):
            cell = self.speakers.cells[place]
            plays, pulls = self.plays[cell], self.pulls[cell]
            if plays >= 2 * pulls and plays > most * (pulls + 0.5):
                found, most = cell, plays / (pulls + 0.5)
        return found

    def _start_report(self, speaker: int, cell: int) -> None:
        group, plays, pulls = self.cells.group[cell], self.plays[cell], self.pulls[cell]
        width, deviation = self.scales.width[group], self.scales.noise[group]
        mean = self.total[cell] / pulls if pulls > 0 else self.scales.centre[group]
        if self.scales.binary[group]:
            chance = (min(max(mean / width, 0.0), 1.0) * pulls + 1) / (pulls + 2)
            deviation = width * sqrt(chance * (1 - chance))
        self.total[cell], self.pulls[cell] = mean * plays, plays
        step = max(_STEP * deviation * sqrt(plays), _LEAST_STEP * width * plays)
        self.reports[speaker].start(cell, step)
        if speaker == self.player:
            self.remainder = self.own_total[cell] - self.total[cell]
