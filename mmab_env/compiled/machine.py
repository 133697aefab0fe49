"""Finds the machine code for a function and its arguments: in memory, on disk, or by compiling."""

import functools
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.declarations import Primitive
from ..core.rules import Rules
from ..core.seeding import Stream, Words
from ..snapshots import text_digest
from . import kinds, python_calls
from .description import Description
from .digests import digest_of
from .errors import CompileError
from .image import Image, Memory, release
from .reach import reached


class Machine:
    """A compiled function.

    Attributes:
        run: Takes each object's address, and then the other arguments. It skips Numba's dispatch,
            and so trusts its caller to pass the types that it was compiled for.
        compared: For its user to note that it was compared with the interpreted code.
        difference: For its user to note what that comparison found.
    """

    def __init__(
        self,
        function: Any,
        library: Any,
        wrapper: str,
        environment: str,
        constants: list[Any],
        layouts: list[list[kinds.Layout]],
        python_names: set[str],
    ) -> None:
        from numba import _dynfunc
        from numba.core.environment import Environment

        shared = Environment(globals())
        shared.consts.extend(constants)
        address = library.get_pointer_to_function(wrapper)
        module = sys.modules[__name__]
        self.run = _dynfunc.make_function(module, "run", "", address, shared, (library,))
        library.codegen.set_env(environment, shared)
        self._function, self._layouts, self._python_names = function, layouts, python_names
        self.compared = False
        self.difference = ""
        self.kept: Any = None

    def bound(self, code: Iterable[Any]) -> Callable[..., Any]:
        """Return `run`, for objects with these classes and functions.

        Code that calls functions under `python` needs this to find them.
        """
        run: Callable[..., Any] = self.run
        if not self._python_names:
            return run
        return python_calls.bound(run, self._python_names, reached(self._function, code))

    def image(self, position: int, value: Any, live: bool = False) -> Image:
        """Lay out an object of the kind that the argument at this position was described as."""
        return Image(value, self._layouts[position], live)

    def live(self, position: int, value: Any) -> Memory:
        """Load such an object with its own arrays, and free what it allocates when it goes."""
        memory = self.image(position, value, live=True).load()
        if memory.owners:
            owners = np.array(memory.owners, np.int64)
            weakref.finalize(memory, release_all, memory.words, owners).atexit = False
        return memory


_machines: dict[str, Machine] = {}
_refusals: dict[Any, str] = {}


def is_enabled() -> bool:
    from numba.core import config

    return not config.DISABLE_JIT


def machine_for(
    function: Any,
    objects: Sequence[Description] = (),
    values: Sequence[Any] = (),
    release_gil: bool = False,
    digested: tuple[Sequence[Any], str] = ((), ""),
    sealed: str = "",
) -> Machine:
    """Return the code of `function(*objects, *values)`, which is ours and so goes unchecked.

    `digested` is some of the objects' code and its digest, if the caller has just worked that out.
    `sealed` names what the objects hold in sealed form, which may be the only cause of a refusal.

    Raises:
        CompileError: It does not compile. The message continues "It runs as Python, since".
    """
    import numba
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    from . import cache

    types = [numba.typeof(value) for value in values]
    code = [x for one in objects for x in one.code]
    places = {one: place for place, one in enumerate(digested[0])}
    rest = digest_of(function, *(one for one in code if one not in places))
    identity = digested[1], rest, [*map(places.get, code)]
    settings = _platform(), numba.config.BOUNDSCHECK, release_gil, [*map(str, types)]
    # Most code is the same for all rules. Code that reads their tuples has an entry for each form.
    general = text_digest(settings, identity, [one.shapes for one in objects])
    special = text_digest(general, [one.rules for one in objects])
    with global_compiler_lock:
        if found := _machines.get(general) or _machines.get(special):
            return found
        rtsys.initialize(cpu_target.target_context)
        for key in (general, special):
            if entry := cache.read(key):
                library = cpu_target.target_context.codegen().unserialize_library(entry[0])
                return _machines.setdefault(key, Machine(function, library, *entry[1:]))

        from .backend.program import build

        # A refusal names lines, which can move while the digest stays the same.
        functions = reached(function, code)
        lines = ((x.__code__.co_filename, *x.__code__.co_lines()) for x in functions)
        where = special, sealed, *lines
        if where in _refusals:
            raise CompileError(_refusals[where])
        try:
            built = build(special, function, functions, list(objects), types, release_gil)
        except CompileError as error:
            _refusals[where] = str(error)
            raise
        key = special if _reads_tuples_of_rules(objects, built.layouts) else general
        _machines[key] = Machine(function, *built[:-1])
        _machines[key].kept = built.kept
        # Dynamic globals are addresses in this process, such as that of a large global array.
        if not built.library.has_dynamic_globals:
            cache.write(key, (built.library.serialize_using_object_code(), *built[1:-1]))
        return _machines[key]


def _reads_tuples_of_rules(objects: Sequence[Description], layouts: Any) -> bool:
    return any(
        not isinstance(slot.kind, kinds.Number)
        for one, family in zip(objects, layouts, strict=True)
        for cls, layout in zip(one.classes, family, strict=True)
        if cls is Rules
        for slot in layout.slots.values()
    )


@functools.cache
def _platform() -> str:
    """Identify the compiler, the libraries beneath it and the processor."""
    import numba
    from numba.core.registry import cpu_target

    source = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("**/[a-z]*.py"))]
    processor = cpu_target.target_context.codegen().magic_tuple()
    # The errors that Numba's own functions raise name their files.
    libraries = numba.__file__, numba.__version__, np.__version__
    return text_digest(source, processor, sys.version, libraries)


class AlwaysCompiled(Primitive):
    """A function of arrays and numbers that runs compiled even when Python calls it.

    `examples` are arguments of the types that it takes.
    """

    def __init__(self, function: Callable[..., Any], *examples: Any) -> None:
        functools.update_wrapper(self, function)
        self.function, self._examples = function, examples
        self.run: Callable[..., Any] = self._load
        _wrappers[function] = self

    def __call__(self, *arguments: Any) -> Any:
        return self.run(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its machine code comes and goes, and is no part of it."""
        return _wrapper_of, (self.function,)

    def _load(self, *arguments: Any) -> Any:
        if is_enabled():
            self.run = machine_for(self.function, (), self._examples).run
        else:
            self.run = np.errstate(over="ignore")(self.function)
        return self.run(*arguments)


_wrappers: dict[Callable[..., Any], AlwaysCompiled] = {}


def _wrapper_of(function: Callable[..., Any]) -> AlwaysCompiled:
    return _wrappers[function]


class OnStream(AlwaysCompiled):
    """The same for a function whose first argument is a stream's word."""

    def __init__(self, function: Callable[..., Any], *examples: Any) -> None:
        super().__init__(function, np.empty(1, np.uint64), *examples)

    def __call__(self, stream: Stream, *parameters: Any) -> Any:
        return self.run(stream.word, *parameters)


def _release_all(words: Words, owners: Any) -> None:
    for place in owners:
        release(words[place])
        words[place] = 0


release_all = AlwaysCompiled(_release_all, np.empty(0, np.uint64), np.empty(0, np.int64))
