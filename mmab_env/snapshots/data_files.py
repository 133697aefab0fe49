"""Finds the data files that some code may read, from the strings that it holds."""

import os
from collections.abc import Collection
from pathlib import Path

from ..core.files import checksum

# A string that names such a file stands for its contents too.
_DATA_FILES = (
    *(".arrow", ".ckpt", ".feather", ".h5", ".hdf5", ".keras", ".npy", ".npz", ".onnx"),
    *(".parquet", ".pkl", ".pt", ".pth", ".safetensors", ".zip"),
)
# These open files without Python's knowledge, so with them the names of text tables count too.
_NATIVE_READERS = {"datatable", "duckdb", "polars", "pyarrow"}
_TEXT_TABLES = (".csv", ".json", ".jsonl", ".tsv", ".txt")


def named_files(texts: Collection[str], packages: set[str]) -> list[tuple[str, str]]:
    """Return the name and checksum of each file found.

    Any of the `texts` may name a file or its folder. `packages` are those that the code uses.
    """
    endings = _DATA_FILES + (_TEXT_TABLES if packages & _NATIVE_READERS else ())
    if not (names := [text for text in texts if text.lower().endswith(endings)]):
        return []
    folders = ["", *filter(os.path.isdir, texts)]
    paths = (Path(folder, name) for folder in folders for name in names)
    return sorted({(path.name, found) for path in paths if (found := checksum(str(path)))})
