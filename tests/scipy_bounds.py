"""The Bernoulli divergence and its confidence bounds, by SciPy."""

from scipy import optimize, special


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def root(p, budget, end):
    if abs(p - end) < 1e-14 or kl(p, end) <= budget:
        return end
    return optimize.brentq(lambda q: kl(p, q) - budget, p, end, xtol=1e-14)
