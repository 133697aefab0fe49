"""What the forms that wrap a parallel environment have in common."""

from ..bandits import Bandit
from ..core.rules import Rules
from .attributes import fixed
from .parallel import BanditEnv


class ShowsGame:
    """Gives another form the attributes of `game`, the parallel environment that plays for it."""

    @property
    def game(self) -> BanditEnv:
        raise NotImplementedError

    @fixed
    def bandit(self) -> Bandit:
        return self.game.bandit

    @fixed
    def setting(self) -> str:
        return self.game.setting

    @fixed
    def rules(self) -> Rules:
        return self.game.rules

    @fixed
    def regret(self) -> float:
        """The sum of the gaps of the joint arms played since the last reset."""
        return self.game.regret

    @fixed
    def round(self) -> int:
        return self.game.round

    @property
    def max_cycles(self) -> int:
        return self.game.max_cycles

    @max_cycles.setter
    def max_cycles(self, rounds: int) -> None:
        self.game.max_cycles = rounds

    @property
    def render_mode(self) -> str | None:
        return self.game.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self.game.render_mode = mode
