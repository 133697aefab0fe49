import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from study_helpers import write

import mmab_env as mm
from mmab_env.experiments.running.progress import progress_bar

STUDY = """\
horizon = 100
runs = 3

[[problems]]
name = "random_bernoulli"
players = 2

[[learners]]
name = "MUCB"
delta = "horizon"
"""
RUN = ("run", "study.toml", "--no-plots", "--workers", "1")
EXAMPLES = Path(__file__).parents[2] / "examples" / "studies"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("horizon =", "horizn =", ["study.toml: unknown key 'horizn'", "mean 'horizon'"]),
        ("horizon = 100", "", ["study.toml, horizon: missing"]),
        ("100", "10.5", ["horizon must be a whole number, not 10.5"]),
        ("runs = 3", "runs = true", ["study.toml, runs", "whole number"]),
        ("runs = 3", "runs = 3\nRuns = 4", ["'runs' is given twice"]),
        ("runs = 3", "runs = 4e9", ["GiB of memory"]),
        ("runs = 3", "runs = ", ["not valid TOML", "line 2"]),
        ("runs = 3", 'settings = "symetric"', ["settings", "mean 'symmetric'"]),
        ("runs = 3", "settings = []", ["settings", "at least 1"]),
        ("runs = 3", 'baseline = "UCB"', ["baseline", "MUCB, delta=horizon"]),
        ("runs = 3", 'bounds = "lai_robbins"', ["problems #1", "one fixed bandit"]),
        ("runs = 3", "checkpoints = [500]", ["checkpoints must be from 1 to 100"]),
        ('"MUCB"', '"MUBC"', ["learners #1: unknown learner", "mean 'MUCB'"]),
        ('"MUCB"', '"mien:Wanderer"', ["learners #1", "mean 'mine'"]),
        ('"MUCB"', '"mine:Wandrer"', ["learners #1", "mean 'Wanderer'"]),
        ('"MUCB"', '"mine:time"', ["not a learner"]),
        ('"MUCB"', '"broken:Agent"', ["NameError", "broken.py, line 1"]),
        ('"MUCB"\ndelta = "horizon"', '"DisCo"', ["needs the parameter 'min_gap'"]),
        ("delta", "detla", ["learners #1", "mean 'delta'"]),
        ("delta", "lable", ["learners #1", "mean 'label'"]),
        ("delta", "seed", ["learners #1", "key of the whole study"]),
        ('"horizon"', '"horizons"', ["learners #1", "mean 'horizon'"]),
        ("players", "sweep.players", ["problems #1, sweep, players", "list of values"]),
        ("players = 2", "sweep.playrs = [2]", ["problems #1", "mean 'players'"]),
        ("players = 2", "sweep.players = [2, 2.0]", ["2 is listed twice"]),
        ("players = 2", "sweep.players = [2, 30]", ["players=30", "the limit is"]),
        ("players = 2", "players = 2\nsweep.players = [3]", ["both set and swept"]),
        ('"random_bernoulli"\nplayers = 2', '"Bernoulli"\nmeans = "no.npy"', ["no.npy"]),
        ('"random_bernoulli"\nplayers = 2', '"Bernoulli"\nmeans = "no.csv"', ["table no.csv"]),
        ('"random_bernoulli"\nplayers = 2', '"Bernoulli"\nmeans = "a.xlsx"', ["a.xlsx", ".csv"]),
        ('"random_bernoulli"\nplayers = 2', '"Bernoulli"\nmeans = [0.5, 2]', ["means[1]"]),
        ('delta = "horizon"', '[[learners]]\nname = "mucb"', ["learners #2", "'MUCB' is taken"]),
        (
            "players = 2",
            "\n".join(f"sweep.{x} = {{start = 0, stop = 1, count = 1e3}}" for x in "abc"),
            ["1,000,000,000 cells; the limit is 100,000"],
        ),
    ],
)
def test_bad_input_is_explained_before_any_work(mmab, old, new, words):
    write("broken.py", "oops")
    write("study.toml", STUDY.replace(old, new, 1))
    status, output, errors = mmab(*RUN)
    assert (status, output) == (2, "")
    assert [word for word in words if word not in errors] == [], errors
    assert "Traceback" not in errors
    assert not Path("results").exists()


def test_files_as_people_save_them_and_flags_give_the_same_table(mmab):
    write("study.toml", STUDY)
    status, clean, errors = mmab(*RUN)
    assert (status, errors) == (0, "")
    assert "\x1b" not in clean
    untidy = STUDY.replace("100", "1e2").replace("MUCB", "mucb").replace("random_b", "Random_B")
    for key in ("runs", "name", "learners", "delta", "players"):
        untidy = untidy.replace(key, key.upper())
    Path("study.toml").write_text(untidy, "utf-8-sig", newline="\r\n")
    shutil.rmtree("results")
    assert mmab(*RUN)[1] == clean
    flags = ["-p", "random_bernoulli(players=2)", "-l", "MUCB(delta=horizon)", "--horizon", "1e2"]
    assert mmab("run", *flags, "--runs", "3", "--no-plots", "-o", "results/study")[1] == clean


def test_seed_zero_on_the_command_line_overrides_the_file(mmab):
    write("study.toml", "seed = 5\n" + STUDY)
    mmab(*RUN, "--seed", "0")
    assert mm.load_results("results/study").study["seed"] == 0


