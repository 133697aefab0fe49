"""A team as the compiled loop plays it. Each player is handed its own view and nothing else."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ...core.agent import one_number
from ...core.checks import Floats
from ...core.declarations import jit
from ...core.joint_agent import JointAgent
from ...core.observations import Observation
from ...core.round import Round
from ...core.rules import Rules
from ...core.team_agent import TeamAgent


class LoopTeam(Protocol):
    """What the loop asks of a team. In each round it calls `choose`, `play` and `observe`."""

    def start(self, game: Any, run: int) -> None:
        """Show the players what they see before a run's first round."""

    def choose(self, t: int, game: Round) -> Any:
        """Return the model's joint action."""

    def play(self, game: Round, run: int, joint: Any, noise: Floats, at: int) -> float:
        """Play a round whose rewards the team will see, and return its gap."""

    def observe(self, t: int, joint: Any, game: Round) -> None:
        """Hand each player its view of the round."""

    def committed_until(self) -> int:
        """Return the last round for which the team needs none of these calls."""

    def last_arm(self, player: int) -> int:
        """Return what a player last played."""


@jit(checks=False)
class _Playing:
    def start(self, game: Any, run: int) -> None:
        pass

    def play(self, game: Round, run: int, joint: Any, noise: Floats, at: int) -> float:
        return game.play(run, joint, noise, at, True)


@jit(checks=False)
class Team(_Playing):
    """Any compiled agents, which act and observe as they would in the environment."""

    def __init__(self, groups: Sequence[dict[int, Any]], rules: Rules) -> None:
        self.players: Players | Nobody = Nobody()
        for group in groups:
            self.players = Players(group, rules, self.players)
        self.actions = [0] * rules.players
        # A player's observation is used again. It gets it read-only, and keeps only copies.
        self.observations = np.zeros((rules.players, rules.layout.size), np.float32)
        self.shown = self.observations.view()
        self.shown.setflags(write=False)

    def choose(self, t: int, game: Round) -> Any:
        self.players.act(self.actions)
        return game.model.locate(self.actions)

    def observe(self, t: int, joint: Any, game: Round) -> None:
        self.players.observe(game, self.actions, self.observations, self.shown)

    def committed_until(self) -> int:
        return 0

    def last_arm(self, player: int) -> int:
        return self.actions[player]


@jit(checks=False)
class TeamWithContexts(Team):
    """The same for a game that shows its players something before the first round."""

    def __init__(self, groups: Sequence[dict[int, Any]], rules: Rules) -> None:
        super().__init__(groups, rules)
        self.first = np.tile(rules.layout.blank(), (rules.players, 1))
        self.shown_first = self.first.view()
        self.shown_first.setflags(write=False)

    def start(self, game: Any, run: int) -> None:
        game.model.begin(run)
        for player in range(len(self.first)):
            game.exposure.give_feedback(self.first[player], player, game.signals)
        self.players.observe_start(self.shown_first)


@jit(checks=False)
class Players:
    """The players whose attributes are of the same kinds, and then the `rest`."""

    own_shapes = True

    def __init__(self, agents: dict[int, Any], rules: Rules, rest: Players | Nobody) -> None:
        self.numbers, self.agents, self.rest = list(agents), list(agents.values()), rest
        self.counts = [rules.arms[player] for player in agents]

    def act(self, actions: list[int]) -> None:
        for seat in range(len(self.agents)):
            arm = one_number(self.agents[seat].act())
            if not 0 <= arm < self.counts[seat]:
                raise ValueError("a player's action must be one of its arms, counted from 0")
            actions[self.numbers[seat]] = arm
        self.rest.act(actions)

    def observe_start(self, shown: Observation) -> None:
        for seat in range(len(self.agents)):
            self.agents[seat].observe_start(shown[self.numbers[seat]])
        self.rest.observe_start(shown)

    def observe(self, game: Round, actions: Any, zeros: Observation, shown: Observation) -> None:
        for seat in range(len(self.agents)):
            player = self.numbers[seat]
            reward = game.show(zeros[player], player, actions)
            self.agents[seat].observe(shown[player], reward)
            game.mark(zeros[player], player, actions, 0.0)
        self.rest.observe(game, actions, zeros, shown)


