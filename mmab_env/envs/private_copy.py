"""Copies a policy so that nothing it remembers or draws is shared with the original.

`copy.deepcopy` would not do: it leaves functions as they are, with their closures and globals.
"""

import copy
import copyreg
import io
import itertools
import logging
import pickle
import random
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import gymnasium
import numpy as np

from ..snapshots.bytecode import nested_code, outline
from ..snapshots.origins import is_cached_function, is_users, with_empty_cache

_PLAIN = {bool, bytes, dict, float, int, list, str, tuple, type(None)}
_NEVER_COPIED = (type, ModuleType, CodeType, io.IOBase, logging.Logger, random.SystemRandom)


def private_copy(policy: Any, rng: np.random.Generator) -> tuple[Any, tuple[Any, ...]]:
    """Return a copy whose random generators are seeded from `rng`.

    Also return the user's classes and modules that it refers to, which are not copied.
    """
    file = io.BytesIO()
    writer = _Writer(file, rng)
    writer.dump(policy)
    file.seek(0)
    return _Reader(file, writer.ready).load(), tuple(writer.shared)


class _Writer(pickle.Pickler):
    """What pickle cannot or must not rebuild goes in `ready`: the original and its stand-in."""

    def __init__(self, file: io.BytesIO, rng: np.random.Generator) -> None:
        super().__init__(file, protocol=4)
        self.rng = rng
        self.ready: dict[int, tuple[Any, Any]] = {}
        self.shared: list[Any] = []
        self._deep_copies: dict[int, Any] = {}
        self._namespaces: dict[int, _AsItIs] = {}

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in _PLAIN:
            return None
        if id(value) not in self.ready:
            if (stand_in := self._stand_in(value)) is None:
                return None
            self.ready[id(value)] = value, stand_in
        return id(value)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self._function(value)
        if is_cached_function(value):
            return with_empty_cache(value)
        if isinstance(value, CellType):
            contents = () if value == CellType() else (value.cell_contents,)
            return CellType, (), contents, None, None, _fill_cell
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception as error:
            if isinstance(value, Iterator) or is_users(type(value).__module__):
                raise TypeError(
                    f"each player needs its own copy of the policy, but {value!r} in it cannot "
                    "be copied. To keep such memory, pass recurrent=True and make it the state."
                ) from error
            # A lock, a connection or another handle of a library.
            recipe = ""
        return (_itself, (_AsItIs(value),)) if isinstance(recipe, str) else recipe

    def _stand_in(self, value: Any) -> Any:
        """Return what the copy has in place of `value`, or None to let pickle rebuild it."""
        if type(value) is _AsItIs:
            return value.value
        if isinstance(value, _NEVER_COPIED) or type(value) is object:
            if isinstance(value, type | ModuleType):
                module = value.__module__ if isinstance(value, type) else value.__name__
                self.shared += [value] * is_users(str(module))
            return value
        if isinstance(value, FunctionType):
            return None if value.__closure__ or _has_users_globals(value) else value
        if is_cached_function(value):
            return None
        if (fresh := self._reseeded(value)) is not None:
            return fresh
        holds_objects = isinstance(value, np.ndarray) and value.dtype.hasobject
        if hasattr(type(value), "__deepcopy__") and not holds_objects:
            return self._deep_copy(value)
        return None

    def _reseeded(self, value: Any) -> Any:
        """Return a new generator like `value`, with a seed sequence of its own to spawn from."""
        torch = sys.modules.get("torch")
        if isinstance(value, np.random.BitGenerator):
            return type(value)(self._seed())
        if isinstance(value, np.random.SeedSequence):
            return np.random.SeedSequence(self._seed())
        if isinstance(value, np.random.Generator):
            return type(value)(self._reseeded(value.bit_generator))
        if isinstance(value, np.random.RandomState):
            return type(value)(np.random.MT19937(self._seed()))
        if isinstance(value, random.Random | gymnasium.Space):
            fresh = copy.deepcopy(value)
            fresh.seed(self._seed())
            return fresh
        if torch is not None and isinstance(value, torch.Generator):
            return torch.Generator(value.device).manual_seed(self._seed())
        return None

    def _deep_copy(self, value: Any) -> Any:
        """Let an object copy itself, as tensors do, and reseed the generators that come along."""
        if not getattr(value, "is_leaf", True):
            # PyTorch refuses to copy a tensor that was computed from its weights.
            return value.detach().clone()
        known = len(self._deep_copies)
        copied = copy.deepcopy(value, self._deep_copies)
        for part in itertools.islice(self._deep_copies.values(), known, None):
            if isinstance(part, np.random.BitGenerator):
                part.__init__(self._seed())  # type: ignore[misc]
            elif isinstance(part, random.Random):
                part.seed(self._seed())
        return copied

    def _function(self, function: FunctionType) -> Any:
        """The user's functions get new globals, which those of one module share as before."""
        original, used = function.__globals__, {}
        own = _has_users_globals(function)
        if own:
            read = {name for code in nested_code(function.__code__) for name in outline(code).read}
            used = {name: original[name] for name in sorted(read) if name in original}
        if id(original) not in self._namespaces:
            self._namespaces[id(original)] = _AsItIs(original.copy() if own else original)
        shell = function.__code__, self._namespaces[id(original)], function.__closure__
        state = used, function.__defaults__, function.__kwdefaults__, vars(function)
        return _new_function, shell, state, None, None, _fill_function

    def _seed(self) -> int:
        return int(self.rng.integers(2**63))


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, ready: dict[int, tuple[Any, Any]]) -> None:
        super().__init__(file)
        self.ready = ready

    def persistent_load(self, key: int) -> Any:
        return self.ready[key][1]


class _AsItIs:
    """Reaches the copy as `value` itself."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _has_users_globals(function: FunctionType) -> bool:
    return is_users(function.__globals__.get("__name__") or "")


def _itself(value: Any) -> Any:
    return value


def _new_function(code: CodeType, namespace: dict[str, Any], closure: Any) -> FunctionType:
    return FunctionType(code, namespace, closure=closure)


def _fill_function(function: FunctionType, state: Any) -> None:
    used, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(used)
    vars(function).update(attributes)


def _fill_cell(cell: CellType, contents: tuple[Any, ...]) -> None:
    if contents:
        cell.cell_contents = contents[0]
