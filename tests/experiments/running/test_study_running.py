import errno
import functools
import os
from pathlib import Path

import numpy as np
import pytest
from catalogue import assert_same
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from study_helpers import LEARNERS, MEANS, small_study, started_runs, write

import mmab_env as mm
from mmab_agents import MUCB, UCBSM, Thompson
from mmab_env.compiled import CompileWarning
from mmab_env.experiments import LearnersFailed, StudyError

run = functools.partial(mm.run_study, out="out", workers=1, figures=())


def snapshot():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.mark.parametrize("workers", [1, 2])
def test_each_cell_of_a_sweep_is_what_simulate_gives(workers, monkeypatch):
    monkeypatch.setattr("mmab_env.experiments.running.workers._SECONDS_WORTH_PROCESSES", 0)
    study = small_study(
        problems=[{"name": "random_bernoulli", "sweep": {"players": [1, 2], "arms": [2, 3]}}],
        learners=[{"name": "UCBSM", "sweep": {"L": [0.1, 2]}}],
        settings=["symmetric", "full_asymmetry"],
        horizon=[20, 50],
        seed=7,
    )
    run(study, workers=workers)
    results = mm.load_results("out")
    assert len({cell.title for cell in results.cells}) == 32
    for cell in results.cells:
        expected = mm.simulate(
            mm.problems.random_bernoulli(**cell.problem_sweep),
            functools.partial(UCBSM, **cell.learner_sweep),
            cell.setting,
            horizon=cell.horizon,
            runs=6,
            seed=7,
            checkpoints=5,
        )
        assert_same(results.result(cell), expected)


def test_objects_stand_in_for_names():
    def draw(generator):
        return mm.Bernoulli(generator.random((2, 2)))

    learner = functools.partial(UCBSM, L=0.5)
    results = run(small_study(problems=[mm.Bernoulli(MEANS), draw], learners=[learner]))
    expected = mm.simulate(draw, learner, horizon=50, runs=6, checkpoints=5)
    assert_same(results.get(problem="draw", learner="UCBSM, L=0.5"), expected)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(counts=st.lists(st.integers(1, 30), min_size=2, max_size=4))
def test_any_history_of_run_counts_gives_the_same_numbers(tmp_path_factory, counts):
    out = tmp_path_factory.mktemp("history")
    for runs in counts:
        results = run(small_study(), out=out, runs=runs)
    expected = mm.simulate(mm.Bernoulli(MEANS), Thompson, horizon=50, runs=runs, checkpoints=5)
    assert_same(results.get(learner="Thompson"), expected)


def test_only_what_is_new_is_computed():
    study = small_study(learners=["mine:Wanderer"])
    run(study)
    run(study)
    # Each resumption plays the first run again.
    assert len(started_runs()) == 6 + 1
    write("mine.py", "# A comment.\n" + LEARNERS + "class Other(Wanderer):\n    pass\n")
    relabelled = {"name": "mine:Wanderer", "label": "W"}
    run(study, runs=10, learners=["MUCB", relabelled])
    assert (len({seed for _, seed in started_runs()}), len(started_runs())) == (10, 10 + 2)
    run(study, runs=10, learners=["MUCB", relabelled, "mine:Other"])
    assert len(started_runs()) == 20 + 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "seed was 0"),
        ({"checkpoints": 7}, "checkpoints was 5"),
        ({"horizon": 60}, "not in this study"),
        ({"learners": ["MUCB"]}, "Thompson on coins.*not in this study"),
        ({"problems": {"name": "Bernoulli", "label": "coins", "means": [0.1]}}, "problem has"),
        ({"learners": {"name": "MUCB", "label": "MUCB", "delta": "horizon"}}, "or parameters"),
    ],
)
def test_another_study_is_refused_and_changes_nothing(change, cause):
    run(small_study())
    before = snapshot()
    with pytest.raises(StudyError, match=cause):
        run(small_study(**change))
    assert snapshot() == before


def test_an_edited_learner_is_refused_until_replaced_and_nothing_is_lost():
    study = small_study(learners=["mine:Wanderer"])
    before = run(study, figures="svg").get()
    Path("out/report/regret-1-mine.svg").write_text("mine")
    write("mine.py", LEARNERS.replace("integers(2)", "integers(1)"))
    with pytest.raises(StudyError, match="learner's code"):
        run(study)
    # It now always plays (0, 0), whose gap is 0.5.
    assert run(study, replace=True).get().final_regret.tolist() == [25] * 6
    kept = {path.name for path in Path("out/report").iterdir()}
    assert kept == {".written", "regret-1-mine.svg", "summary.md", "summary.tex"}
    write("mine.py", LEARNERS)
    assert_same(run(study, replace=True).get(), before)
    # One run showed the edit, and one that it was undone.
    assert len(started_runs()) == 12 + 2


def test_a_table_counts_by_its_contents():
    np.save("means.npy", MEANS)
    from_file = small_study(problems={"name": "Bernoulli", "label": "coins", "means": "means.npy"})
    run(small_study())
    raw = set(Path("out/raw").iterdir())
    run(from_file)
    assert set(Path("out/raw").iterdir()) == raw
    np.save("means.npy", np.transpose(MEANS))
    with pytest.raises(StudyError, match="the problem has changed"):
        run(from_file)


def test_a_folder_of_other_files_is_left_alone():
    Path("out").mkdir()
    Path("out/regret.parquet").write_text("mine")
    with pytest.raises(StudyError, match="could be overwritten"):
        run(small_study(), replace=True)
    assert Path("out/regret.parquet").read_text() == "mine"


