"""Decorators for the values that every call makes, some by the thousand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(*, eq: bool = True) -> Callable[[type[_T]], type[_T]]:
    """A dataclass that the type checker keeps from changing. One that checks at run time is far slower to make."""
    return dataclass(slots=True, eq=eq, unsafe_hash=eq)


if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:
        """As `cached_property`. In Python 3.11 that has one lock for all objects, so a slow call holds up the rest."""

        def __init__(self, compute: Callable[[object], object]) -> None:
            self._compute, self._name = compute, compute.__name__

        def __get__(self, instance: object, owner: type) -> object:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self._name, self._compute(instance))


__all__ = ["frozen", "lazy"]
