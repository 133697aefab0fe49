"""Finds each run's compiled team.

Building a team costs more than a short run. So the factories are also given a sealed seed, which
cannot be read. If that works, their team is the same for all seeds but for its random streams,
and one template serves all runs. If fresh instances declare noise scales of their own, that of the
rules is sealed in the same way.
"""

import contextlib
import copy
import dataclasses
import operator
import weakref
from collections.abc import Callable
from typing import Any

from ...bandits import Bandit
from ...bandits.source import RandomProblem
from ...compiled.description import Description
from ...compiled.errors import CompileError
from ...core.agent import Player
from ...core.rules import Rules
from ...core.seeding import SEALED
from ...seeding import run_seeds
from ...snapshots import global_generators
from ...snapshots.identity import Survey
from ...snapshots.origins import unwrapped
from ..job import Job
from .comparison import compare_with_python
from .compiled_teams import CompiledTeam, TeamCompiler, can_run

_COMPARED_ROUNDS, _COMPARED_SECONDS = 300, 0.25
# A factory may also break its contract and read a clock or the system's randomness. So a
# template is used only once the factory's templates have matched this many real teams in a row.
_TRIALS = 16
# The matches so far, by whether the noise scale was sealed too, and then by factory.
_matches: dict[bool, weakref.WeakKeyDictionary[Any, int]] = {
    any_noise: weakref.WeakKeyDictionary() for any_noise in (False, True)
}
_all_but_noise = operator.attrgetter(
    *(field.name for field in dataclasses.fields(Rules) if field.name != "noise_scale")
)


class TeamSource:
    """Gives the runs of one simulation their lineups, in the order of the runs.

    Args:
        admit: May refuse the first lineup, before any memory is taken for it.

    Attributes:
        first: The first run's lineup.
    """

    def __init__(
        self, job: Job, runs: range, first_team: list[Player], admit: Callable[[CompiledTeam], None]
    ) -> None:
        self.job, self.first_run, self.lineups = job, runs.start, TeamCompiler(job)
        self._template: CompiledTeam | None = None
        # Whether the template holds for any noise scale. None until an instance has another.
        self._any_noise: bool | None = None
        self._admit, self._seed = admit, run_seeds(job.seed, runs[:1])[1].item()
        sealed = self._sealed_team(job.rules)
        # What two teams hold, all do. Runs work on copies, which is right only if it never changes.
        second = [Description(agent) for agent in sealed or job.team(job.rules, self._seed)]
        self._shared = {key: thing for one in second for key, thing in one.mutable.items()}
        self._kinds = [one.key for one in second]
        self.first = self._line_up(first_team, job.first_bandit, job.rules, self._seed)
        self._candidate = None
        if sealed and len(runs) > 1 and not (self.first.shared or self.first.image.generators):
            with contextlib.suppress(Exception):
                self._candidate = self.lineups.of(sealed, job.rules, job.first_bandit)
        self._makers = {_weakly(unwrapped(factory)) for factory in job.factories}

    def for_all_runs(self) -> CompiledTeam | None:
        """Return the template if it serves all further runs, and one game can hold them all."""
        problem, template = self.job.problem, self._template
        if template is None or not callable(problem):
            return template
        if not isinstance(problem, RandomProblem):
            return None
        # Observations are clipped to bounds that follow from the noise scale.
        return template if problem.same_rules or (self._any_noise and not template.shows) else None

    def for_run(self, run: int, bandit: Bandit, seed: int) -> CompiledTeam | list[Player]:
        """Return the run's lineup, or its agents if those cannot run compiled."""
        rules = bandit.rules(self.job.rules.setting, self.job.rules.horizon)
        usual = self._is_usual(rules)
        if usual and self._template:
            return self._template
        lineup = self.first
        if run != self.first_run:
            team = self.job.team(rules, seed)
            if not can_run(team, rules):
                self._candidate = None
                return team
            lineup = self._line_up(team, bandit, rules, seed)
        if usual and (sealed := self._candidate):
            same = sealed.machine is lineup.machine and sealed.image.same_start(lineup.image, seed)
            matches = _matches[bool(self._any_noise)]
            matches.update({x: same * (matches.get(x, 0) + 1) for x in self._makers})
            if not same:
                self._candidate = None
            elif min(matches[maker] for maker in self._makers) >= _TRIALS:
                self._template = sealed
        return lineup

    def _is_usual(self, rules: Rules) -> bool:
        """Return whether the template would serve under these rules."""
        first = self.job.rules
        if rules is not first and _all_but_noise(rules) != _all_but_noise(first):
            return False
        if rules.noise_scale == first.noise_scale:
            return True
        if self._any_noise is None:
            self._any_noise = self._ignores_noise_scale()
            if self._any_noise:
                # This wider claim has trials of its own.
                self._template = None
        return self._any_noise

    def _ignores_noise_scale(self) -> bool:
        """Return whether the template can also be built from rules with a sealed noise scale."""
        rules, candidate = copy.copy(self.job.rules), self._candidate
        vars(rules)["noise_scale"] = SEALED
        if candidate and (team := self._sealed_team(rules)):
            # Laying the team out fails if its compiled methods read what is sealed.
            with contextlib.suppress(Exception):
                if [Description(agent).key for agent in team] == self._kinds:
                    other = self.lineups.of(team, rules, self.job.first_bandit)
                    same = other.machine is candidate.machine
                    return same and other.image.same_start(candidate.image)
        return False

    def _line_up(self, team: list[Player], bandit: Bandit, rules: Rules, seed: int) -> CompiledTeam:
        try:
            lineup = self.lineups.of(team, rules, bandit)
        except CompileError:
            # Python's own error is the better one, if the code is plainly faulty.
            self._compare(bandit, rules, seed)
            raise
        if bandit is self.job.first_bandit and seed == self._seed:
            self._admit(lineup)
        if shared := self._shared.keys() & lineup.mutable.keys():
            lineup = lineup._replace(shared=lineup.image.spans_of(shared))
        if not lineup.machine.compared:
            self._compare(bandit, rules, seed)
            lineup.machine.compared = True
        return lineup

    def _sealed_team(self, rules: Rules) -> list[Player] | None:
        job, before = self.job, global_generators.states()
        if not any(Survey(factory).generators for factory in dict.fromkeys(job.factories)):
            with contextlib.suppress(Exception):
                team = job.team(rules, SEALED)
                if can_run(team, rules) and global_generators.states() == before:
                    return team
        return None

    def _compare(self, bandit: Bandit, rules: Rules, seed: int) -> None:
        compare_with_python(
            self.job, self.lineups, bandit, rules, seed, _COMPARED_ROUNDS, _COMPARED_SECONDS
        )


def _weakly(maker: Any) -> Any:
    """A class or a function can be held weakly. Another callable is tried anew each time."""
    return maker if hasattr(maker, "__qualname__") else lambda: None
