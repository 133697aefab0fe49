"""IMED on the players' pooled rewards, which they report through their actions.

This project's own design. The `statistics` are public: they change only through reports, which
every player hears alike. A joint arm that is being played, and then reported, is a subject.
A report is a `Tally` of how far the players' totals lie from what the public mean predicts.

Under a delay d, the rounds are dealt in turn to d + 1 lines. A line has heard its last round when
its next one comes, so each can carry a report of its own. All share the public statistics.
"""

from math import exp, inf, log, sqrt

from mmab_env import Rules, jit
from mmab_env.core.many import Many

from ..parts.arm import Arm
from ..parts.evidence import Evidence, sharpened
from ..parts.memory import RememberingArm
from ..parts.settings import refuse_flawed_sight
from ..parts.tally import Poll, Tally
from ..search import Ceilings, Scan
from .against_the_best import AgainstTheBest

# A total is reported in steps of this many standard deviations.
_STEP = 1.5
# Refining quiet rewards: the pulls after which a rival needs it, the factor, and the least grain
# as a share of the mean, below which floats would not keep up.
_PATIENCE, _REFINEMENT, _LEAST_GRAIN = 8, 4.0, 1e-6
# Logarithms of a reward's worth: the step of a report, the start, and the limits.
_WORTH_STEP, _FIRST_WORTH, _LEAST_WORTH, _MOST_WORTH = 0.5, -2.0, -30.0, 1.0


@jit(checks=False)
class PublicArm(Arm):
    """`grain` scales the least step of a report, which starts near a quarter of the range."""

    def __init__(self) -> None:
        super().__init__()
        self.log_worth, self.grain, self.is_subject = 0.0, 1.0, False


@jit(checks=False)
class Line(Poll):
    """The report on one `subject`, which is -1 while the line is free."""

    def __init__(self) -> None:
        super().__init__()
        self.subject, self.tallies_worth = -1, False


