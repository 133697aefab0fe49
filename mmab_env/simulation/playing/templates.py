"""Finds each run's compiled team.

Building a team costs more than a short run. So if the learners declare that they start alike under
every seed, one team is built with a sealed seed, which cannot be read. That template serves all
runs, each with random streams of its own. Where instances differ in their noise scale, it is sealed
too, unless the learners need it.
"""

import contextlib
import copy
import dataclasses
import operator
from collections.abc import Callable
from typing import Any

from ...bandits import Bandit
from ...bandits.source import RandomProblem
from ...compiled.description import Description
from ...compiled.errors import CompileError, warn_of
from ...core.agent import Player
from ...core.rules import Rules
from ...core.seeding import SEALED
from ...seeding import run_seeds
from ...snapshots.origins import is_ours
from ..job import Job
from .comparison import compare_with_python
from .compiled_teams import CompiledTeam, TeamCompiler, can_run
from .same_start import declares_same_start

_COMPARED_ROUNDS, _COMPARED_SECONDS = 300, 0.25
_all_but_noise = operator.attrgetter(
    *(field.name for field in dataclasses.fields(Rules) if field.name != "noise_scale")
)


class TeamSource:
    """Gives the runs of one simulation their compiled teams, in the order of the runs.

    Args:
        admit: May refuse the first team, before any memory is taken for it.

    Attributes:
        first: The first run's team.

    Raises:
        CompileError: The first run's team has to be interpreted.
    """

    def __init__(
        self,
        job: Job,
        runs: range,
        first_team: list[Player],
        admit: Callable[[CompiledTeam], None],
    ) -> None:
        self.job, self._first_run, self._compiler = job, runs.start, TeamCompiler(job)
        self._form = callable(job.problem) and job.first_bandit.form
        self._warned: set[str] = set()
        seed = run_seeds(job.seed, runs[:1])[1].item()
        self._any_noise = False
        self._template = self._sealed(first_team)
        first = self._template or self._compiler.of(first_team, job.rules, job.first_bandit)
        admit(first)
        # What two teams hold, all do. Runs work on copies, which is right only if it never changes.
        second = first_team if self._template else job.team(job.rules, seed)
        if self._template and all(is_ours(type(agent)) for agent in second):
            second = []
        self._shared = {x: y for agent in second for x, y in Description(agent).mutable.items()}
        self.first = self._checked(first, job.first_bandit, job.rules, seed)
        if self.first.shared:
            self._template = None

    def for_all_runs(self) -> CompiledTeam | None:
        """Return the template if it serves all runs, and one game can hold them all."""
        problem, template = self.job.problem, self._template
        if template is None or not callable(problem):
            return template
        if not isinstance(problem, RandomProblem):
            return None
        # Observations are clipped to bounds that follow from the noise scale.
        return template if problem.same_rules or (self._any_noise and not template.shows) else None

    def for_run(self, run: int, bandit: Bandit, seed: int) -> CompiledTeam | list[Player]:
        """Return the run's compiled team, or its agents if those have to be interpreted."""
        if run == self._first_run:
            return self.first
        rules = bandit.rules(self.job.rules.setting, self.job.rules.horizon)
        if self._template and bandit.form == self._form and self._suits_template(rules):
            return self._template
        agents = self.job.team(rules, seed)
        if can_run(agents, rules):
            try:
                return self._checked(self._compiler.of(agents, rules, bandit), bandit, rules, seed)
            except CompileError as error:
                if str(error) not in self._warned:
                    self._warned.add(str(error))
                    warn_of(error)
        return agents

    def _sealed(self, real: list[Player]) -> CompiledTeam | None:
        """Return a template, if there is one whose agents are of the `real` ones' kinds."""
        job = self.job
        if not all(map(declares_same_start, job.distinct_factories)):
            return None
        choices = [job.rules]
        if callable(job.problem) and not getattr(job.problem, "same_rules", False):
            choices.insert(0, copy.copy(job.rules))
            vars(choices[0])["noise_scale"] = SEALED
        for rules in choices:
            # Building the team, or laying it out, fails if that reads what is sealed.
            with contextlib.suppress(Exception):
                agents = job.team(rules, SEALED)
                if rules is job.rules or _kinds(agents) == _kinds(real):
                    sealed = "seed" if rules is job.rules else "seed and noise scale"
                    team = self._compiler.of(agents, rules, job.first_bandit, sealed)
                    if not team.image.generators:
                        self._any_noise = rules is not job.rules
                        return team
        return None

    def _suits_template(self, rules: Rules) -> bool:
        first = self.job.rules
        return (self._any_noise or rules.noise_scale == first.noise_scale) and (
            _all_but_noise(rules) == _all_but_noise(first)
        )

    def _checked(self, team: CompiledTeam, bandit: Bandit, rules: Rules, seed: int) -> CompiledTeam:
        if shared := self._shared.keys() & team.mutable.keys():
            team = team._replace(shared=team.image.spans_of(shared))
        if not team.machine.compared:
            limits = _COMPARED_ROUNDS, _COMPARED_SECONDS
            compare_with_python(self.job, self._compiler, bandit, rules, seed, *limits)
            team.machine.compared = True
        return team


def _kinds(agents: list[Player]) -> list[Any]:
    return [Description(agent).key for agent in agents]
