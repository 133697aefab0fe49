"""Real processes, stopped by real signals."""

import contextlib
import os
import signal
import sys
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
from study_helpers import LEARNERS, start_mmab, started_runs, wait_until, write

import mmab_env as mm
from mmab_env.experiments import StudyError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

STUDY = """
horizon = 20
runs = 40
problems = "random_bernoulli"
learners = "mine:Wanderer"
"""
# While the file `hold` exists, the study cannot get past its twentieth run.
HOLDING = "while Path('hold').exists() and len(open(log).readlines()) > 20: time.sleep(0.02)"


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_command_resumes_to_identical_files(how):
    write("study.toml", STUDY)
    write("mine.py", LEARNERS.replace("time.sleep(pause)", HOLDING))
    Path("hold").touch()
    command = start_mmab("run", "study.toml", "--no-plots", "--workers", "2")
    try:
        wait_until(lambda: any(Path("results/study/raw").glob("*.parquet")))
        with pytest.raises(StudyError, match="another command is working"):
            mm.run_study("study.toml")
        children = psutil.Process(command.pid).children()
        if how == "kill":
            command.kill()
        else:
            os.killpg(command.pid, signal.SIGINT)
        _, errors = command.communicate(timeout=120)
    finally:
        command.kill()
    if how == "ctrl-c":
        assert command.returncode == 130
        assert errors.endswith("the same command resumes.\n")
    wait_until(lambda: all(map(has_ended, children)))
    assert len(mm.load_results("results/study").unfinished) == 1

    stored = (
        pq.read_table(list(Path("results/study/raw").glob("*.parquet")))["runs"].to_numpy().sum()
    )
    Path("hold").unlink()
    Path("started.log").unlink()
    mm.run_study("study.toml", workers=1, figures=())
    # One stored run is played again, as a check.
    assert len(started_runs()) == 1 + 40 - stored
    mm.run_study("study.toml", "whole", workers=1, figures=())
    for name in ("regret.parquet", "pulls.parquet", "summary.parquet"):
        assert Path("results/study", name).read_bytes() == Path("whole", name).read_bytes()
