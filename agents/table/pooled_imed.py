"""IMED on the players' pooled rewards, which they report through their actions.

This project's own design. The `statistics` are public: they change only through reports, which
every player hears alike. The joint arm that is being played, and then reported, is the `subject`.
A report is a `Tally` of how far the players' totals lie from what the public mean predicts.

Under a delay, the team plays the best joint arm whenever it must wait to hear what it has played.
"""

from math import exp, log, sqrt

from mmab_env import Rules, jit
from mmab_env.core.many import Many

from ..parts.arm import Arm
from ..parts.evidence import Evidence, sharpened
from ..parts.memory import RememberingArm
from ..parts.settings import refuse_flawed_sight
from ..parts.tally import Tally
from ..search import Ceilings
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
        self.log_worth, self.grain = 0.0, 1.0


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
        # The first sweep is counted in reports, which are never late.
        self._first_sweep = rules.joint_arms
        self.subject = self.reports = self.plays_until = self.waits_until = 0
        self.has_subject = self.tallies_worth = False

    def cost(self, arm: PublicArm, best_mean: float) -> float:
        if arm.mean >= best_mean:
            return log(arm.pulls)
        kl = self.evidence.tightest_kl(arm.mean, best_mean, self._variance(arm, arm.pulls))
        return sharpened(self.pool * arm.pulls * exp(arm.log_worth) * kl) + log(arm.pulls)

    def choose(self, t: int) -> int:
        if t <= self.waits_until:
            return self.subject if t <= self.plays_until else self._leader()
        if self.tally.step == 0:
            if not self.has_subject:
                self.subject, self.has_subject = super().choose(self.reports + 1), True
            arm = self.statistics[self.subject]
            missing = int(max(1.0, 2 * arm.pulls) - self.own[self.subject].pulls)
            if self.evidence.quiet and self._is_coarse(arm):
                arm.grain /= _REFINEMENT
                self.finest_grain = min(self.finest_grain, arm.grain)
            elif missing > 0:
                self.plays_until = t + missing - 1
                self.waits_until = self.plays_until + self._delay
                return self.subject
            self._start_report()
        self.waits_until = t + self._delay
        return self.tally.speak(self.statistics)

    def learn(self, t: int, joint_arm: int, reward: float) -> None:
        own = self.own[joint_arm]
        own.pulls += 1
        own.total += reward
        own.remember(self.evidence, reward)
        is_speech = self.tally.step != 0 and t + self._delay == self.waits_until
        if is_speech and self.tally.listen(joint_arm):
            self._finish_tally()

    def _leader(self) -> int:
        return self.means.top().arm if self.reports > 0 else 0

    def _variance(self, arm: PublicArm, pulls: float) -> float:
        """Rounding is the main error of a nearly noiseless total, so it counts as noise."""
        return max(self.evidence.variance, arm.grain**2 / (36 * pulls))

    def _is_coarse(self, arm: PublicArm) -> bool:
        """Return whether a finer report of the same rewards would tell more than new ones."""
        if arm.pulls == 0:
            return False
        leads = self.subject == self.means.top().arm
        return (
            (arm.grain > self.finest_grain if leads else arm.pulls >= _PATIENCE)
            and self._variance(arm, arm.pulls) > self.evidence.variance
            and arm.grain > _LEAST_GRAIN * abs(arm.mean)
        )

    def _start_report(self) -> None:
        """Each player declares how far its total is from what the public mean predicts."""
        arm, own = self.statistics[self.subject], self.own[self.subject]
        if arm.pulls == 0 and self.evidence.markovian:
            arm.log_worth = _FIRST_WORTH
        predicted = (arm.mean if arm.pulls > 0 else self.first_guess) * (own.pulls - arm.pulls)
        variance = self._variance(arm, own.pulls)
        if not self.evidence.gaussian:
            smoothed_mean = (min(max(arm.total, 0.0), arm.pulls) + 1) / (arm.pulls + 2)
            variance = min(variance, smoothed_mean * (1 - smoothed_mean))
        step = _STEP * sqrt(variance * own.pulls / exp(arm.log_worth))
        self.tally.start(self._leader(), own.total - predicted, step)
        arm.pulls, arm.total, own.total = own.pulls, arm.total + predicted, 0.0

    def _finish_tally(self) -> None:
        """With Markovian rewards, the tally of the total is followed by one of the worth."""
        arm, own, tally = self.statistics[self.subject], self.own[self.subject], self.tally
        if self.tallies_worth:
            # Only a teammate who does not follow the protocol can push it far out.
            arm.log_worth = min(max(arm.log_worth + tally.declared, _LEAST_WORTH), _MOST_WORTH)
        else:
            arm.total += tally.declared
            # What rounding left out is declared with the next report, so errors do not add up.
            own.total += tally.remainder
        self.tallies_worth = self.evidence.markovian and not self.tallies_worth
        if self.tallies_worth:
            rounded_down = log(own.worth(self.evidence)) - arm.log_worth - _WORTH_STEP / 2
            tally.start(tally.base, rounded_down, _WORTH_STEP)
        else:
            arm.mean = arm.total / arm.pulls
            self._search.changed(self, self.subject)
            self.means.set(self.subject, arm.mean)
            self.reports += 1
            self.has_subject = False