def test_the_resolved_study_has_defaults_and_spaced_values(mmab):
    sweep = 'name = "ucbsm"\nsweep.l = { start = 0.1, stop = 10, count = 3, scale = "log" }'
    write("study.toml", STUDY.replace('name = "MUCB"\ndelta = "horizon"', sweep))
    mmab(*RUN)
    stored = json.loads(Path("results/study/study.json").read_text())
    assert (stored["format"], stored["study"]["seed"]) == (2, 0)
    assert {"mmab-env", "numpy", "numba", "python"} <= stored["versions"].keys()
    assert stored["study"]["learners"] == [
        {
            "name": "UCBSM",
            "label": "UCBSM",
            "parameters": {"rescale": True},
            "sweep": {"L": [0.1, 1, 10]},
        }
    ]


def test_a_failure_exits_with_one_after_the_others_table(mmab):
    write("study.toml", STUDY + '[[learners]]\nname = "mine:Faulty"')
    status, output, errors = mmab(*RUN)
    assert status == 1
    assert "MUCB" in output
    assert "Failed: Faulty on" in errors
    assert "ZeroDivisionError" in errors


def test_report_redraws_a_selection_without_the_learners_code(mmab):
    flags = ["-p", "random_bernoulli(sweep={players: [1, 2]})", "-l", "mine:Wanderer", "-l", "MUCB"]
    mmab("run", *flags, "--horizon", "20", "--runs", "3", "-o", "out", "--workers", "1")
    drawn = sorted(path.name.split("-")[0] for path in Path("out/report").glob("*.png"))
    assert drawn == ["regret", "regret", "sweep"]
    Path("mine.py").unlink()
    status, output, _ = mmab(
        "report", "out", "--where", "players=2", "--baseline", "mucb", "--format", "svg"
    )
    assert status == 0
    assert "minus MUCB" in output
    assert "players=1" not in output
    drawn = sorted(path.name.split("-")[0] for path in Path("out/report").glob("*.svg"))
    assert drawn == ["distribution", "pulls", "regret"]
    assert "holds no results" in mmab("report", "nowhere")[2]


def test_list_shows_parameters(mmab):
    output = mmab("list")[1]
    for line in ("MUCB(delta='round', rescale=True)", "DisCo(min_gap, ", "penalty(k=100"):
        assert line in output
    assert "IndexAgent" not in output
    assert "exploration constant" in mmab("list", "ucbsm")[1]


@pytest.mark.usefixtures("compiled_if_exhaustive")
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_examples_run(path):
    results = mm.run_study(path, runs=2, horizon=30, workers=1, figures=())
    assert results.folder == Path("results", path.stem).absolute()
    for cell in results.cells:
        assert results.result(cell).pulls.sum() == 60 * (len(cell.arms) if cell.by_player else 1)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "mmab_env", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split()[-1] for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"matplotlib", "numba", "pyarrow", "pydantic", "scipy"}


def test_tables_print_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    write("study.toml", STUDY)
    output = subprocess.check_output([sys.executable, "-m", "mmab_env", *RUN])
    assert "mean ± 95% CI" in output.decode("utf-8")


def test_the_progress_bar_needs_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda terminal=terminal: terminal)
        with progress_bar(4) as advance:
            advance(1)
        assert ("25%" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize(
    "value",
    [
        "{[1]}",
        "{1}",
        "{**a}",
        "{[1]: 2}",
        "1j",
        "b'1'",
        "...",
        "-[1]",
        "a/b",
        "None",
        "1e999",
        "9" * 400,
        "[" * 300 + "]" * 300,
        "-" * 5000 + "1",
    ],
    ids=lambda value: value[:8],
)
def test_a_value_that_is_no_parameter_is_explained(mmab, value):
    status, _, errors = mmab("run", "-p", "figure1", "-l", f"UCBSM(L={value})", "--horizon", "9")
    assert (status, errors[:7]) == (2, "Error: ")
    assert "UCBSM" in errors


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("payoff.csv", '\ufeff0,0\r\n"1.0",0.5\r\n'),
        ("a.TSV", "0\t0\n1.\t.5"),
        ("a.txt", "0  0\n1.0 .5"),
        ("a.csv", "# payoffs\n0;0;\n;;\n1.0;0.5; # best\n  \n"),
        ("a.csv", "0\t0\n1.0\t.5"),
    ],
)
def test_a_table_may_be_a_text_file(mmab, name, text):
    write(name, text)
    flags = [
        "-p",
        f"Gaussian(means={name}, std=0)",
        "-l",
        "Greedy",
        "--horizon",
        "9",
        "--runs",
        "1",
    ]
    assert mmab("run", *flags, "--no-plots", "-o", "out")[0] == 0
    # Greedy tries each joint arm once, and then keeps to (1, 0).
    result = mm.load_results("out").get()
    assert (result.pulls.tolist(), result.final_regret[0]) == ([[[1, 1], [6, 1]]], 2.5)


@pytest.mark.parametrize("text", ["", "left,right\n0,1", "0,1\n0", "#N/A,0\n0,1", "0,1;0.2"])
def test_a_text_file_that_is_no_table_is_named(mmab, text):
    write("payoff.csv", text)
    flags = ["-p", "Bernoulli(means=payoff.csv)", "-l", "MUCB", "--horizon", "9"]
    status, _, errors = mmab("run", *flags)
    assert status == 2
    assert "cannot read the table payoff.csv" in errors
