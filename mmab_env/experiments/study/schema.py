"""The form of a study, and reading one from a TOML file."""

import functools
import itertools
import math
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
import pydantic

from ... import theory
from ...core.checks import number, one_of, positive, whole_number
from ...core.rules import MAX_HORIZON
from ...core.seeding import checked_seed
from ...core.setting import PARTS, Setting
from ...entries.forms import from_text, sorted_keys
from ...entries.spelling import respelt
from ...simulation.run import MAX_RUNS
from ..errors import StudyError, at
from ..names import as_text
from ..settings import AMOUNTS

MAX_CELLS = 100_000
MAX_LABEL = 200


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    seen = set()
    for value in values:
        # 1 and 1.0 would be one value in a table.
        text = as_text(int(value) if isinstance(value, float) and value.is_integer() else value)
        if text in seen:
            advice = " (objects go by name: give each an entry with its own `label`)"
            is_object = hasattr(value, "__dict__")
            raise ValueError(f"{text} is listed twice{advice if is_object else ''}")
        seen.add(text)
    return values


def _each(check: Callable[[Any], Any]) -> pydantic.BeforeValidator:
    """Take one value or a list of them."""
    return pydantic.BeforeValidator(lambda given: _distinct([check(x) for x in _listed(given)]))


def _label(label: str) -> str:
    if not 0 < len(label.strip()) <= MAX_LABEL or "Cc" in map(unicodedata.category, label):
        raise ValueError(f"a label is one line of 1 to {MAX_LABEL} characters, not {label[:50]!r}")
    return label


def _swept_values(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return _spaced(**respelt("key", given, ("start", "stop", "count", "scale")))
    if not isinstance(given, list | tuple | range | np.ndarray) or len(given) == 0:
        raise ValueError(
            f"give a list of values, or {{ start = 1, stop = 9, count = 5 }}, not {given!r}"
        )
    whole_number("the number of values", len(given), 1, MAX_CELLS)
    return _distinct([x.item() if isinstance(x, np.generic) else x for x in given])


def _spaced(
    start: Any = None, stop: Any = None, count: Any = None, scale: Any = "linear"
) -> list[Any]:
    log = one_of("scale", scale, ("linear", "log")) == "log"
    check = positive if log else number
    ends = check("start", start), check("stop", stop)
    spaced = (np.geomspace if log else np.linspace)(
        *ends, whole_number("count", count, 2, MAX_CELLS)
    )
    # Rounded to six digits, or to a whole number, so that a user can type each value.
    values = [float(f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.6g}") for value in spaced]
    values = [0.0 if abs(x) < 1e-12 * abs(ends[1] - ends[0]) and not log else x for x in values]
    whole = isinstance(start, int) and all(value.is_integer() for value in values)
    return _distinct([int(value) for value in values] if whole else values)


def _checkpoints(given: Any) -> int | list[int]:
    if isinstance(given, list | tuple | range | np.ndarray):
        return [whole_number("each of checkpoints", value) for value in given]
    return whole_number("checkpoints", given)


class SettingEntry(NamedTuple):
    """The settings that one entry stands for, and the parts that it sweeps."""

    settings: list[Setting]
    swept: list[str]


def _setting_entry(given: Any) -> SettingEntry:
    if isinstance(given, str) and "sweep" in given.casefold():
        given = from_text(given)
        # Only with brackets is "setting" itself a name.
        given["name"] += "()"
    if not isinstance(given, Mapping):
        given = {"name": given}
    keys = respelt("key", given, ("name", *PARTS, "sweep"))
    if not isinstance(name := keys.get("name", ""), str):
        raise ValueError(f"a setting is a name or a table of its parts, not {name!r:.80}")
    if not isinstance(sweep := keys.pop("sweep", {}), Mapping):
        raise ValueError(f"sweep names a part, as in sweep.delay = [0, 10], not {sweep!r:.80}")
    sweep = {part: _swept_values(x) for part, x in respelt("part", sweep, PARTS).items()}
    start = Setting.of(keys)
    for part in sweep:
        if part in keys or (part in AMOUNTS and getattr(start, part)):
            raise ValueError(f"the part {part!r} is both set and swept")
    whole_number("the number of settings", math.prod(map(len, sweep.values())), 1, MAX_CELLS)
    points = (dict(zip(sweep, x, strict=True)) for x in itertools.product(*sweep.values()))
    return SettingEntry([Setting.of(keys | point) for point in points], list(sweep))


def _distinct_settings(entries: list[SettingEntry]) -> list[SettingEntry]:
    _distinct([str(setting) for entry in entries for setting in entry.settings])
    return entries


_NOT_EMPTY = pydantic.Field(min_length=1)
_Bounds = Annotated[list[str], _each(lambda name: one_of("bound", name, theory.__all__))]


class Entry(pydantic.BaseModel):
    """A learner or a problem. Keys that are not fields are its parameters."""

    kind: ClassVar[str] = "learner"

    name: Any
    label: Annotated[str, pydantic.AfterValidator(_label)] | None = None
    parameters: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], pydantic.PlainValidator(_swept_values)]] = {}

    @pydantic.model_validator(mode="before")
    @classmethod
    def _sort_keys(cls, given: Any) -> Any:
        return sorted_keys(given, cls.model_fields)

    @property
    def variants(self) -> int:
        return math.prod(map(len, self.sweep.values()))


