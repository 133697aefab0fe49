"""Payoff tables as spreadsheets save them."""

import math

import numpy as np
import pandas as pd
import pytest

import mmab_env as mm

TABLE = [[0.5, -2, 3.25], [1, 0, 10]]
PLAIN = "0.5,-2,3.25\n1,0,10\n"
LABELLED = ",left,middle,right\nup,0.5,-2,3.25\ndown,1,0,10\n"
NUMBERED = ",0,1,2\n0,0.5,-2,3.25\n1,1,0,10\n"


@pytest.fixture
def read(tmp_path):
    def means(text, name="payoffs.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        table = {"file": tmp_path / name, **options}
        return mm.as_problem({"name": "Gaussian", "means": table, "std": 1}).means.tolist()

    return means


def european(text):
    return "\ufeff" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")


@pytest.mark.parametrize("saved", [str, european, lambda text: text.replace(",", "\t")])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN, {}),
        (LABELLED, {}),
        ("Payoffs\n\n" + PLAIN, {}),
        ("Payoffs,,,\n,,,\nrow \\ column" + LABELLED + ",,,\n", {}),
        (",Payoffs\n" + "".join(f",{line},\n" for line in LABELLED.splitlines()), {}),
        (NUMBERED, {"labels": "both"}),
        ("2024 payoffs\n" + NUMBERED, {"labels": "both"}),
        ("a,b,c\n" + PLAIN, {"labels": "top"}),
        ("Payoffs\nup,0.5,-2,3.25\ndown,1,0,10", {"Labels": "Left"}),
    ],
)
def test_a_table_as_people_save_it(read, saved, text, options):
    assert read(saved(text), **options) == TABLE


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0,5;0,25", {}, [0.5, 0.25]),
        ("means\n0.5\n0.25", {}, [0.5, 0.25]),
        ("means\n0.5\n0.25", {"labels": "top"}, [0.5, 0.25]),
        ('"0,5"\n"0,25"', {}, [0.5, 0.25]),
        ("0,5\n0,25", {"decimal": ","}, [0.5, 0.25]),
        ("0,5\n0,25", {"decimal": "."}, [[0, 5], [0, 25]]),
        ("3,0\n5,1", {}, [[3, 0], [5, 1]]),
        (",a,b\nonly,1,2", {}, [[1, 2]]),
        ("  1   2.5\n-10   4 ", {"name": "a.txt"}, [[1, 2.5], [-10, 4]]),
    ],
)
def test_narrow_tables(read, text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Payoffs\n", "no numbers"),
        (NUMBERED, "first cell holds ''.*labels = \"both\""),
        ("power,1,2\nlow,0.1,0.2\nhigh,0.3,0.4", "first column holds labels.*first row may be"),
        ("arm,other,reward\n0,1,0.5", "first row holds labels.*first column may be"),
        (LABELLED + "Total,1.5,-2,13.25", "row 4: 'Total' looks like a summary"),
        (LABELLED.replace("right", "Sum"), "column 4: 'Sum' looks like a summary"),
        ("Title\n\n" + LABELLED.replace("-2", ""), "row 4, column 3 has no value"),
        ("1,2,3\n4,5", "row 2, column 3 has no value"),
        ("#N/A\n0.5\n0.25", "row 1, column 1 holds '#N/A'"),
        ("NaN\n0.5\n0.25", "row 1, column 1 holds 'NaN'"),
        ("about 0.5\n0.25\n0.1", "row 1, column 1 holds 'about 0.5'"),
        ("50%,60%\n0.5,0.6", "row 1, column 1 holds '50%'"),
        ("1.250;950\n800;2.000", "'1.250'.*decimals or thousands"),
        ("0,5\n0,25", "one column with decimal commas"),
        ("means\n1,5\n2,25\n3,1", "one column with decimal commas"),
    ],
)
def test_a_doubtful_table_is_explained(read, text, message):
    with pytest.raises(ValueError, match=f"cannot read the table .*payoffs.csv: .*{message}"):
        read(text)


def test_a_second_row_of_labels_is_not_taken_for_payoffs(read):
    with pytest.raises(ValueError, match="row 2 has no label"):
        read("player 0,player 1,,\n" + NUMBERED, labels="both")


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (2, 2), (3, 2), (2, 12)])
@pytest.mark.parametrize("step", [0.25, 3])
def test_the_header_of_pandas_is_never_taken_for_payoffs(read, shape, separator, step):
    table = 7 + step * np.arange(math.prod(shape)).reshape(shape)
    text = pd.DataFrame(table).to_csv(index=False, sep=separator)
    with pytest.raises(ValueError, match=r'first row \(0.*labels = "top"'):
        read(text, "a.txt", decimal=".")
    expected = table.ravel() if 1 in shape else table
    assert read(text, "a.txt", decimal=".", labels="top") == expected.tolist()


@pytest.mark.parametrize(
    ("text", "side", "every_cell"),
    [
        ("0,1\n0.2,0.5\n0.3,0.9", "top", [[0, 1], [0.2, 0.5], [0.3, 0.9]]),
        ('Payoffs\n"0";"1"\n0,2;0,5', "top", [[0, 1], [0.2, 0.5]]),
        ("means\n0\n0.5", "top", [0, 0.5]),
        ("11,15,26\n0.2,1,0.5", "top", [[11, 15, 26], [0.2, 1, 0.5]]),
        ("0,0.2,0.5\n1,0.3,0.9", "left", [[0, 0.2, 0.5], [1, 0.3, 0.9]]),
    ],
)
def test_numbers_that_may_be_labels_need_a_word_from_the_user(read, text, side, every_cell):
    with pytest.raises(ValueError, match=f'may be payoffs.*labels = "{side}".*labels = "none"'):
        read(text)
    assert read(text, labels="none") == every_cell


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1,2", [0, 1, 2]),
        ("0.0,1.0\n0.2,0.5", [[0, 1], [0.2, 0.5]]),
        ("1;2\n3;4", [[1, 2], [3, 4]]),
        ("1,0\n0.2,0.5", [[1, 0], [0.2, 0.5]]),
    ],
)
def test_whole_numbers_that_are_unlike_labels_are_payoffs(read, text, expected):
    assert read(text) == expected
