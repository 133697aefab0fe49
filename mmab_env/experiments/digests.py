"""Digests that tell whether stored results and workers share this process's simulator."""

import functools
import hashlib
import importlib
from pathlib import Path

import numpy as np

from ..core.identity import DIGEST_LENGTH

# Parts of this package that only present what the simulator produced.
_PRESENTATION = {"cli", "experiments", "integrations", "plots", "reproduce", "testing"}


@functools.cache
def simulator_digest() -> str:
    """Digest the simulator's source, and the NumPy series whose random streams it draws on."""
    return _source_digest("mmab_env", _PRESENTATION) + "/numpy " + np.__version__.rsplit(".", 1)[0]


@functools.cache
def installation_digest() -> str:
    """Digest all of ours that a worker runs."""
    return simulator_digest() + "/" + _source_digest("mmab_agents", set())


def _source_digest(package: str, left_out: set[str]) -> str:
    folder = Path(str(importlib.import_module(package).__file__)).parent
    files = sorted(file.relative_to(folder).parts for file in folder.rglob("*.py"))
    texts = [folder.joinpath(*file).read_text("utf-8") for file in files if file[0] not in left_out]
    return text_digest(*texts)


def text_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:DIGEST_LENGTH]
