"""Studies of users' files, and of bandits inside bandits."""

import gzip
import os
from pathlib import Path

import pandas as pd
import pytest
from catalogue import assert_same
from study_helpers import write

import mmab_env as mm
from mmab_agents import UniformRandom
from mmab_env.experiments import StudyError

pytestmark = pytest.mark.usefixtures("compiled_if_exhaustive")

EXAMPLES = Path(__file__).parents[2] / "examples" / "studies"
STUDY = 'horizon = 20\nruns = 8\nlearners = ["UniformRandom"]\n[[problems]]\n'
# Run 0 draws the first of these logs, so replaying it cannot show that the second was edited.
BY_RUN = """
import mmab_env as mm

def game(rng):
    return mm.Empirical.from_log(f"log{int(rng.random() != FIRST)}.csv", "arm")
"""


def run(study="study.toml", **options):
    return mm.run_study(study, "out", workers=1, figures=(), **options)


def rewrite(path, text):
    """Keep the file's size and time, as a careless copy would."""
    before = Path(path).stat()
    write(path, text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ('name = "Empirical.from_log"\nlog = "data.csv"\narms = "arm"', "arm,reward\na,0\nb,{}"),
        ('name = "Gaussian"\nmeans = "data.csv"\nstd = 0', "0;{}"),
        (
            'name = "Factored"\n[[problems.groups]]\nplayers = [0]\n'
            'bandit = { name = "Gaussian", means.file = "data.csv", std = 0 }',
            "0;{}",
        ),
    ],
    ids=["log", "table", "nested"],
)
def test_an_edited_file_never_reuses_stored_runs(entry, text):
    Path("elsewhere").mkdir()
    write("elsewhere/study.toml", STUDY + entry)
    write("elsewhere/data.csv", text.format(1))
    before = run("elsewhere/study.toml").get().final_regret
    assert before.min() > 0
    rewrite("elsewhere/data.csv", text.format(3))
    with pytest.raises(StudyError, match="--replace"):
        run("elsewhere/study.toml")
    assert (run("elsewhere/study.toml", replace=True).get().final_regret == 3 * before).all()


def test_a_log_saved_in_another_way_keeps_its_runs():
    write("study.toml", STUDY + 'name = "Empirical.from_log"\nlog = "log.csv"\narms = "arm"')
    write("log.csv", "arm,reward\na,0.5\nb,1\na,0")
    (before,) = run().cells
    write("log.csv", "Title\nREWARD;ARM\n0;a\n1;b\n0,5;a")
    assert [cell.key for cell in run().cells] == [before.key]


def test_a_log_that_the_users_code_reads_counts_too():
    drawn = []
    mm.simulate(
        lambda rng: drawn.append(rng.random()) or mm.Bernoulli([0, 1]),
        UniformRandom,
        horizon=1,
        runs=1,
        workers=1,
    )
    write("games.py", BY_RUN.replace("FIRST", repr(drawn[-1])))
    write("study.toml", STUDY + 'name = "games:game"')
    for name in ("log0.csv", "log1.csv"):
        write(name, "arm,reward\na,0\nb,1")
    before = run().get().final_regret
    rewrite("log1.csv", "arm,reward\na,0\nb,3")
    assert run(replace=True).get().final_regret.tolist() == [before[0], *(3 * before[1:])]


def _save_compressed(name, best, day=1):
    Path(f"{name}.csv.gz").write_bytes(gzip.compress(f"arm,reward\na,0\nb,{best}".encode()))


def _save_folder(name, best, day=1):
    (folder := Path(name, f"day={day}")).mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"arm": ["a", "b"], "reward": [0, best]}).to_parquet(folder / "part.parquet")


@pytest.mark.parametrize("by_own_code", [False, True])
@pytest.mark.parametrize(
    ("save", "ending", "day", "gap"),
    [(_save_compressed, ".csv.gz", 1, 3), (_save_folder, "", 1, 3), (_save_folder, "", 2, 2)],
    ids=["compressed", "a folder's file", "a new subfolder"],
)
def test_edits_count_in_what_pyarrow_reads(save, ending, day, gap, by_own_code):
    drawn = []
    mm.simulate(
        lambda rng: drawn.append(rng.random()) or mm.Bernoulli([0, 1]), UniformRandom, horizon=1
    )
    write("games.py", BY_RUN.replace("FIRST", repr(drawn[-1])).replace(".csv", ending))
    built_in = f'name = "Empirical.from_log"\nlog = "log1{ending}"\narms = "arm"'
    write("study.toml", STUDY + ('name = "games:game"' if by_own_code else built_in))
    save("log0", 1)
    save("log1", 1)
    before = run().get().final_regret
    assert before.min() > 0
    assert run().get().final_regret.tolist() == before.tolist()
    save("log1", 3, day)
    assert run(replace=True).get().final_regret[1:].tolist() == (gap * before[1:]).tolist()


def test_the_examples_give_what_python_gives():
    quick = {"learners": ["UniformRandom"], "horizon": 20, "runs": 3, "replace": True}
    channels = mm.Bernoulli([0.1, 0.3, 0.5, 0.7, 0.9])
    groups = [
        ((0, 1), mm.Bernoulli([[0.2, 0.9], [0.6, 0.4]])),
        ((1, 2), mm.Gaussian([[0.5, 0.1], [0.3, 0.8]], 0.2)),
    ]
    for name, cell, bandit in [
        ("collisions", {"players": 3}, mm.Collision(channels, 3)),
        ("graph", {}, mm.Factored(groups)),
        ("own_data", {"problem": "spreadsheet"}, mm.Bernoulli([[0.8, 0.1, 0.4], [0.1, 0.6, 0.5]])),
    ]:
        result = run(EXAMPLES / f"{name}.toml", **quick).get(**cell)
        assert_same(result, mm.simulate(bandit, UniformRandom, horizon=20, runs=3))


def test_players_and_feedback_can_be_swept():
    entry = 'name = "Collision"\nchannels = { name = "Bernoulli", means = [0.2, 0.5, 0.8] }\n'
    sweeps = 'sweep.players = [2, 3]\nsweep.feedback = ["sensing", "reward"]'
    write("study.toml", STUDY + entry + sweeps)
    results = run()
    games = [results.replay(cell).bandit for cell in results.cells]
    assert [(len(game.arms), game.feedback) for game in games] == [
        (2, "sensing"),
        (2, "reward"),
        (3, "sensing"),
        (3, "reward"),
    ]


def test_a_fault_inside_is_placed_in_the_study():
    write(
        "study.toml", STUDY + 'name = "Collision"\nchannels = "markov_iid"\nsweep.players = [2, 6]'
    )
    with pytest.raises(StudyError, match=r"problems #1, Collision.*players=6: .*channels"):
        run()
    write("study.toml", STUDY + 'name = "Empirical.from_log"\nlog = "lost.csv"\narms = "arm"')
    with pytest.raises(StudyError, match=r"problems #1.*No such file.*lost\.csv"):
        run()
