"""The best matching of players to channels, in code that compiles."""

import numpy as np
from numpy.typing import NDArray

from mmab_env import jit
from mmab_env.core.checks import Floats

Numbers = NDArray[np.int64]


@jit(checks=False)
class Matching:
    """Keeps the arrays that `assign` works in, for a learner that calls it often.

    Attributes:
        channel_of: After `solve`, each player's channel.
    """

    def __init__(self, channels: int) -> None:
        self.channel_of, self.holder, self.reached_from = (
            np.zeros(channels, np.int64) for _ in range(3)
        )
        self.profits, self.prices, self.distances = (np.zeros(channels) for _ in range(3))
        self.settled = np.zeros(channels, np.bool_)

    def solve(self, values: Floats) -> None:
        """Maximise the sum of finite values, with a row per player and at least as many columns."""
        assign(
            values,
            self.channel_of,
            self.holder,
            self.reached_from,
            self.profits,
            self.prices,
            self.distances,
            self.settled,
        )


def assign(
    values: Floats,
    channel_of: Numbers,
    holder: Numbers,
    reached_from: Numbers,
    profits: Floats,
    prices: Floats,
    distances: Floats,
    settled: NDArray[np.bool_],
) -> None:
    """Write each player's channel in a best assignment to `channel_of`.

    This is the Hungarian method: each player in turn is added along a shortest augmenting path.
    The arrays after `channel_of` are room to work in, with an entry for each channel. A player's
    profit and a channel's price always add up to at least that pair's value.
    """
    channels = len(prices)
    for channel in range(channels):
        holder[channel], prices[channel], profits[channel] = -1, 0.0, 0.0
    for newcomer in range(len(values)):
        # Find the nearest free channel, by way of the players who would have to move.
        for channel in range(channels):
            distances[channel], settled[channel] = np.inf, False
        player, nearest, length = newcomer, 0, 0.0
        while player >= 0:
            least = np.inf
            for channel in range(channels):
                if not settled[channel]:
                    loss = profits[player] + prices[channel] - values[player, channel]
                    if length + loss < distances[channel]:
                        distances[channel], reached_from[channel] = length + loss, player
                    # A free channel ends the search, so it wins a tie against a held one.
                    if distances[channel] < least or (
                        distances[channel] == least and holder[channel] < 0 <= holder[nearest]
                    ):
                        nearest, least = channel, distances[channel]
            settled[nearest], length, player = True, least, holder[nearest]

        # Reprice, so that every pair on that path loses nothing.
        profits[newcomer] -= length
        for channel in range(channels):
            if settled[channel] and holder[channel] >= 0:
                prices[channel] += length - distances[channel]
                profits[holder[channel]] -= length - distances[channel]

        # Move the players along it.
        mover = -1
        while mover != newcomer:
            mover = reached_from[nearest]
            holder[nearest] = mover
            channel_of[mover], nearest = nearest, channel_of[mover]
