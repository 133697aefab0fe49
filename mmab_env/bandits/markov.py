"""Rested Markov rewards."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import Floats
from .base import Bandit
from .finite import declaration, expected_values, largest_std
from .law import table_law
from .tables import as_table, distributions, read_tables, require, require_probabilities


class Markov(Bandit):
    """A table with one Markov chain per joint arm, which moves only when that arm is played.

    A pull pays the value of the chain's state and then moves the chain. `means` are the
    stationary means. With independent rewards, each player has chains of its own.

    Args:
        transitions: `transitions[a][i, j]` is the chance that joint arm `a` moves from state i to
            state j. Each chain must be able to reach every state from every other.
        values: The reward in each state, as one list for all joint arms or as `values[a][i]`.
        initial: The probabilities of an episode's first state, shaped like `values`. By default
            they are the stationary ones.
        reward_range: The interval that players are told holds every mean, and by which learners
            rescale rewards. By default it follows from the rewards.
        noise_scale: The size of the noise that players are told, which must be at least every
            joint arm's standard deviation. The default is half the widest spread of a joint
            arm's values.

    Attributes:
        stationary: `stationary[a][i]` is the long-run share of pulls that find state i.
    """

    transitions: Floats
    values: Floats
    stationary: Floats
    markovian = True

    def __init__(
        self,
        transitions: ArrayLike,
        values: ArrayLike,
        *,
        initial: ArrayLike | None = None,
        reward_range: tuple[float, float] | None = None,
        noise_scale: float | None = None,
    ) -> None:
        shape = as_table("transitions", transitions).shape
        if len(shape) < 3 or shape[-1] != shape[-2]:
            raise ValueError(
                "transitions needs one axis per player and then a square matrix, "
                f"but its shape is {shape}"
            )
        transitions = distributions("transitions", *read_tables(2, transitions=transitions))
        require("transitions", transitions, _irreducible(transitions), "an irreducible chain")
        values = _per_state("values", values, shape)
        stationary = start = _stationary_law(transitions)
        if initial is not None:
            start = distributions("initial", _per_state("initial", initial, shape))
        super().__init__(
            expected_values(values, stationary),
            table_law(values, np.concatenate([start[..., None, :], transitions], axis=-2)),
            reward_range=reward_range,
            given_noise_scale=noise_scale,
            transitions=transitions,
            values=values,
            stationary=stationary,
            **declaration(values),
        )

    @classmethod
    def two_state(
        cls,
        p01: ArrayLike,
        p10: ArrayLike,
        *,
        initial: ArrayLike | None = None,
        reward_range: tuple[float, float] | None = None,
        noise_scale: float | None = None,
    ) -> Markov:
        """Return chains that pay their state, 0 or 1. Their means are `p01 / (p01 + p10)`.

        Args:
            p01: Each joint arm's chance of moving from state 0 to state 1, which is above 0.
            p10: Its chance of moving back, which is above 0 too.
            initial: As for `Markov`.
            reward_range: As for `Markov`.
            noise_scale: As for `Markov`.
        """
        p01, p10 = read_tables(p01=p01, p10=p10)
        for name, table in (("p01", p01), ("p10", p10)):
            require_probabilities(name, table)
            require(name, table, table > 0, "above 0 for the chain to be irreducible")
        transitions = np.stack([1 - p01, p01, p10, 1 - p10], axis=-1).reshape(*p01.shape, 2, 2)
        return cls(
            transitions, [0, 1], initial=initial, reward_range=reward_range, noise_scale=noise_scale
        )

    def _largest_std(self) -> float:
        return largest_std(self.values, self.stationary, self.means)


def _per_state(name: str, table: ArrayLike, transitions_shape: tuple[int, ...]) -> Floats:
    array, shape = as_table(name, table), transitions_shape[:-1]
    try:
        array = np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(
            f"{name} has shape {array.shape}, which does not broadcast to {shape}: "
            "one entry per joint arm and state"
        ) from None
    return read_tables(1, **{name: array})[0]


def _irreducible(transitions: Floats) -> ArrayLike:
    states = transitions.shape[-1]
    reaches = (transitions > 0) | np.eye(states, dtype=bool)
    for _ in range((states - 1).bit_length()):
        if reaches.all():
            break
        paths = reaches.astype(np.float32)
        reaches = paths @ paths > 0
    irreducible: ArrayLike = reaches.all(axis=(-2, -1))
    return irreducible


def _stationary_law(transitions: Floats) -> Floats:
    """Use state reduction (Grassmann, Taksar and Heyman 1985).

    It never subtracts, so unlike a linear solve it stays accurate for very sticky chains.
    """
    reduced = transitions.copy()
    states = reduced.shape[-1]
    for last in range(states - 1, 0, -1):
        reduced[..., :last, last] /= reduced[..., last, :last].sum(-1, keepdims=True)
        reduced[..., :last, :last] += (
            reduced[..., :last, last, None] * reduced[..., None, last, :last]
        )
    weights = np.ones(reduced.shape[:-1])
    for state in range(1, states):
        weights[..., state] = (weights[..., :state] * reduced[..., :state, state]).sum(-1)
    law: Floats = weights / weights.sum(-1, keepdims=True)
    return law
