"""Installing the user's code hides neither its changes nor its memory."""

import importlib
import json
import pickle
import sys
from pathlib import Path

import pytest
from study_helpers import working_folder, write  # noqa: F401

import mmab_env as mm
from mmab_env.compiled.digests import digest_of
from mmab_env.experiments.running.reads import files_read
from mmab_env.experiments.study.identity import Identity
from mmab_env.simulation.workers.shipping import pack
from mmab_env.snapshots import Snapshot, origins

SOURCE = """
import mmab_env as mm
ARM, SEEN = 0, []
def arm():
    return ARM
def policy(observation):
    SEEN.append(observation)
    return int(len(SEEN) > 1)
class Learner(mm.Agent):
    def act(self):
        return arm()
"""
WHEEL = "file:///wheels/ownlab-1-py3-none-any.whl"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Return a function that leaves what pip would, or with `record=None` only the module."""
    site = tmp_path / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        sys.modules.pop("ownlab", None)
        origins.installed_version.cache_clear()

    def install(url=None, needs="numpy", record="", source=SOURCE):
        write(site / "ownlab.py", source)
        if record is not None:
            (about := site / "ownlab-1.dist-info").mkdir(exist_ok=True)
            write(about / "METADATA", f"Name: ownlab\nVersion: 1\nRequires-Dist: {needs}\n")
            write(about / "WHEEL", "Root-Is-Purelib: true\n")
            write(about / "RECORD", f"ownlab.py,sha256=a,1\n{record}")
            if url:
                write(about / "direct_url.json", json.dumps({"url": url}))
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("ownlab")

    yield install
    forget()


@pytest.fixture(params=["folder", "wheel"])
def own(request, install, tmp_path):
    return install(tmp_path.as_uri()) if request.param == "folder" else install(WHEEL, "mmab-env")


def test_players_do_not_share_the_memory_of_an_installed_policy(own):
    result = mm.simulate(mm.Bernoulli([[0, 0], [0, 1]]), mm.from_policy(own.policy), horizon=1)
    assert result.pulls.tolist() == [[[1, 0], [0, 0]]]
    assert own.SEEN == []


def test_a_constant_behind_an_installed_helper_counts(own):
    def act():
        return own.arm()

    before = Identity.of(act).digest, digest_of(act)
    own.ARM = 1
    assert Identity.of(act).digest != before[0]
    assert digest_of(act) != before[1]


def test_a_package_whose_folder_is_gone_is_a_library(install, tmp_path):
    assert Snapshot(install((tmp_path / "build").as_uri()).arm).libraries == ["ownlab"]


def test_a_library_that_defines_a_learners_base_counts_and_travels_as_it_is_here(install):
    library = install()

    class Mine(library.Learner):
        pass

    before = Identity.of(Mine).digest
    library.ARM = 1
    assert Identity.of(Mine).digest != before
    sent, _ = pickle.loads(pack(Mine, [Mine]).data)
    library.ARM = 0
    assert sent.act(None) == 1


def test_the_data_of_a_library_that_is_installed_again_counts(install):
    first, second = (
        Snapshot(install(WHEEL, record=f"ownlab/prior.json,sha256={x},1").arm).digest for x in "ab"
    )
    assert first != second


def test_a_library_without_a_version_counts_by_its_source(install):
    first, second = (
        Snapshot(install(record=None, source=f"def arm(): return {x}").arm).digest for x in "01"
    )
    assert first != second


def test_the_source_of_a_class_in_a_pickle_counts_as_read(own):
    data = pickle.dumps(own.Learner)
    with files_read([__name__]) as files:
        pickle.loads(data)
    assert [Path(name).name for name in files] == ["ownlab.py"]
