"""The first call, and every command, waits for imports. So these leave out or put off what is seldom needed."""

import dataclasses
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from types import MethodType, ModuleType, SimpleNamespace
from typing import cast

from guard.frozen import lazy

_Function = Callable[..., object]


def import_libraries() -> None:
    """Without the parts that the daemon never uses, which take longer than all the rest."""
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # a plugin would also see every payload
    _import_without("structlog", {"rich": None, "asyncio": ModuleType("asyncio")})
    skip_plugins()


def skip_plugins() -> None:
    """Pydantic would read the metadata of every installed package to find them."""
    nothing = SimpleNamespace(distributions=tuple, entry_points=lambda **_: ())
    _import_without("pydantic.plugin._loader", {"importlib.metadata": nothing})


def import_watcher() -> None:
    """The same for the library that watches files, which waits until the first call is answered."""
    runner = SimpleNamespace(run_process=None, arun_process=None)
    _import_without("watchfiles", {"anyio": ModuleType("anyio"), "watchfiles.run": runner})


def _import_without(name: str, stand_ins: dict[str, object]) -> None:
    """None stands for a module that is not installed. A version that needs the real one is imported later, as usual."""
    added = {key: module for key, module in stand_ins.items() if key not in sys.modules}
    sys.modules.update(cast("dict[str, ModuleType]", added))
    with suppress(ImportError, AttributeError):
        import_module(name)
    for key in added:
        del sys.modules[key]


class _Method:
    """A dataclass's method that is compiled when it is first used, and then takes this object's place."""

    def __init__(self, create: Callable[..., _Function], name: str, *words: object, **named: object) -> None:
        self.__name__, self._compile = name, partial(create, name, *words, **named)

    @lazy
    def _function(self) -> _Function:
        return self._compile()

    def __call__(self, *arguments: object) -> object:
        return self._function(*arguments)

    def __get__(self, instance: object, owner: type) -> object:
        for holder in owner.__mro__:
            if vars(holder).get(self.__name__) is self:
                setattr(holder, self.__name__, self._function)
        return self._function if instance is None else MethodType(self._function, instance)


class _Pattern:
    """A pattern that is compiled when it is first used."""

    __class__ = re.Pattern  # type: ignore[assignment]  # so that `re.sub` and its kin take it for one

    def __init__(self, create: _Function, pattern: str | bytes, flags: int = 0) -> None:
        self._compile = partial(create, pattern, flags)

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(self._compile(), name))
        return found


@contextmanager
def compiling_on_demand() -> Iterator[None]:
    """Most patterns, and most methods of dataclasses, are never used. Those defined meanwhile wait until they are."""
    # A dataclass without a docstring makes one of its signature.
    unsigned = SimpleNamespace(**vars(inspect) | {"signature": lambda *_, **__: ""})
    with ExitStack() as stack:
        stack.enter_context(_replaced(dataclasses, "inspect", unsigned))
        if create := vars(dataclasses).get("_create_fn"):  # before Python 3.13, which compiles them together
            stack.enter_context(_replaced(dataclasses, "_create_fn", partial(_Method, create)))
        stack.enter_context(_replaced(re, "compile", partial(_Pattern, re.compile)))
        yield


@contextmanager
def _replaced(module: ModuleType, name: str, value: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, original)
