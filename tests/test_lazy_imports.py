"""The package works when Python defers every import until its name is used."""

import subprocess
import sys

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
