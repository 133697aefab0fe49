"""Attributes of environments. Assigning one either takes effect or is refused."""

from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from builtins import property as fixed
else:

    class fixed(property):
        """A property that cannot be assigned, and says what to do instead."""

        def __set__(self, env: Any, value: Any) -> NoReturn:
            raise AttributeError(
                f"{self.fget.__name__} cannot be assigned: build a new environment"
            )


__all__ = ["fixed"]
