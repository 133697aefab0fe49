"""The reward range that a bandit declares unless it is given one.

Learners take the range as their unit, so it has to be about as wide as the rewards vary. Players
can read it, so its ends must not say where among the rewards the best mean lies.
"""

import math

Interval = tuple[float, float]

# Rescaled rewards keep three digits when their unit is this many times too large or too small.
_WORST_MISFIT = 1e13


def default_range(means: Interval, support: Interval, noise: float, finite: bool) -> Interval:
    """Return a range for rewards with these extreme means and this noise scale.

    `finite` says that they take finitely many values.
    """
    least, greatest = support
    if finite and _hides_the_best(support, means[1], noise):
        return support
    bounded = greatest - least < math.inf
    held = support if bounded else means
    overshoot = 0 if finite else 0.5
    in_unit = means[0] >= 0 and means[1] <= 1 and held[0] >= -overshoot and held[1] <= 1 + overshoot
    if in_unit and (suits(1, support, 0) if finite else suits(1, means, noise)):
        return 0.0, 1.0
    return _rounded_outwards(held, max(means[1] - means[0], noise if bounded else 3 * noise))


def suits(width: float, means: Interval, noise: float) -> bool:
    """Return whether a range is wide enough for the noise, and not far wider than the rewards."""
    return noise <= width <= 2 * (means[1] - means[0] + 5 * noise)


def require_fit(reward_range: Interval, means: Interval, noise: float) -> None:
    """Refuse a declared range that is false, or in which learners could not compute."""
    (low, high), (lowest, best) = reward_range, means
    if lowest < low or best > high:
        raise ValueError(
            f"reward_range {reward_range} must hold every mean, "
            f"but the means run from {lowest:g} to {best:g}"
        )
    size = max(-lowest, best, noise)
    if 0 < size * _WORST_MISFIT < high - low or (high - low) * _WORST_MISFIT < noise:
        raise ValueError(
            f"reward_range {reward_range} is out of all proportion to rewards of size {size:g}: "
            "learners rescale rewards by it, and could no longer tell them apart"
        )


def _hides_the_best(support: Interval, best: float, noise: float) -> bool:
    """Return whether finitely many values can be declared exactly. An arm's span is up to 2σ."""
    width, headroom = support[1] - support[0], support[1] - best
    if width <= 2 * noise:
        # One arm pays both extremes, so they say nothing about which means there are.
        return width > 0
    # The best mean must not be close to the top for want of noise, or follow from the top and σ.
    return width <= 4 * noise and headroom > 0 and not math.isclose(headroom, noise)


def _rounded_outwards(held: Interval, spread: float) -> Interval:
    """Return multiples of the largest round step within `spread`. The top lies above `held`."""
    size = max(-held[0], held[1])
    # The margin keeps a rounding error from deciding between two steps, or two multiples.
    spread = max(spread or size or 1, 1e-12 * size, 1e-200) * (1 + 1e-9)
    exponent = math.floor(math.log10(spread))
    digit = max(x for x in (1, 2, 5) if x == 1 or x * 10.0**exponent <= spread)
    step = digit * 10.0**exponent
    below, above = (math.floor(end / step + 1e-9) for end in held)
    low, high = (float(f"{digit * multiple}e{exponent}") for multiple in (below, above + 1))
    return min(low, held[0]), max(high, held[1])
