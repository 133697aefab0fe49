"""A real Dask cluster of two processes, on loopback."""

import os
import pickle
from pathlib import Path

import psutil
import pytest
from catalogue import assert_same
from distributed import Client, LocalCluster
from study_helpers import LEARNERS, small_study, started_runs, write

import mmab_env as mm
from mmab_env.experiments import StudyError
from mmab_env.experiments.running import tasks
from mmab_env.experiments.running.workers import Workers


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # Workers are processes: Dask's in-process transport looks up the route to an outside address.
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_the_cluster_listens_on_loopback_only(client):
    processes = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [socket for pid in processes for socket in psutil.Process(pid).net_connections()]
    assert {x.laddr.ip for x in sockets if x.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_scheduler_address_gives_the_local_results(client, mmab):
    flags = ["-p", "random_gaussian", "-l", "MUCB", "-l", "Thompson", "--horizon", "200"]
    mmab("run", *flags, "--no-plots", "-o", "here")
    status, _, errors = mmab(
        "run", *flags, "--no-plots", "-o", "there", "--scheduler", client.scheduler.address
    )
    assert status == 0, errors
    for name in ("regret.parquet", "pulls.parquet"):
        assert Path("there", name).read_bytes() == Path("here", name).read_bytes()


def test_a_worker_killed_midway_changes_nothing(client):
    # The worker that starts the tenth run is killed. Workers cannot import mine.py themselves.
    dying = """if len(open(log).readlines()) >= 10 and not Path(log + ".died").exists():
                Path(log + ".died").touch()
                os.kill(os.getpid(), 9)"""
    write("mine.py", LEARNERS.replace("time.sleep(pause)", dying))
    learner = {"name": "mine:Wanderer", "log": str(Path("started.log").absolute())}
    study = small_study(learners=[learner], runs=30)
    there = mm.run_study(study, "there", client=client, figures=())
    assert Path("started.log.died").exists()
    assert len(started_runs()) > 30
    assert str(os.getpid()) not in {process for process, _ in started_runs()}
    assert_same(there.get(), mm.run_study(study, "here", workers=1, figures=()).get())


def test_workers_with_other_code_are_refused(client, monkeypatch):
    monkeypatch.setattr(tasks, "installation", lambda: "older")
    with pytest.raises(StudyError, match="another version of mmab-env"):
        mm.run_study(small_study(), "out", client=client)
    assert not Path("out/raw").exists()


HELPED = """
import os, pydoc
import mmab_env as mm

class Helped(mm.Agent):
    def __init__(self, rules, player, seed, module=None):
        import helper
        self.arm = (pydoc.locate(module) if module else helper).ARM
        with open(LOG, "a") as file:
            print(os.getpid(), seed, file=file)
    def act(self):
        return self.arm
    def observe(self, observation, reward):
        pass
"""


def test_a_module_imported_inside_a_function_travels_and_is_never_stale(client):
    write("mine.py", HELPED + f"LOG = {str(Path('started.log').absolute())!r}")
    # The gaps of (0, 0) and (1, 1) are 0.5 and 1.
    for arm, regret in ((0, 25), (1, 50)):
        write("helper.py", f"ARM = {arm}")
        results = mm.run_study(
            small_study(learners="mine:Helped"), f"{arm}", client=client, figures=()
        )
        assert results.get().final_regret.tolist() == [regret] * 6
    assert str(os.getpid()) not in {process for process, _ in started_runs()}


def test_a_learner_whose_module_the_workers_lack_runs_here(client, caplog):
    write("mine.py", HELPED + f"LOG = {str(Path('started.log').absolute())!r}")
    write("helper.py", "ARM = 0")
    write("other.py", "ARM = 1")
    study = small_study(learners={"name": "mine:Helped", "module": "other"})
    assert mm.run_study(study, "out", client=client, figures=()).get().final_regret[0] == 50
    assert "runs in this process: a worker met AttributeError" in caplog.text


def test_the_scheduler_is_sent_nothing_of_this_package(client, monkeypatch):
    submit, sent = Client.submit, []

    def recording(self, *arguments, **options):
        sent.append(arguments)
        return submit(self, *arguments, **options)

    monkeypatch.setattr(Client, "submit", recording)
    mm.run_study(small_study(), "out", client=client, figures=())
    assert {(function, type(task)) for function, task in sent} == {(pickle.loads, bytes)}


def test_a_worker_without_the_package_is_named_at_once(client, monkeypatch):
    monkeypatch.setattr(Workers, "task", lambda *_: b"cabsent_package\nplay\n.")
    with pytest.raises(StudyError, match=r"No module named 'absent_package'.*need the mmab-env"):
        mm.run_study(small_study(), "out", client=client)
