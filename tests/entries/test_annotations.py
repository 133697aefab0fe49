"""Annotations may name what was imported only for type checkers, and still say what is a file."""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

import mmab_env as mm
from mmab_agents import IndexAgent
from mmab_env.experiments.study.catalogue import learner_parameters

if TYPE_CHECKING:
    from mmab_agents.parts.arm import Arm
    from mmab_env import Rules

IMPORTS = """
    import numpy.typing as npt
    import mmab_env as env
    from collections.abc import Sequence
    from numpy.typing import ArrayLike
    from mmab_env import Bandit
    from mmab_env.bandits.empirical import Log
"""
PROBLEMS = """
import mmab_env as mm

def table(means: ArrayLike, spread: npt.ArrayLike | None = None) -> Bandit:
    return mm.Gaussian(means, spread)

def logged(log: Log) -> Bandit:
    return mm.Empirical.from_log(log.name, "arm")

def shared(channels: env.Bandit) -> Bandit:
    return mm.Collision(channels, 1)

def graph(groups: list[tuple[Sequence[int], Bandit]]) -> Bandit:
    return mm.Factored(groups)
"""


@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize("condition", ["True", "TYPE_CHECKING"])
def test_a_problem_gets_its_files_and_bandits(condition, future, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    source = f"{future}from typing import TYPE_CHECKING\nif {condition}:{IMPORTS}{PROBLEMS}"
    Path("annotated.py").write_text(source)
    Path("means.csv").write_text("0.25,0.5")
    Path("log.csv").write_text("arm,reward\na,0.25\nb,0.5")
    importlib.invalidate_caches()
    inner = {"name": "Bernoulli", "means": [0.25, 0.5]}
    try:
        for name, parameters in {
            "table": {"means": "means.csv", "spread": "means.csv"},
            "logged": {"log": "log.csv"},
            "shared": {"channels": inner},
            "graph": {"groups": [{"players": [0], "bandit": inner}]},
        }.items():
            bandit = mm.as_problem({"name": f"annotated:{name}", **parameters})
            assert (bandit.mean([0]), bandit.mean([1])) == (0.25, 0.5)
    finally:
        sys.modules.pop("annotated", None)


def test_a_learner_shows_its_parameters():
    class Optimist(IndexAgent):
        def __init__(self, rules: Rules, player: int, seed: int = 0, *, bonus: float = 2.0):
            super().__init__(rules, player, seed)

        def index(self, arm: Arm, t: float) -> float:
            return arm.mean

    assert learner_parameters(Optimist).defaults == {"bonus": 2.0}
    result = mm.simulate(mm.Gaussian([0.25, 1], 0), Optimist, horizon=9, compiled=False)
    assert result.pulls.tolist() == [[1, 8]]
