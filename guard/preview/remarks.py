"""What is said about a place in a policy file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from guard import jsonc
from guard.jsonc import KeyPath
from guard.policy.layers import Layer
from guard.policy.parsing import as_written


@dataclass(frozen=True, slots=True)
class Remark:
    file: str
    line: int
    message: str
    fails: bool
    """False for what is only worth knowing."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True, slots=True)
class About:
    """A remark whose line is not looked up yet."""

    path: KeyPath
    message: str
    fails: bool = True


def placed(layer: Layer, found: Iterable[About]) -> Iterator[Remark]:
    document = None
    for about in dict.fromkeys(found):
        document = document or jsonc.parse(layer.data, layer.path)
        line = document.line(list(as_written(document.value, about.path)))
        yield Remark(layer.path, line, about.message, about.fails)
