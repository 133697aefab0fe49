import inspect
import subprocess
import sys

import mmab_env as mm


def test_jax_is_not_loaded_until_needed_and_its_absence_names_the_extra():
    script = """
import sys
from mmab_env import jax_env, testing
assert "jax" not in sys.modules
sys.modules["jaxmarl"] = None
jax_env()
"""
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.endswith(
        "ImportError: jax_env needs JAX and JaxMARL: pip install 'mmab-env[jax]'\n"
    )


def test_its_signature_can_be_read():
    assert inspect.signature(mm.jax_env).parameters["max_cycles"].default == 1000
