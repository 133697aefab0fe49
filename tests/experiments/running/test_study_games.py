"""A study plays a user's game as it does a bandit."""

import os
from pathlib import Path

import numpy as np
import pytest
from own_games import Signals, Switch, fresh_switch
from study_helpers import small_study, write

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.experiments import StudyError

pytestmark = pytest.mark.usefixtures("compiled_if_exhaustive")

GAME = """
import os
import mmab_env as mm

class Toll(mm.Game):
    def __init__(self, cost, free=4):
        super().__init__((2, 2))
        self.cost, self.free, self.played = cost, free, 0

    def start(self, rng):
        with open("processes.log", "a") as log:
            print(os.getpid(), file=log)

    def reward(self, t, arms, rng):
        return rng.random()

    def gap(self, t, arms):
        return self.cost * (self.played >= self.free)

    def move(self, t, arms, rng):
        self.played += 1

def drawn(rng, free=0):
    return Toll(rng.random(), free)

ready = Toll(3)
"""


def run(problems, workers=1, **changes):
    study = small_study(problems=problems, learners="MUCB", horizon=10, runs=3) | changes
    return mm.run_study(study, "out", figures=(), workers=workers)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_named_game_is_swept_stored_and_played_again(workers):
    write("tolls.py", GAME)
    problems = ["tolls:Toll(sweep={cost: [1, 2]})", "tolls:drawn(free=9)", "tolls:ready"]
    for results in (run(problems, workers), mm.load_results("out")):
        finals = {x: y.final_regret.tolist() for x, y in results.sweep("cost")["MUCB"].items()}
        assert finals == {1: [6] * 3, 2: [12] * 3}
        assert results.get(problem="ready").final_regret.tolist() == [18] * 3
        drawn = results.get(problem="drawn, free=9")
        assert drawn.ranks is None
        assert [drawn.instance(x).game.cost for x in range(3)] == drawn.final_regret.tolist()
        assert len(set(drawn.final_regret)) == 3
        assert results.replay(cost=2, run=1).gaps.tolist() == [0] * 4 + [2] * 6
    others = set(Path("processes.log").read_text().split()) - {str(os.getpid())}
    assert bool(others) == (workers > 1)


def test_a_game_resumes_until_its_code_changes():
    write("tolls.py", GAME)
    run("tolls:Toll(cost=1)")
    stored = set(Path("out/raw").iterdir())
    run("tolls:Toll(cost=1)")
    assert set(Path("out/raw").iterdir()) == stored
    assert run("tolls:Toll(cost=1)", runs=5).get().final_regret.tolist() == [6] * 5
    write("tolls.py", GAME.replace(">= self.free", "> self.free"))
    with pytest.raises(StudyError, match="no longer comes out"):
        mm.load_results("out").replay()
    with pytest.raises(StudyError, match="the problem has changed"):
        run("tolls:Toll(cost=1)")


@pytest.mark.parametrize("problem", [Switch(period=3), Signals(), fresh_switch])
def test_an_object_or_a_function_gives_the_numbers_of_simulate(problem):
    direct = mm.simulate(problem, MUCB, horizon=10, runs=3, checkpoints=5)
    results = run(problem)
    np.testing.assert_array_equal(results.get().regret, direct.regret)
    assert results.replay(run=2).regret[-1] == direct.final_regret[2]


def test_the_command_reports_and_replays_a_game(mmab):
    write("tolls.py", GAME)
    run("tolls:Toll(cost=1)", record="optimal")
    assert mmab("report", "out", "--plot", "pulls")[0] == mmab("export", "out")[0] == 0
    assert len(list(Path("out/report").glob("pulls-*.png"))) == 1
    assert "Regret grew in 6 of rounds 1 to 10" in mmab("replay", "out", "--worst")[1]


class Bare(mm.Game):
    def __init__(self, size):
        super().__init__((size,))


@pytest.mark.parametrize(
    ("problem", "changes", "message"),
    [
        (Switch(), {"record": "own_best"}, "own_best needs one fixed best joint arm"),
        (Switch(), {"bounds": "lai_robbins"}, "a bound needs fixed means, and <Switch game"),
        (Switch(), {"bounds": "centralised_thompson"}, "needs a Collision bandit"),
        (Bare, {}, "Bare needs the parameter 'size'"),
        ({"name": Bare, "size": 2}, {}, "Bare must define reward"),
        ({"name": Switch, "peroid": 2}, {}, "mean 'period'"),
    ],
)
def test_a_mistake_stops_the_study_before_any_work(problem, changes, message):
    with pytest.raises(StudyError, match=message):
        run(problem, **changes)
    assert not Path("out").exists()