@jit(checks=False)
class Nobody:
    def act(self, actions: Any) -> None:
        pass

    def observe_start(self, shown: Observation) -> None:
        pass

    def observe(self, game: Round, actions: Any, zeros: Observation, shown: Observation) -> None:
        pass


@jit(checks=False)
class JointTeam(_Playing):
    """The quick path for one table: joint arms go to and from `JointAgent`s as numbers."""

    def __init__(self, agents: list[JointAgent], rules: Rules) -> None:
        self.agents, self.strides, self.last_committed = agents, list(rules.strides), 0
        self.independent = agents[0].independent

    def choose(self, t: int, game: Round) -> int:
        joint_arm, agreed, committed = 0, not self.independent, 2**62
        for player in range(len(self.agents)):
            chosen = self.agents[player]._decide(t)
            committed = min(committed, self.agents[player]._committed_until)
            agreed &= player == 0 or chosen == joint_arm
            joint_arm = chosen
        self.last_committed = committed
        if not agreed:
            joint_arm = 0
            for player in range(len(self.agents)):
                joint_arm += self.last_arm(player) * self.strides[player]
        return joint_arm

    def observe(self, t: int, joint: int, game: Round) -> None:
        for player in range(len(self.agents)):
            agent = self.agents[player]
            known = game.arrived(joint) if agent._reads_actions else agent._chosen
            agent._absorb(t, known, game.reward(player))

    def committed_until(self) -> int:
        return self.last_committed

    def last_arm(self, player: int) -> int:
        return self.agents[player].own_part(self.agents[player]._chosen)


@jit(checks=False)
class LockStep(_Playing):
    """Players who start alike and get the same reward stay alike, so one stands for them all."""

    def __init__(self, agent: JointAgent, rules: Rules) -> None:
        self.agent, self.strides, self.counts = agent, list(rules.strides), list(rules.arms)

    def choose(self, t: int, game: Round) -> int:
        return self.agent._decide(t)

    def observe(self, t: int, joint: int, game: Round) -> None:
        self.agent._absorb(t, game.arrived(joint), game.signals[0])

    def committed_until(self) -> int:
        return self.agent._committed_until

    def last_arm(self, player: int) -> int:
        return self.agent._chosen // self.strides[player] % self.counts[player]


@jit(checks=False)
class LockStepOnTable(LockStep):
    """The same where the round is known to do nothing but draw from a table."""

    def play(self, game: Any, run: int, joint: int, noise: Floats, at: int) -> float:
        # One reward for all is one draw. Knowing that saves a tenth of a quick learner's round.
        return game.model.pay_one_draw(run, joint, noise[at], game.signals)  # type: ignore[no-any-return]


@jit(checks=False)
class Unison(_Playing):
    """The same for `TeamAgent`s, who also get the same feedback."""

    def __init__(self, agent: TeamAgent, rules: Rules) -> None:
        self.agent, self.counts = agent, list(rules.arms)
        self.actions = [0] * rules.players
        self.observation = np.zeros(rules.layout.size, np.float32)
        self.shown = self.observation.view()
        self.shown.setflags(write=False)

    def choose(self, t: int, game: Round) -> Any:
        arms = self.agent._team_arms
        self.agent.choose(t, arms)
        for player in range(len(arms)):
            if not 0 <= arms[player] < self.counts[player]:
                raise ValueError("a player's action must be one of its arms, counted from 0")
            self.actions[player] = arms[player]
        return game.model.locate(self.actions)

    def observe(self, t: int, joint: Any, game: Round) -> None:
        agent = self.agent
        game.exposure.give_feedback(self.observation, 0, game.signals)
        arms = agent._arms_due(t)
        if t > agent._rules_delay:
            agent.learn(t - agent._rules_delay, arms, game.reward(0), agent.feedback(self.shown))

    def committed_until(self) -> int:
        return 0

    def last_arm(self, player: int) -> int:
        return self.actions[player]
