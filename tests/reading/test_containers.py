"""Compressed files, folders of Parquet files, and Polars' frames."""

import bz2
import gzip
import io
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mmab_env as mm

LOG = {
    "power": ["low", "high", "low", "low", "high"],
    "channel": [11, 6, 6, 11, 11],
    "reward": [0.5, 4.0, -1.25, 1.5, 2.75],
}
ARMS = ["power", "channel"]
TEXT = pd.DataFrame(LOG).to_csv(index=False)
PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    ".lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


@pytest.fixture(autouse=True)
def _working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_loads(log, **options):
    bandit = mm.Empirical.from_log(log, ARMS, **options)
    assert bandit.means.tolist() == [[4, 2.75], [-1.25, 1]]
    assert bandit.arm_names == (("high", "low"), ("6", "11"))


@pytest.mark.parametrize("ending", PACKERS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_compressed_log(ending, encoding):
    Path(f"log.csv{ending}").write_bytes(PACKERS[ending](f"Title\r\n{TEXT}".encode(encoding)))
    assert_loads(f"log.csv{ending}", encoding=encoding)


@pytest.mark.parametrize("ending", PACKERS)
def test_a_compressed_table(ending):
    table = [[0.25, 0.5], [0.75, 1]]
    np.save(array := io.BytesIO(), table)
    for name, data in [("a.csv", b"0,25;0,5\n0,75;1"), ("a.v2.npy", array.getvalue())]:
        Path(name + ending).write_bytes(PACKERS[ending](data))
        assert mm.as_problem({"name": "Bernoulli", "means": name + ending}).means.tolist() == table


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("log.csv.gz", gzip.compress(TEXT.encode())[:-12], "damaged"),
        ("log.csv.gz", TEXT.encode(), "not compressed as its name says"),
        ("log.csv", gzip.compress(TEXT.encode()), r"only those named \.gz"),
        ("log.csv.xz", lzma.compress(TEXT.encode()), r"only those named \.gz"),
    ],
    ids=["cut short", "not compressed", "no ending", "another format"],
)
def test_a_file_that_cannot_be_unpacked_is_explained(name, data, message):
    Path(name).write_bytes(data)
    with pytest.raises(ValueError, match=f"cannot read the log {name}: .*{message}"):
        mm.Empirical.from_log(name, ARMS)


@pytest.mark.parametrize("keys", [["power"], ["channel"], ARMS])
def test_a_folder_that_is_split_by_columns(keys):
    pd.DataFrame(LOG).to_parquet("pandas", partition_cols=keys)
    pl.DataFrame(LOG).write_parquet("polars.parquet", partition_by=keys)
    Path("pandas/_SUCCESS").touch()
    assert_loads("pandas")
    assert_loads("polars.parquet")


@pytest.mark.parametrize("narrow", [np.int64, np.float32])
def test_the_first_file_does_not_narrow_the_others(narrow):
    Path("log").mkdir()
    pd.DataFrame({"arm": ["a"], "reward": [narrow(1)], "note": [1]}).to_parquet("log/0.parquet")
    pd.DataFrame({"reward": [0.1], "arm": ["b"], "note": ["x"]}).to_parquet("log/1.parquet")
    assert mm.Empirical.from_log("log", "arm").means.tolist() == [1, 0.1]


def test_files_may_differ_in_how_they_store_names():
    Path("log").mkdir()
    pl.DataFrame(LOG)[:2].cast({"power": pl.Categorical}).write_parquet("log/0.parquet")
    pd.DataFrame(LOG)[2:].to_parquet("log/1.parquet")
    assert_loads("log")


def test_a_faulty_folder_is_explained():
    Path("log").mkdir()
    with pytest.raises(ValueError, match="a folder without Parquet files"):
        assert_loads("log")
    pd.DataFrame(LOG).to_parquet("log/0.parquet")
    pd.DataFrame(LOG)[ARMS].to_parquet("log/1.parquet")
    with pytest.raises(ValueError, match="column 'reward' has no value"):
        assert_loads("log")
    Path("log/more.csv").write_text(TEXT)
    with pytest.raises(ValueError, match=r"cannot read the log log: .*more\.csv"):
        assert_loads("log")


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["low", "unused", "high"])])
def test_a_polars_frame(kind):
    frame = pl.DataFrame(LOG).cast({"power": kind})
    frame.write_parquet("log.parquet")
    for log in (frame, frame.to_dict(), pl.concat([frame[:2], frame[2:]]), "log.parquet"):
        assert_loads(log)
    with pytest.raises(ValueError, match="position 1, column 'arm' has no value"):
        mm.Empirical.from_log(
            {"arm": pl.Series(["low", None], dtype=kind), "reward": [0, 1]}, "arm"
        )
