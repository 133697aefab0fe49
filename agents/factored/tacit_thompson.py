"""Thompson sampling for players who see different rewards, and tell each other nothing.

This project's own design. Each player has its own beliefs, but all perturb them with the same
random numbers, so they mostly try a new joint arm in the same rounds. A player credits its rewards
to the joint arm that it meant, even if it sees that another was played. A plan that the others do
not follow then looks as bad as it is, and the player gives it up.
"""

from mmab_env import Rules, jit
from mmab_env.compiled import draws
from mmab_env.core.checks import whole_number
from mmab_env.core.observations import Observation

from .beliefs import Beliefs
from .cells import Numbers, locate
from .graph_agent import GraphAgent, next_draw, shown_groups
from .maximiser import Maximiser

# Each epoch and each survey is this many times as long as the one before.
_EPOCH_GROWTH, _SURVEY_GROWTH = 8, 4


@jit(checks=False)
class TacitThompson(GraphAgent):
    """This project's learner for a graph whose players see different rewards, and send no messages.

    It is for a `Factored` bandit in any setting and with any feedback. Each player runs
    `DiagonalThompson` on all that it is shown. All use the team's random numbers, so they mostly
    try a new joint arm together.

    A team can settle on a joint arm that only a concerted move would improve. So it starts with a
    survey of public random joint arms, from which nobody can learn anything false. Time is divided
    into epochs, and each starts afresh with a longer survey. It has no proved regret bound.

    Args:
        survey: The length of the first survey, in rounds for each joint arm of an average group.
        first_epoch: The length of the first epoch, in the same unit. Unless all groups' rewards are
            shown, it is stretched by as much as the total has more variance than one two-valued
            reward.
    """

    def __init__(
        self,
        rules: Rules,
        player: int,
        seed: int = 0,
        *,
        survey: int = 32,
        first_epoch: int = 2**15,
    ) -> None:
        super().__init__(rules, player, seed)
        self.beliefs = Beliefs(rules, shown_groups(rules, self.player))
        # So `learn` is given the arms that this player meant, and `choose` finds them unchanged.
        self.maximiser, self._reads_actions = Maximiser(rules), False
        cells = len(self.scores) / len(rules.groups)
        # How much noisier the total is than one two-valued reward.
        blur = 1 if rules.feedback == "all" else (2 * rules.noise_scale / self.scales.unit) ** 2
        self.survey_ends = self.survey = cells * whole_number("survey", survey, 0)
        self.epoch = cells * max(1, blur) * whole_number("first_epoch", first_epoch, survey + 1)
        self.last_epoch_ended, self.epoch_ends = 0.0, self.epoch
        # With the total alone, each round must try something new.
        self.keeps_draws, self.draws_at = rules.feedback != "team", 1

    def choose(self, t: int, arms: Numbers) -> None:
        if t > self.epoch_ends:
            self._start_next_epoch()
        if t <= self.survey_ends:
            for player in range(len(arms)):
                arms[player] = draws.below(self.shared, self.cells.arms[player])
        elif t >= self.draws_at:
            self.beliefs.draw(self.shared, self.scores)
            self.maximiser.best(self.scores, arms)
            self.draws_at = next_draw(t) if self.keeps_draws else t + 1

    def learn(self, t: int, arms: Numbers, reward: float, feedback: Observation) -> None:
        if t > self.last_epoch_ended:
            locate(self.cells, arms, self.played)
            self.beliefs.update(self.played, reward, feedback)

    def _start_next_epoch(self) -> None:
        self.beliefs.forget()
        self.epoch, self.survey = self.epoch * _EPOCH_GROWTH, self.survey * _SURVEY_GROWTH
        self.survey_ends = self.epoch_ends + self.survey
        self.last_epoch_ended, self.epoch_ends = self.epoch_ends, self.epoch_ends + self.epoch
