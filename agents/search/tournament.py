"""The highest of the lines `height + slope * level`, as the level rises and lines change.

This is a kinetic tournament. Node i has children 2i and 2i + 1, and node K + a is arm a. A node
remembers its winner, and the level up to which every match at or below it stands. A changed line or
an expired match replays one path to the root: O(log K).
"""

import math

from mmab_env import jit
from mmab_env.core.many import Many

# Stands for no arm, and loses every tie.
NOBODY = 2**62


@jit(checks=False)
class Node:
    def __init__(self) -> None:
        self.arm, self.height, self.slope, self.expiry = 0, -math.inf, 0.0, math.inf


@jit(checks=False)
class Tournament:
    """All lines start at minus infinity. After `place` for many arms, call `build`."""

    def __init__(self, count: int) -> None:
        self.count, self.nodes = count, Many(Node, 2 * count)

    def place(self, arm: int, height: float, slope: float) -> None:
        leaf = self.nodes[self.count + arm]
        leaf.arm, leaf.height, leaf.slope, leaf.expiry = arm, height, slope, math.inf

    def build(self, level: float) -> None:
        for number in range(self.count - 1, 0, -1):
            self._replay(2 * number, level, number)

    def replay(self, arm: int, level: float) -> None:
        """Take in a new `place` of this arm."""
        self._replay(self.count + arm, level, 1)

    def winner(self, level: float) -> Node:
        """Return the highest line. The level must not be below any earlier one."""
        nodes = self.nodes
        while nodes[1].expiry < level:
            number = 1
            while True:
                number *= 2
                if nodes[number].expiry >= level:
                    number += 1
                    if nodes[number].expiry >= level:
                        break
            self._replay(number, level, 1)
        return nodes[1]

    def _replay(self, number: int, level: float, top: int) -> None:
        """Replay the matches above a node, as far as node `top`."""
        node = self.nodes[number]
        line, expiry = (node.arm, node.height, node.slope), node.expiry
        while number > top:
            node = self.nodes[number ^ 1]
            other = node.arm, node.height, node.slope
            value, other_value = line[1] + line[2] * level, other[1] + other[2] * level
            wins = value > other_value or (value == other_value and line[0] < other[0])
            line, loser = (line, other) if wins else (other, line)
            closing = loser[2] - line[2]
            crossing = max(level, (line[1] - loser[1]) / closing) if closing > 0 else math.inf
            expiry = min(crossing, min(expiry, node.expiry))
            number >>= 1
            node = self.nodes[number]
            node.arm, node.height, node.slope, node.expiry = line[0], line[1], line[2], expiry


@jit(checks=False)
class Scores(Tournament):
    """The greatest of some scores that do not depend on a level."""

    def set(self, arm: int, score: float) -> None:
        self.place(arm, score, 0.0)
        self.replay(arm, 0.0)

    def top(self) -> Node:
        """Return the greatest score as `height`, with its `arm`."""
        return self.nodes[1]
