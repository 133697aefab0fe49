"""Trials and moves without any channel but the rewards. This project's own design.

Each player has a home, where it plays unless it is trying something. A public timetable visits the
joint arms in turn, and a visit has two stretches of equal length. In the first, the players who
still believe in the joint arm try it. In the second they go home, except those who found it better.
If all who are needed stay, the rewards stay high, and it becomes their home. If not, they play some
mixture, and those who stayed go home as soon as it pays less.

Under a delay nobody waits. A player goes through the timetable twice: as it plays, by what it knows
so far, and again as the rewards arrive. It learns from a stretch only for as long as it played what
it would have played with those rewards in hand.
"""

from enum import IntEnum
from math import ceil, log, log1p, sqrt

from mmab_env import JointAgent, Rules, jit
from mmab_env.core.checks import whole_number
from mmab_env.core.many import Many

from ..parts.evidence import Evidence, sharpened
from ..parts.record import Record, shortfall
from ..parts.settings import INDEPENDENT_REWARDS, players_with_a_choice

# Each epoch ends this many times as late as the one before.
_EPOCH_GROWTH = 64
# The evidence that other players have changed what they play.
_CHANGE = 8.0
# The evidence that sends home a player who stayed. A mistake costs little: it can stay next time.
_DISAPPOINTMENT = 1.4


class Doing(IntEnum):
    TRYING = 0
    STAYING = 1
    AT_HOME = 2
    # At home until the stretch ends, and recording nothing, since others may be away.
    WAITING = 3


@jit(checks=False)
class Candidate(Record):
    """A joint arm's trials. It is deserted once another player seems to have given it up.

    That lasts until the spell it was `deserted_in` ends. So one step clears all joint arms' marks.
    """

    def __init__(self) -> None:
        super().__init__()
        self.deserted_in = -1


@jit(checks=False)
class Timetable:
    """A tour visits every joint arm once. In tour n, a stretch lasts n times `growth` rounds."""

    def __init__(self, count: int, growth: float) -> None:
        self.count, self.growth = count, growth
        self.tour, self.visited, self.second_stretch, self.stretch_end = 1, 0, False, 0

    def advance(self) -> bool:
        """Go on to the next stretch, and return whether that ended a tour."""
        ends_tour = self.second_stretch and self.visited + 1 == self.count
        if self.second_stretch:
            self.visited = 0 if ends_tour else self.visited + 1
        self.tour += int(ends_tour)
        self.second_stretch = self.stretch_end > 0 and not self.second_stretch
        self.stretch_end += ceil(self.growth * self.tour)
        return ends_tour


