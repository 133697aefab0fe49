import gc

import pytest
from exhaustive import exhaustive
from hypothesis import settings

# A first example may have to wait for the compiler, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# Compiling leaves millions of live objects, and each search of them for garbage takes seconds.
gc.set_threshold(100_000, 20, 100)


def pytest_configure(config):
    # A team that falls back on Python gives the right numbers, so nothing else would notice.
    config.addinivalue_line("filterwarnings", "error::mmab_env.compiled.CompileWarning")


@pytest.fixture(params=["interpreted", exhaustive("compiled")])
def compiled_if_exhaustive(request, monkeypatch):
    """For a test about something else, whose teams no other test compiles."""
    if request.param == "interpreted":
        monkeypatch.setattr("mmab_env.simulation.playing.compiled_teams.is_enabled", lambda: False)


@pytest.fixture(params=["brief", exhaustive("whole")])
def compared_rounds(request, monkeypatch):
    """Cuts short `check_agent`'s comparison of a compiled team with the interpreted one."""
    if request.param == "brief":
        monkeypatch.setattr("mmab_env.testing.agents._COMPARED_ROUNDS", 500)


@pytest.fixture(params=["brief", exhaustive("whole")])
def steady_episodes(request, monkeypatch):
    """Cuts short `check_env`'s search for correlated rewards, in a test of something else."""
    if request.param == "brief":
        monkeypatch.setattr("mmab_env.testing.environments._STEADY_EPISODES", 8)
        monkeypatch.setattr("mmab_env.testing.environments._STEADY_ROUNDS", 10)