@pytest.mark.parametrize(
    ("learner", "workers", "cause"),
    [
        ("mine:Faulty", 1, r'mine\.py", line \d+, in act[\s\S]*ZeroDivisionError'),
        ("mine:Fatal", 2, r"EXIT\(3\)"),
    ],
)
def test_a_failing_learner_costs_the_others_nothing(learner, workers, cause):
    with pytest.raises(LearnersFailed, match=cause) as failed:
        run(small_study(learners=[learner, "mine:Wanderer"], runs=3), workers=workers)
    results = mm.load_results("out")
    assert [cell.learner for cell in results.cells] == ["Wanderer"]
    assert list(failed.value.tracebacks) == [cell.title for cell in results.unfinished]
    assert Path("out/failures.txt").read_text() == str(failed.value)
    run(small_study(learners=["mine:Wanderer"], runs=3))
    assert not Path("out/failures.txt").exists()


def test_a_cell_with_some_runs_missing_is_in_no_table():
    write("mine.py", LEARNERS.replace("time.sleep(pause)", "assert not Path('jam').exists()"))
    study = small_study(learners=["MUCB", "mine:Wanderer"])
    run(study)
    Path("jam").touch()
    with pytest.raises(LearnersFailed) as failed:
        run(study, runs=8)
    assert failed.value.results.summary()["learner"].to_pylist() == ["MUCB"]
    with pytest.raises(StudyError, match="unfinished"):
        failed.value.results.get(learner="Wanderer")


def test_a_full_disk_at_any_write_is_resumed_to_identical_files(monkeypatch):
    run(small_study(), out="whole")
    for failing_write in range(100):
        writes = iter(range(failing_write))

        def fsync(_, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        out = Path(f"out{failing_write}")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                run(small_study(), out=out)
                break
            except OSError:
                assert not list(out.rglob("*.unfinished"))
        run(small_study(), out=out)
        for table in ("summary", "runs", "regret", "pulls"):
            name = f"{table}.parquet"
            assert (out / name).read_bytes() == Path("whole", name).read_bytes()
    assert failing_write >= 8


def test_a_damaged_file_is_named_and_can_be_replaced():
    run(small_study())
    damaged = next(Path("out/raw").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(StudyError, match=damaged.name):
        mm.load_results("out")
    damaged.unlink()
    expected = mm.simulate(mm.Bernoulli(MEANS), MUCB, horizon=50, runs=6, checkpoints=5)
    assert_same(run(small_study()).get(learner="mucb"), expected)


def test_a_problem_that_differs_at_each_call_is_refused():
    write("odd.py", "import os, mmab_env\nmake = lambda: mmab_env.Uniform([*os.urandom(8)], 0)")
    with pytest.raises(StudyError, match="differs each time"):
        run(small_study(problems="odd:make"))


def test_plain_agents_use_several_processes_and_an_index_agent_travels(caplog):
    write(
        "indexed.py",
        """
        from mmab_agents import IndexAgent

        class Bonus(IndexAgent):
            parameters = {"c": 1.0}

            @staticmethod
            def index(me, arm, t):
                return arm.mean + me.c / arm.pulls
        """,
    )
    # Each run waits for a second process to start one.
    waiting = "while len({x.split()[0] for x in open(log)}) < 2: time.sleep(0.02)"
    write("mine.py", LEARNERS.replace("time.sleep(pause)", waiting))
    study = small_study(learners=["mine:Wanderer", {"name": "indexed:Bonus", "c": 0.5}])
    spread = run(study, workers=2)
    assert len({process for process, _ in started_runs()} - {str(os.getpid())}) == 2
    assert spread.summary() == run(study, out="here").summary()
    assert caplog.text == ""


def test_compiled_learners_travel_unchanged_and_resume(monkeypatch, caplog):
    monkeypatch.setattr("mmab_env.experiments.running.workers._SECONDS_WORTH_PROCESSES", 0)
    write(
        "quick.py",
        """
        import mmab_env as mm

        ARM = 1

        def chosen():
            return ARM

        @mm.jit
        class Fixed(mm.Agent):
            def act(self):
                return chosen()

            def observe(self, observation, reward):
                pass
        """,
    )
    study = small_study(learners=["quick:Fixed", "MUCB", "recommended"])
    # Compiled once here, the code need not be compiled by each worker.
    run(study, out="here")
    # The gap of (1, 1) is 1.
    assert run(study, workers=2).get(learner="Fixed").final_regret.tolist() == [50] * 6
    stored = set(Path("out/raw").iterdir())
    run(study)
    assert (set(Path("out/raw").iterdir()), caplog.text) == (stored, "")


@pytest.mark.parametrize("workers", [1, 2])
def test_a_learner_that_does_not_compile_plays_as_python_with_one_warning(workers, monkeypatch):
    monkeypatch.setattr("mmab_env.experiments.running.workers._SECONDS_WORTH_PROCESSES", 0)
    write(
        "slow.py",
        """
        import fractions
        import mmab_env as mm

        @mm.jit
        class Fixed(mm.Agent):
            def act(self):
                return int(fractions.Fraction(3, 2))

            def observe(self, observation, reward):
                pass
        """,
    )
    with pytest.warns(CompileWarning, match=r"slow\.py") as warned:
        results = run(small_study(learners=["slow:Fixed"], seed=1), workers=workers, runs=20)
    assert len(warned) == 1
    # The gap of (1, 1) is 1.
    assert results.get().final_regret.tolist() == [50] * 20
