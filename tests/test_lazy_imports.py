"""The package works when Python defers every import until its name is used."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports came in 3.15")


def printed(folder, *arguments, imports="all"):
    command = [sys.executable, "-X", f"lazy_imports={imports}", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.mark.parametrize(
    ("first", "prefix"), [("gymnasium.register_envs(mmab_env)", ""), ("", "mmab_env:")]
)
def test_the_ids_are_registered(first, prefix, tmp_path):
    script = f"""
import gymnasium, mmab_env
{first}
for name in ("centralised", "gymma_full_asymmetry"):
    env = gymnasium.make(f"{prefix}mmab/{{name}}-v0")
    env.reset(seed=0)
    env.step([0, 0, 0])
    print(env.unwrapped.setting)
"""
    assert printed(tmp_path, "-c", script).split() == ["symmetric", "full_asymmetry"]


def test_a_compiled_simulation_gives_the_same_numbers(tmp_path):
    script = """
import numpy as np
from mmab_agents import MUCB
import mmab_env as mm
means = np.random.default_rng(0).random((2, 2, 2))
print(mm.simulate(mm.Bernoulli(means), MUCB, horizon=2000, runs=4, workers=2))
"""
    lazy, normal = (printed(tmp_path, "-c", script, imports=x) for x in ("all", "normal"))
    assert "mean regret" in lazy == normal


def test_the_command_runs_a_study_and_draws_it(tmp_path):
    study = Path(__file__).parents[1] / "examples" / "studies" / "first.toml"
    arguments = ["-m", "mmab_env", "run", study, "--runs=4", "--horizon=1000", "--out=results"]
    output = {}
    for imports in ("all", "normal"):
        (folder := tmp_path / imports).mkdir()
        output[imports] = printed(folder, *arguments, imports=imports)
        assert list(folder.rglob("*.png"))
    assert "Thompson" in output["all"] == output["normal"]