@jit(checks=False)
class PooledIMED(AgainstTheBest):
    """This project's learner for players who can pool their rewards by reporting them in actions.

    It is for a table whose players see each other's actions, but get independent rewards. The team
    follows the rule of `SharpIMED` on public statistics, and plays the joint arm that it picks
    until that arm's plays have doubled. The players then report their totals for it, by leaving the
    best joint arm or staying on it. So each pull yields one sample for every player.

    A player with one arm cannot report, and its rewards go unused. A draw that several players
    share counts once. It refuses a partial or misread sight, and has no proved regret bound.
    """

    settings = ("reward_asymmetry",)
    lock_step = False
    _arm_class, _search_class = PublicArm, Ceilings

    def __init__(self, rules: Rules, player: int, seed: int = 0) -> None:
        super().__init__(rules, player, seed)
        refuse_flawed_sight(self)
        self.evidence, self.tally = Evidence(rules), Tally(rules, self.player)
        self.rescale(*self.evidence.scale)
        # Their `pulls` count all plays, and their `total` is what is still to be reported.
        self.own = Many(RememberingArm, rules.joint_arms)
        self.pool = 1 if rules.common_reward else self.tally.speakers
        grain, bottom = 1.0, self.evidence.bottom
        if self.evidence.quiet and rules.noise_scale > 0:
            # Or else the regret would hang on where the means fall between steps, and so on units.
            grain = 2 ** self.shared_rng.uniform(-0.5, 0.5)
        # The middle of the range, in whole first steps.
        self.first_guess, self.finest_grain = round((4 * bottom + 2) / grain) * grain / 4, grain
        if self.evidence.quiet:
            for arm in self.statistics:
                arm.mean, arm.grain = bottom, grain
        self.lines, self.waits = Many(Line, rules.delay + 1), False
        # A late report should say more at once. With little noise, that would only make it long.
        share = min(6 * self.evidence.variance, 1.5)
        self.first_plays = 1.0 + int(share * rules.delay / rules.joint_arms)
        # The newest `subject` is still `owed` some rounds of play.
        self.subject = self.owed = self.taken_up = self.reports = 0
        if rules.delay:
            # `Ceilings` keeps up with only one change between searches.
            self._search = Scan(rules.joint_arms)

    def cost(self, arm: PublicArm, best_mean: float) -> float:
        if arm.mean >= best_mean:
            return log(arm.pulls)
        if arm.is_subject:
            return inf
        kl = self.evidence.tightest_kl(arm.mean, best_mean, self._variance(arm, arm.pulls))
        return sharpened(self.pool * arm.pulls * exp(arm.log_worth) * kl) + log(arm.pulls)

    def choose(self, t: int) -> int:
        line = self._line_of(t)
        if line.subject < 0:
            if self.owed == 0 and not self._take_up_subject():
                return self._leader() if self.reports > 0 else t % len(self.statistics)
            self.owed -= 1
            if self.owed > 0:
                return self.subject
            # The line of the last play reports, since by its next turn all of them have paid.
            line.subject = self.subject
        if line.step == 0:
            arm = self.statistics[line.subject]
            if self._is_coarse(line.subject):
                arm.grain /= _REFINEMENT
                self.finest_grain = min(self.finest_grain, arm.grain)
            elif self._missing_plays(line.subject) > 0:
                return line.subject
            self._start_report(line)
        return self.tally.speak(line, self.statistics)

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        own, line = self.own[joint_arm], self._line_of(t)
        own.pulls += 1
        own.total += reward
        own.remember(self.evidence, reward)
        if line.step != 0 and self.tally.listen(line, joint_arm):
            self._finish_tally(line)

    def _line_of(self, t: int) -> Line:
        return self.lines[t % len(self.lines) if self._rules_delay else 0]

    def _take_up_subject(self) -> bool:
        """Pick the next subject, unless that needs a report which is still under way."""
        if self.taken_up < len(self.statistics):
            self.subject = self.taken_up
        elif self.waits or self.reports < len(self.statistics):
            return False
        else:
            self.subject = self._search.best(self, self.reports + 1)
        arm = self.statistics[self.subject]
        self.waits = arm.is_subject
        if not self.waits:
            arm.is_subject, self.taken_up = True, self.taken_up + 1
            missing = 0 if self._is_coarse(self.subject) else self._missing_plays(self.subject)
            self.owed = max(1, missing)
        return not self.waits

    def _missing_plays(self, subject: int) -> int:
        due = max(self.first_plays, 2 * self.statistics[subject].pulls)
        return int(due - self.own[subject].pulls)

    def _leader(self) -> int:
        return self.means.top().arm if self.reports > 0 else 0

    def _variance(self, arm: PublicArm, pulls: float) -> float:
        """Rounding is the main error of a nearly noiseless total, so it counts as noise."""
        return max(self.evidence.variance, arm.grain**2 / (36 * pulls))

    def _is_coarse(self, subject: int) -> bool:
        """Return whether a finer report of the same rewards would tell more than new ones."""
        arm: PublicArm = self.statistics[subject]
        if not self.evidence.quiet or arm.pulls == 0:
            return False
        leads = subject == self.means.top().arm
        return (
            (arm.grain > self.finest_grain if leads else arm.pulls >= _PATIENCE)
            and self._variance(arm, arm.pulls) > self.evidence.variance
            and arm.grain > _LEAST_GRAIN * abs(arm.mean)
        )

    def _start_report(self, line: Line) -> None:
        """Each player declares how far its total is from what the public mean predicts."""
        arm, own = self.statistics[line.subject], self.own[line.subject]
        if arm.pulls == 0 and self.evidence.markovian:
            arm.log_worth = _FIRST_WORTH
        predicted = (arm.mean if arm.pulls > 0 else self.first_guess) * (own.pulls - arm.pulls)
        variance = self._variance(arm, own.pulls)
        if not self.evidence.gaussian:
            smoothed_mean = (min(max(arm.total, 0.0), arm.pulls) + 1) / (arm.pulls + 2)
            variance = min(variance, smoothed_mean * (1 - smoothed_mean))
        step = _STEP * sqrt(variance * own.pulls / exp(arm.log_worth))
        line.start(self._leader(), own.total - predicted, step)
        arm.pulls, arm.total, own.total = own.pulls, arm.total + predicted, 0.0

    def _finish_tally(self, line: Line) -> None:
        """With Markovian rewards, the tally of the total is followed by one of the worth."""
        arm, own = self.statistics[line.subject], self.own[line.subject]
        if line.tallies_worth:
            # Only a teammate who does not follow the protocol can push it far out.
            arm.log_worth = min(max(arm.log_worth + line.declared, _LEAST_WORTH), _MOST_WORTH)
        else:
            arm.total += line.declared
            # What rounding left out is declared with the next report, so errors do not add up.
            own.total += line.remainder
        line.tallies_worth = self.evidence.markovian and not line.tallies_worth
        if line.tallies_worth:
            rounded_down = log(own.worth(self.evidence)) - arm.log_worth - _WORTH_STEP / 2
            line.start(line.base, rounded_down, _WORTH_STEP)
        else:
            arm.mean, arm.is_subject = arm.total / arm.pulls, False
            self._search.changed(self, line.subject)
            self.means.set(line.subject, arm.mean)
            self.reports += 1
            line.subject, self.waits = -1, False
