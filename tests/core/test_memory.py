"""Control groups as the kernel shows them, in a folder of the test's own."""

from types import SimpleNamespace

import psutil
import pytest

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.core import memory
from mmab_env.simulation.workers.pools import usable_processes

GIB = 2**30


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=101 * GIB))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=GIB))

    def lay_out(membership, limits):
        for name, text in {"membership": membership, **limits}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return lay_out


@pytest.mark.parametrize(
    ("membership", "limits", "free"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 2 * GIB}, 1),
        ("0::/", {"memory.max": 3 * GIB}, 2),
        ("5:cpu:/a\n4:memory:/job", {"memory/job/memory.limit_in_bytes": 4 * GIB}, 3),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": 5 * GIB}, 4),
        ("0::/job", {"job/memory.max": "max"}, 100),
    ],
)
def test_the_tightest_limit_counts(cgroups, membership, limits, free):
    cgroups(membership, limits)
    assert memory.room() == pytest.approx(0.8 * free * GIB)


def test_a_job_too_large_for_its_group_is_refused(cgroups):
    cgroups("0::/", {"memory.max": 2 * GIB})
    with pytest.raises(ValueError, match=r"room for 0\.80 GiB"):
        mm.simulate(mm.Bernoulli([0.5]), MUCB, horizon=1000, checkpoints=1000, runs=200_000)


def test_no_more_workers_start_than_fit(cgroups):
    cgroups("0::/", {"memory.max": 3 * GIB})
    # Each takes a quarter of a GiB besides its work, and there is room for 1.6.
    assert [usable_processes(64, size * GIB) for size in (0, 0.25, 9)] == [6, 3, 1]
