"""`study.json`: the resolved study, the package versions and the list of cells."""

import json
import math
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import pydantic

from ...core.checks import Floats
from ...core.files import atomic
from ...simulation.result import run_bytes
from ..cells import Cell
from ..errors import StudyError

# Format 2 only adds to format 1, so one reader opens both.
FORMAT = 2
_READABLE_FORMATS = (1, 2)
FILE = "study.json"
_PACKAGES = ("mmab-env", "numpy", "numba", "scipy", "pyarrow", "gymnasium", "pettingzoo")

# A bound at each checkpoint. It is None where it is infinite, which JSON cannot hold.
Curve = list[float | None]


def as_curve(values: Floats) -> Curve:
    return [value if math.isfinite(value) else None for value in values.tolist()]


class DamagedManifest(StudyError):
    """`study.json` cannot be read, and running the study again would restore it."""


class Manifest(pydantic.BaseModel):
    """Every later release must read what this writes: add fields only with defaults.

    Attributes:
        simulator: The simulator's version.
        rounds: The checkpoints of each horizon.
        bounds: For each scenario that has them, the theory curves at the checkpoints.
        metrics: Whether each recorded metric is one per player, by its name.
        swept_parts: The parts of a `Setting` that the study sweeps.
        home: The folder of the study's own files, relative to the results folder.
    """

    format: int = FORMAT
    versions: dict[str, str]
    study: dict[str, Any]
    simulator: str
    rounds: dict[int, list[int]]
    bounds: dict[str, dict[str, Curve]]
    cells: list[Cell]
    metrics: dict[str, bool] = {}
    home: str = "."
    swept_parts: list[str] = []

    @property
    def runs(self) -> int:
        return int(self.study["runs"])

    def run_bytes(self, cell: Cell) -> int:
        curves = 1 + sum(len(cell.arms) if each else 1 for each in self.metrics.values())
        checkpoints, pulls = len(self.rounds[cell.horizon]), math.prod(cell.pulls_shape)
        return run_bytes(curves, checkpoints, len(cell.arms), pulls, ranks=True)

    def write(self, folder: Path) -> None:
        with atomic(folder / FILE) as file:
            file.write(self.__pydantic_serializer__.to_json(self, indent=1) + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE
    if not path.is_file():
        raise StudyError(f"{folder} holds no results: it has no {FILE}")
    text = path.read_bytes()
    try:
        manifest = Manifest.model_validate_json(text)
        version = manifest.format
    except pydantic.ValidationError as error:
        version = _declared_format(text)
        if version in _READABLE_FORMATS:
            fault = error.errors()[0]["msg"]
            raise DamagedManifest(
                f"{path} is damaged or not a study's: {fault}. Running the study again restores "
                "it, and keeps the stored runs."
            ) from None
    if version not in _READABLE_FORMATS:
        raise StudyError(
            f"{folder} is in format {version}, and this release reads up to format {FORMAT}. "
            "Upgrade mmab-env."
        )
    return manifest


def is_cut_short(path: Path) -> bool:
    """Return whether a file that cannot be read begins as `Manifest.write` begins one."""
    starts = (b'{\n "format": %d,\n "versions": {' % version for version in _READABLE_FORMATS)
    return path.is_file() and any(
        start.startswith(path.read_bytes()[: len(start)].rstrip(b"\0")) for start in starts
    )


def _declared_format(text: bytes) -> Any:
    try:
        return json.loads(text)["format"]
    except ValueError, KeyError, TypeError:
        return FORMAT


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{x: metadata.version(x) for x in _PACKAGES}}
