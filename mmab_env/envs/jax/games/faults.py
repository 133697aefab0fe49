"""The two ways in which a traced game fails: as it is traced, or as it is played."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import jax
import numpy as np

_CONDITIONS: contextvars.ContextVar[list[Any]] = contextvars.ContextVar("conditions")


class Refusal(Exception):
    """A game does what cannot be traced. The arguments are the reason, and perhaps the place."""


def refusing(reason: str, *place: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise Refusal(reason, *place)

    return refuse


def require(condition: Any, reason: str) -> None:
    """Refuse the game if the condition is known to fail, or else check it in every round."""
    if isinstance(condition, jax.Array):
        _CONDITIONS.get().append(condition.all())
    elif not np.all(condition):
        raise Refusal(reason)


@contextlib.contextmanager
def conditions() -> Iterator[list[Any]]:
    """Collect what is required of traced values."""
    with _CONDITIONS.set(collected := list[Any]()):
        yield collected


class Unknown:
    """Stands for whatever is on none of the lists. A game may hold it, but not use it."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise Refusal(f"it uses {self.__name}, which is not on the manual's list for JAX")

    def __getattr__(self, name: str) -> Unknown:
        if name.startswith("__"):
            raise AttributeError(name)
        return Unknown(f"{self.__name}.{name}")

    __call__ = __bool__ = __eq__ = __hash__ = __repr__ = __array__ = __refuse
    __iter__ = __next__ = __len__ = __getitem__ = __setitem__ = __refuse
