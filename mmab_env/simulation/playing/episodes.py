"""Plays runs in the PettingZoo environment, one after another, with the agents as plain Python."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...bandits import Bandit
from ...core.agent import Player, show_start
from ...envs.parallel import BanditEnv
from ...seeding import run_seeds
from ..job import Job
from ..metrics.collector import Collector
from ..metrics.log import EVERY_ROUND, Block
from ..result import Columns

_LOGGED_MOVES = 2**14


class Episode:
    """One run, which is played as far as `regrets` is read."""

    def __init__(self, job: Job, bandit: Bandit, team: list[Player], environment_seed: int) -> None:
        self.job, self.team, self.collector = job, team, Collector(job, [bandit], 1)
        self.env = BanditEnv(bandit, job.rules.setting, job.rules.horizon)
        first, _ = self.env.reset(environment_seed)
        for agent, observation in zip(team, first.values(), strict=True):
            show_start(agent, observation, job.rules)
        self.every_round = any(request.detail == EVERY_ROUND for request in job.record)
        self.pulls = np.zeros(math.prod(bandit.pulls_shape), np.int64)
        self.log: list[tuple[int, Any, list[float], float, float]] = []
        self.earned, self.last = 0.0, (None, 0.0)

    def regrets(self) -> Iterator[float]:
        """Play, and yield the regret at each checkpoint."""
        job, env, counts = self.job, self.env, self.pulls.data
        players = list(zip(env.possible_agents, self.team, strict=True))
        paid = [env.possible_agents[player] for player in job.rules.drawers]
        for checkpoint in job.rounds.tolist():
            for t in range(env.round + 1, (end := min(checkpoint, job.last_round)) + 1):
                seen, rewards, _, _, _ = env.step({name: one.act() for name, one in players})
                env.count_last(counts)
                if job.record:
                    self._note(t, [rewards[name] for name in paid], t == end)
                for name, agent in players:
                    agent.observe(seen[name], rewards[name])
            yield env.regret

    def _note(self, t: int, rewards: list[float], is_checkpoint: bool) -> None:
        # One by one, as the compiled loop adds them.
        self.earned += functools.reduce(operator.add, rewards)
        before, self.last = self.last, (self.env.joint_arm, self.env.last_gap)
        if is_checkpoint or self.every_round or self.last != before:
            self.log.append((t, self.env.joint_arm, rewards, self.earned, self.env.last_gap))
            is_last = t in (self.job.last_round, self.job.rules.horizon)
            if is_last or len(self.log) * len(self.team) >= _LOGGED_MOVES:
                rounds, joints, *rest = map(np.array, zip(*self.log, strict=True))
                joints = joints.reshape(len(rounds), -1)
                self.collector.read(Block(0, 1, int(rounds[0]) - 1, rounds, joints, *rest))
                self.log = []


def beginning(
    job: Job, run: int, built: list[Player] | None = None
) -> tuple[Bandit, list[Player], int]:
    """Return a run's instance, team and environment seed. The team may be `built` already."""
    environment_seeds, team_seeds = run_seeds(job.seed, range(run, run + 1))
    bandit = next(job.instances(environment_seeds))
    rules = bandit.rules(job.rules.setting, job.rules.horizon)
    return bandit, built or job.team(rules, team_seeds.item()), environment_seeds.item()


def play_episode(job: Job, bandit: Bandit, team: list[Player], environment_seed: int) -> Columns:
    episode, regret = Episode(job, bandit, team, environment_seed), np.empty((1, len(job.rounds)))
    for reached, total in enumerate(episode.regrets()):
        regret[0, reached] = total
    last = np.array(episode.env.joint_arm), np.array([episode.env.last_gap])
    return episode.collector.columns(regret, episode.pulls, *last)
