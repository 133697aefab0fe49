"""A study takes any setting, and can sweep its parts."""

from pathlib import Path

import numpy as np
import pytest
from study_helpers import MEANS, small_study, write

import mmab_env as mm
from mmab_agents import Thompson
from mmab_env.experiments import StudyError
from mmab_env.experiments.settings import setting_in_words

pytestmark = pytest.mark.usefixtures("compiled_if_exhaustive")

ONE_WAY = [[1, 1], [0, 1]]


def run(settings, out="out", **changes):
    study = small_study(settings=settings, **{"learners": "Thompson"} | changes)
    return mm.run_study(study, out, figures=(), workers=1)


def test_each_swept_setting_is_played_stored_and_replayed():
    run([{"name": "symmetric", "sweep": {"delay": [0, 4, 20]}}, mm.Setting(ONE_WAY)])
    results = mm.load_results("out")
    assert results.summary().select(["setting", "delay"]).to_pydict() == {
        "setting": [
            *("symmetric", "symmetric(delay=4)", "symmetric(delay=20)"),
            "action_asymmetry(sees=[[1, 1], [0, 1]])",
        ],
        "delay": [0, 4, 20, 0],
    }
    points = results.sweep("delay", setting="symmetric")["Thompson"]
    assert len({result.final_regret.sum() for result in points.values()}) == 3
    for delay, stored in points.items():
        setting = mm.Setting(True, delay=delay)
        direct = mm.simulate(mm.Bernoulli(MEANS), Thompson, setting, horizon=50, runs=6)
        np.testing.assert_array_equal(stored.final_regret, direct.final_regret)
    assert results.replay(delay=20).rules.delay == 20


def test_a_setting_is_selected_under_any_spelling():
    results = run({"sweep": {"sees": [True, [[0, 1], [0, 0]]], "delay": [0, 4]}})
    for where in (
        {"setting": "Symmetric( delay = 4 )"},
        {"setting": {"sees": True, "delay": 4}},
        {"setting": mm.Setting(True), "delay": 4},
        {"sees": np.ones((2, 2)), "delay": 4},
    ):
        assert results.select(**where).only_cell().setting == "symmetric(delay=4)"
    assert len(results.select(sees=ONE_WAY).cells) == 2
    assert list(results.sweep("sees", delay=4)["Thompson"]) == [True, "[[1, 1], [0, 1]]"]
    with pytest.raises(StudyError, match="but 2 do"):
        results.sweep("delay")
    with pytest.raises(ValueError, match="unknown delay '5'"):
        results.select(delay=5)
    titles = Path("out/report/sweeps.md").read_text()
    assert "coins, common rewards, delay 4, 50 rounds" in titles
    assert "coins, symmetric, 50 rounds" in titles


def test_a_parameter_with_the_name_of_a_part_gets_a_column_of_its_own():
    write("slow.py", "from mmab_agents import MUCB\ndef Slow(*given, delay): return MUCB(*given)")
    results = run("symmetric(sweep={delay: [1]})", learners="slow:Slow(sweep={delay: [2]})")
    (cell,) = results.cells
    columns = {name: results.value(cell, name) for name in results.parameters}
    assert columns == {"learner_delay": 2, "setting_delay": 1}


def test_a_sweep_keeps_the_runs_of_the_plain_setting():
    (before,) = run("action_asymmetry").cells
    assert run({"sweep": {"delay": [0, 3]}}).cells[0] == before


def test_the_command_sweeps_a_setting_from_a_file_or_a_flag(mmab):
    write(
        "study.toml",
        """
        horizon = 20
        runs = 2
        problems = "random_bernoulli"
        learners = "Thompson"
        [[settings]]
        rewards = ["a", "a", "b"]
        sweep.delay = { start = 0, stop = 4, count = 2 }
        """,
    )
    command = "run", "study.toml", "--workers", "1", "--no-plots"
    assert "actions hidden, rewards shared by 0+1, delay 4, 20 rounds" in mmab(*command)[1]
    flag = "--setting", "symmetric(delay=2, sweep={misread: [0, 0.5]})"
    assert "symmetric, delay 2, misread 0.5, 20" in mmab(*command, *flag, "-o", "out")[1]
    assert mmab("report", "out", "--plot", "sweep", "--where", "setting=symmetric(delay=2)")[0] == 0
    (figure,) = Path("out/report").glob("*.png")
    assert figure.name == "sweep-1-misread-random_bernoulli-symmetric-delay-2-20-rounds.png"
    assert "misread" in mmab("list", "settings")[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dealy": 1}, "settings #1: unknown key 'dealy'.*mean 'delay'"),
        (["symmetric", {"sweep": {"misred": [0]}}], "settings #2: .*mean 'misread'"),
        ("symetric(sweep={delay: [1]})", "mean 'symmetric'"),
        ({"sweep": {"delay": 3}}, "list of values"),
        ({"sweep": [3]}, "sweep names a part"),
        ({"sweep": {"delay": [-1]}}, "delay must be from 0"),
        ({"delay": 0, "sweep": {"delay": [1]}}, "both set and swept"),
        ({"name": "symmetric(delay=2)", "sweep": {"delay": [1]}}, "both set and swept"),
        (["symmetric", {"sees": True}], "symmetric is listed twice"),
        ({"sees": np.ones((3, 3)), "sweep": {"delay": [1]}}, "problems #1.*for 3 players, not 2"),
        ({"sweep": {"delay": range(1000), "misread": np.linspace(0, 1, 1000)}}, "number of sett"),
        (5, "a name or a table"),
    ],
)
def test_a_mistake_in_a_setting_is_named(settings, message):
    with pytest.raises(StudyError, match=message):
        run(settings)


def test_large_teams_get_short_titles_that_differ():
    assert setting_in_words(mm.Setting(ONE_WAY)) == "player 0 sees 1, common rewards"
    rings = {setting_in_words(mm.Setting(np.roll(np.eye(40), step, 1))) for step in (1, 2)}
    assert len(rings) == 2
    assert max(map(len, rings)) < 60