class ProblemEntry(Entry):
    kind = "problem"

    bounds: _Bounds | None = None


class Study(pydantic.BaseModel):
    problems: Annotated[list[ProblemEntry], _NOT_EMPTY, pydantic.BeforeValidator(_listed)]
    learners: Annotated[list[Entry], _NOT_EMPTY, pydantic.BeforeValidator(_listed)]
    horizon: Annotated[
        list[int], _NOT_EMPTY, _each(lambda value: whole_number("horizon", value, 1, MAX_HORIZON))
    ]
    settings: Annotated[
        list[Annotated[Any, pydantic.PlainValidator(_setting_entry)]],
        _NOT_EMPTY,
        pydantic.BeforeValidator(_listed),
        pydantic.AfterValidator(_distinct_settings),
    ] = []
    runs: Annotated[
        int, pydantic.BeforeValidator(functools.partial(whole_number, "runs", most=MAX_RUNS))
    ] = 100
    seed: Annotated[int, pydantic.BeforeValidator(checked_seed)] = 0
    checkpoints: Annotated[Any, pydantic.BeforeValidator(_checkpoints)] = 100
    baseline: str | None = None
    bounds: _Bounds = []
    record: Annotated[
        list[Any] | dict[str, Any],
        pydantic.PlainValidator(lambda x: dict(x) if isinstance(x, Mapping) else _listed(x)),
    ] = []

    @property
    def each_setting(self) -> list[str]:
        return [setting for entry in self.settings for setting in entry.settings]

    @property
    def swept_parts(self) -> list[str]:
        return list(dict.fromkeys(part for entry in self.settings for part in entry.swept))

    @pydantic.model_validator(mode="after")
    def _within_limit(self) -> Study:
        factors = (
            sum(entry.variants for entry in self.problems),
            len(self.each_setting) or 1,
            len(self.horizon),
            sum(entry.variants for entry in self.learners),
        )
        if math.prod(factors) > MAX_CELLS:
            raise ValueError(
                "{:,} problems × {:,} settings × {:,} horizons × {:,} learners".format(*factors)
                + f" make {math.prod(factors):,} cells; the limit is {MAX_CELLS:,}"
            )
        return self


def read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StudyError(f"{path} is not valid TOML: {error}") from None


def validated(origin: str, given: Mapping[str, Any], changes: Mapping[str, Any]) -> Study:
    """Return the study that `given` describes, with some of its keys changed."""
    with at(origin):
        keys = respelt("key", given, Study.model_fields)
        keys |= respelt("key", changes, Study.model_fields)
    try:
        return Study.model_validate(keys)
    except pydantic.ValidationError as error:
        faults = (
            f"{place(origin, *fault['loc'])}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:10]
        )
        raise StudyError("\n".join(faults).replace("Field required", "missing")) from None


def place(origin: str, *steps: str | int) -> str:
    """Word a place in the study, such as "study.toml, learners #2, sweep"."""
    return origin + "".join(f" #{x + 1}" if isinstance(x, int) else f", {x}" for x in steps)