@jit(checks=False)
class TacitTrials(JointAgent):
    """This project's learner for players who try joint arms by a timetable, with no messages.

    It is for a table with independent rewards, and never looks at the others' actions. Each player
    has a home: the joint arm that it plays by default. A public timetable visits the joint arms in
    turn. Players who find the visited one better than home stay on it, and it becomes their home if
    the rewards show that the others have stayed too.

    Time is divided into epochs, and each one tries everything afresh. It explores as much as the
    horizon or the present epoch repays, whichever ends first. It needs no unique optimum, and has
    no proved regret bound.

    Args:
        first_epoch: The length of the first epoch, in rounds for each joint arm. Each later epoch
            ends 64 times as late. One that covers the horizon avoids the cost of trying everything
            again.
    """

    settings = INDEPENDENT_REWARDS

    def __init__(
        self, rules: Rules, player: int, seed: int = 0, *, first_epoch: int = 2**15
    ) -> None:
        super().__init__(rules, player, seed)
        self.horizon = float(rules.horizon)
        self.epoch_end = float(whole_number("first_epoch", first_epoch) * rules.joint_arms)
        self.evidence, self.statistics = Evidence(rules), Many(Candidate, rules.joint_arms)
        self.rescale(*self.evidence.scale)
        growth = min(max(1.0, 16 * self.evidence.variance), self.horizon)
        # Under a delay, `now` is where the rewards come from, and `ahead` where it plays.
        self.now, self.ahead = (Timetable(rules.joint_arms, growth) for _ in range(2))
        self.plays_away = False
        if rules.delay:
            # So `learn` is given the joint arm that this player chose.
            self._reads_actions = False
        # After these tours a stay takes ever more evidence, or ties would cost without end. With
        # little noise a doubtful move gains little, while a failed one costs as much as ever.
        self.eager_tours = min(max(1.0, 120 * sqrt(self.evidence.variance)), 30.0)
        # Any one player can end a trial, so each is more patient in a larger team.
        choosers = max(1, players_with_a_choice(rules))
        self.patience = choosers / (16 * rules.joint_arms)
        self.home_record, self.stretch, self.before_trial = Record(), Record(), Record()
        self.home, self.spell, self.doing = 0, 0, Doing.TRYING

    def choose(self, t: int) -> int:
        if self._rules_delay:
            return self._choose_ahead(t)
        if t > self.now.stretch_end:
            self._next_stretch(t)
        if self.doing == Doing.WAITING:
            self.commit(self.now.stretch_end)
        return self._place()

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        if self._rules_delay and not self._counts_late(t, joint_arm):
            return
        self.stretch.record(reward)
        if self.doing == Doing.AT_HOME:
            self.home_record.remember(self.evidence, reward)
            return
        candidate = self.statistics[self.now.visited]
        candidate.remember(self.evidence, reward)
        if self.doing == Doing.TRYING:
            candidate.record(reward)
            if self._others_have_left(candidate):
                candidate.replace(self.before_trial)
                candidate.deserted_in = self.spell
            if self._given_up(candidate):
                self.doing = Doing.WAITING
        elif self._disappointed(candidate):
            self.doing = Doing.WAITING

    def _place(self) -> int:
        away = self.doing == Doing.TRYING or self.doing == Doing.STAYING
        return self.now.visited if away else self.home

    def _choose_ahead(self, t: int) -> int:
        ahead = self.ahead
        if t > ahead.stretch_end:
            ahead.advance()
            if ahead.second_stretch:
                self.plays_away = self.plays_away and self._beats_home(ahead.visited)
            else:
                self.plays_away = not self._given_up(self.statistics[ahead.visited])
        elif ahead.stretch_end == self.now.stretch_end and self.doing == Doing.WAITING:
            self.plays_away = False
        return ahead.visited if self.plays_away else self.home

    def _counts_late(self, t: int, chosen: int) -> bool:
        """Catch up with a late round, and return whether to learn from it."""
        if t > self.now.stretch_end:
            self._next_stretch(t)
        if chosen != self._place():
            self.doing = Doing.WAITING
        return self.doing != Doing.WAITING

    def _next_stretch(self, t: int) -> None:
        if self.now.second_stretch:
            self._end_visit()
        if self.now.advance() and t > self.epoch_end:
            self._start_next_epoch()
        candidate = self.statistics[self.now.visited]
        if self.now.second_stretch:
            stays = self.doing == Doing.TRYING and self._beats_home(self.now.visited)
            self.doing = Doing.STAYING if stays else Doing.AT_HOME
        else:
            self.doing = Doing.WAITING if self._given_up(candidate) else Doing.TRYING
            self.before_trial.replace(candidate)
        self.stretch.forget()

    def _end_visit(self) -> None:
        home, stretch = self.home_record, self.stretch
        if self.doing == Doing.STAYING:
            self.home = self.now.visited
            home.forget()
            home.replace(self.statistics[self.home])
            home.add(stretch)
        elif self.doing == Doing.AT_HOME:
            fall = home.worth(self.evidence) * shortfall(self.evidence, stretch, home)
            if abs(fall) > _CHANGE:
                home.replace(stretch)
            else:
                home.add(stretch)
            if fall > _CHANGE:
                self.spell += 1

    def _start_next_epoch(self) -> None:
        self.epoch_end *= _EPOCH_GROWTH
        for candidate in self.statistics:
            candidate.forget()
        self.spell += 1

    def _given_up(self, candidate: Candidate) -> bool:
        if candidate.deserted_in == self.spell:
            return True
        behind = self._behind_home(candidate)
        bar = self.patience * min(self.horizon, self.epoch_end)
        return behind > 0 and sharpened(behind) > log(bar / candidate.pulls)

    def _beats_home(self, visited: int) -> bool:
        candidate = self.statistics[visited]
        needed = self.own_part(visited) != self.own_part(self.home)
        return needed and -self._behind_home(candidate) > log1p(self.now.tour / self.eager_tours)

    def _behind_home(self, candidate: Candidate) -> float:
        worth = min(candidate.worth(self.evidence), self.home_record.worth(self.evidence))
        return worth * shortfall(self.evidence, candidate, self.home_record)

    def _others_have_left(self, candidate: Candidate) -> bool:
        if not self.stretch.is_below(self.home_record):
            return False
        fall = shortfall(self.evidence, self.stretch, self.before_trial)
        return candidate.worth(self.evidence) * fall > _CHANGE

    def _disappointed(self, candidate: Candidate) -> bool:
        evidence, stretch, home = self.evidence, self.stretch, self.home_record
        if not stretch.is_below(home):
            return False
        divergence = evidence.tightest_kl(stretch.mean, home.mean, evidence.variance)
        return stretch.pulls * candidate.worth(evidence) * divergence > _DISAPPOINTMENT
