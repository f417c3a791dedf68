"""Patterns that are compiled when first used. Most calls need few of them, and all would slow the daemon's start."""

import re
from typing import AnyStr, cast

_compile = re.compile  # `compiling_on_demand` puts `lazy` in its place


class _Lazy:
    __class__ = re.Pattern  # type: ignore[assignment]  # so that `re.sub` and its kin take it for one

    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(_compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def lazy(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast(re.Pattern[AnyStr], _Lazy(source, flags))
