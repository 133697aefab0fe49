"""Divides a table of cases between `make test` and `make test-exhaustive`."""

import itertools

import pytest


def crossed(**axes):
    """Parametrize a test by every combination of the axes, each a list or a dict of named values.

    `make test` runs a diagonal, which holds every value of every axis. The rest is `exhaustive`.
    """
    columns = [
        list(axis.items()) if isinstance(axis, dict) else list(map(_named, itertools.count(), axis))
        for axis in axes.values()
    ]
    sizes = [*map(len, columns)]
    diagonal = {tuple(step % size for size in sizes) for step in range(max(sizes))}
    cases = []
    for places in itertools.product(*map(range, sizes)):
        names, values = zip(*map(list.__getitem__, columns, places, strict=True), strict=True)
        marks = () if places in diagonal else pytest.mark.exhaustive
        cases.append(pytest.param(*values, id="-".join(names), marks=marks))
    return pytest.mark.parametrize(list(axes), cases)


def exhaustive(*values):
    """Return a case that only `make test-exhaustive` runs."""
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def _named(place, value):
    is_plain = isinstance(value, str | int | float | tuple) and " at 0x" not in str(value)
    return str(value) if is_plain else getattr(value, "__name__", str(place)), value
