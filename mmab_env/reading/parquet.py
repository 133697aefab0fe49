"""Some columns of a Parquet file, or of a folder of them."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from .cells import note_read


def read_columns(path: Path, choose: Callable[[list[str]], list[str]]) -> list[Any]:
    """Return the columns that `choose` picks from the names of all."""
    if path.is_dir():
        # A study must also notice a file that is added later.
        sys.audit("open", str(path / "**"), "r", os.O_RDONLY)
    else:
        note_read(path)
    files = list(ds.dataset(path, format="parquet").get_fragments())
    if not files:
        raise ValueError("it is a folder without Parquet files")
    for file in files:
        note_read(Path(file.path))
    schemas = [file.physical_schema for file in files]
    stored = list(dict.fromkeys(name for schema in schemas for name in schema.names))
    # A folder's name such as `channel=11` is a column. Polars repeats it in the files, pandas not.
    folders = {name for file in files for name in Path(file.path).parent.parts[len(path.parts) :]}
    keys = sorted({name.partition("=")[0] for name in folders if "=" in name} - set(stored))
    in_folders = pa.schema([(key, pa.string()) for key in keys])
    chosen = choose(stored + keys)
    # By default all files would be cast to the first one's types, which may be the narrowest.
    schema = pa.unify_schemas(
        [*(pa.schema(_plain(x) for x in own if x.name in chosen) for own in schemas), in_folders],
        promote_options="permissive",
    )
    partitioning = ds.partitioning(in_folders, flavor="hive")
    table = ds.dataset(path, schema, "parquet", partitioning=partitioning).to_table(chosen)
    return list(table.columns)


def _plain(field: Any) -> Any:
    """One file may hold categories where another holds their values."""
    return field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
