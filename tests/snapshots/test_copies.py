"""A copy of ordinary code behaves as the original does, and has its digest."""

import enum
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from study_helpers import working_folder, write  # noqa: F401

from mmab_env.experiments.study.user_code import importing_from
from mmab_env.snapshots import Snapshot, dumps

IMPORTS = """
import abc, collections, contextlib, dataclasses, enum, functools, os, pickle, re, typing
from typing import TYPE_CHECKING
import numpy as np, pydantic
if TYPE_CHECKING:
    from nowhere import Rules
"""
# Each `answer` returns 7.
SOURCES = {
    "annotations": """
@dataclasses.dataclass
class Config:
    rules: Rules | None = None
    sizes: list[int] = dataclasses.field(default_factory=lambda: [3])
    more: typing.ClassVar[int] = 4
def answer(rules: Rules = None) -> Rules:
    config = dataclasses.replace(Config(), rules=rules)
    (_, sizes) = dataclasses.fields(config)
    return config.sizes[0] + config.more * (sizes.default is dataclasses.MISSING)
""",
    "generics": """
type Pair[T] = tuple[T, Rules]
Arm = typing.NewType("Arm", int)
class Options(typing.TypedDict):
    size: int
class Sized(typing.Protocol):
    def size(self) -> int: ...
class Box[T](Sized):
    def __init__(self, item: T, pair: Pair[T] = None):
        self.item = item
class Small(Box[int]):
    def size(self):
        return super().__getattribute__("item")
def answer[T](options: Options = Options(size=7)):
    return Small(Arm(options["size"])).size()
""",
    "enumerations": """
class Planet(enum.Enum):
    EARTH = (1, 2)
    HOME = (1, 2)
    def __init__(self, mass, radius):
        self.mass = mass
    @property
    def twice(self):
        return 2 * self.mass
class Mode(enum.IntFlag):
    A = 1
    B = 4
class Word(enum.StrEnum):
    NO = "no"
SEEN = {Planet.EARTH: Mode.A | Mode.B}
def answer():
    return Planet.HOME.twice + int(SEEN[Planet((1, 2))]) * (Word.NO == "no")
""",
    "keys of its own class": """
@dataclasses.dataclass(frozen=True, slots=True)
class Key:
    number: int
    def looked_up(self):
        return TABLE[self]
class Point(typing.NamedTuple):
    x: int
    def shifted(self):
        return self.x + ORIGIN.x
TABLE, ORIGIN = {Key(1): 4}, Point(1)
def answer():
    return Key(1).looked_up() + Point(2).shifted()
""",
    "decorators": """
@functools.singledispatch
def size(value):
    return 0
@size.register
def _(value: list):
    return len(value)
@contextlib.contextmanager
def two():
    yield 2
@functools.lru_cache(maxsize=3)
def total(n):
    return n and n + total(n - 1)
def answer():
    with two() as number:
        return number + size([1]) + total(2) + int(np.vectorize(lambda x: x)([1])[0])
""",
    "classes": """
class Shape(abc.ABC):
    __slots__ = ()
    @abc.abstractmethod
    def size(self): ...
Shape.register(int)
class Square(Shape):
    __slots__ = ("side",)
    @classmethod
    def of(cls, side):
        made = cls()
        made.side = side
        return made
    def size(self):
        return self.side ** 2
UNIT = Square.of(2)
class Settings(pydantic.BaseModel):
    depth: int = 1
    @pydantic.field_validator("depth")
    @classmethod
    def doubled(cls, depth):
        return 2 * depth
def answer():
    return UNIT.size() + isinstance(1, Shape) + Settings(depth="1").depth
""",
    "closures": """
def make():
    count = 5
    def advance(steps):
        nonlocal count
        count += 1
        return advance(steps - 1) if steps else None
    def answer():
        nonlocal count
        count = 5
        advance(1)
        return count
    return answer
answer = make()
""",
    "modules": """
import package.inner, scipy.special
def answer():
    from package import inner
    import package.inner as again
    try:
        import absent_library
    except ImportError:
        same = inner is again is package.inner
        return same * (inner.five() + package.ONE + int(scipy.special.gamma(2)))
""",
    "containers": """
HELD = collections.defaultdict(list, a=[1]), collections.deque([1], 3), {"x", "y"}, re.compile("a+")
TABLE = np.arange(6.0).reshape(2, 3).T
def answer():
    return len(HELD[0]["a"]) + len(HELD[2]) + HELD[3].match("aa").end() + TABLE[2, 0]
""",
    "numba": """
import numba
@numba.njit(fastmath=False)
def plus(a):
    return a + 4
@numba.njit("i8(f8[:])")
def fixed(a):
    return a[0]
def answer():
    return plus(fixed(np.array([3.5])))
""",
    "an import from C": """
import time
def answer():
    return time.strptime("7", "%H").tm_hour
""",
    "a registry": """
SIZES = []
class Plugin:
    def __init_subclass__(cls, size):
        SIZES.append(size)
class Seven(Plugin, size=7): ...
def answer():
    return Seven() and sum(SIZES)
""",
    "wrappers": """
class Wrapper:
    def __init__(self, inner):
        self.inner = inner
    def __getattr__(self, name):
        return getattr(self.inner, name)
    plus_one = functools.partialmethod(lambda self, more: self.bits // 16 + more, 1)
WRAPPED = Wrapper(np.finfo(float))
def answer():
    return WRAPPED.plus_one() + 2
""",
}


@pytest.fixture
def loaded():
    Path("package").mkdir()
    write("package/__init__.py", "ONE = 1")
    write("package/inner.py", "def five():\n    from . import ONE\n    return 4 + ONE")
    with importing_from([Path()]) as find:

        def load(source):
            write("ordinary.py", IMPORTS + source)
            return find("ordinary:answer")

        yield load


@pytest.mark.parametrize("name", SOURCES)
def test_a_copy_gives_the_same_answer_and_digest(name, loaded):
    answer = loaded(SOURCES[name])
    snapshot = Snapshot(answer)
    copy, modules = pickle.loads(bytes(snapshot))
    assert Snapshot(copy).digest == snapshot.digest
    assert copy is not answer
    assert modules["ordinary"] is not sys.modules["ordinary"]
    assert copy() == snapshot.copy(None)() == answer() == 7
    assert pickle.loads(dumps(copy))() == 7


def test_a_copy_keeps_its_annotations_and_its_lines(loaded):
    answer = loaded("def answer(rules: Rules, size: int = 0):\n    return 1 / size")
    copy = Snapshot(answer).copy(None)
    assert copy.__annotations__["size"] is int
    with pytest.raises(ZeroDivisionError) as raised:
        copy(None)
    assert "return 1 / size" in str(raised.traceback[-1].statement)


def test_a_plain_pickle_names_what_it_can_and_copies_the_rest(loaded):
    answer = loaded(
        "def answer():\n    def local(rules: Rules = None):\n        return globals() and 7\n"
        "    return local"
    )
    assert pickle.loads(dumps(answer)) is answer
    assert pickle.loads(dumps(answer()))() == 7


def test_a_plain_pickle_keeps_its_classes_here_and_brings_them_to_other_processes():
    class Mode(enum.Enum):
        ON = 1

    class Local:
        mode = Mode.ON

    data = dumps(Local())
    Local.mode = None
    assert type(pickle.loads(data)) is Local
    assert Local.mode is None
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).mode.name)"
    assert subprocess.check_output([sys.executable, "-c", script], input=data).strip() == b"ON"
