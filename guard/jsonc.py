"""JSON with comments and trailing commas, and the line that each key stands on."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, cast

from guard.frozen import lazy
from guard.model import GuardError
from guard.text import decode

Json: TypeAlias = "dict[str, Json] | list[Json] | str | int | float | bool | None"
KeyPath = tuple[str | int, ...]

# Runs only over text that has parsed, and never backtracks, so `re` is safe here and ten times faster than re2.
TOKEN = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"|//[^\r\n]*+|/\*.*?\*/|[{}\[\],:]|[^\s{}\[\],:"/]++', re.DOTALL)
# These run over any text. A string or comment that is not closed matches all the same, so none is searched twice.
_STRING = r'"(?>(?:[^"\\\n]++|\\.)*)"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*+|/\*(?s:.*?)\*/)|/\*(?s:.*)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_NO_NUMBER = re.compile(rf"{_STRING}|(-?Infinity|NaN|\d{{4000,}}+)|\d++")


@dataclass(frozen=True)
class Document:
    text: str
    value: Json
    has_duplicates: bool
    """Some object repeats a key; `value` holds the last one, as JavaScript would."""

    def line(self, path: Sequence[str | int]) -> int:
        """The line of the key or list item at `path`, or of the nearest one around it."""
        for length in range(len(path), 0, -1):
            if (offset := self._offsets.get(tuple(path[:length]))) is not None:
                return self._line_at(offset)
        return 1

    def duplicate(self) -> tuple[str, int] | None:
        """The first repeated key and the line that repeats it."""
        seen = set[KeyPath]()
        for path, offset in self._members() if self.has_duplicates else ():
            if path in seen:
                return str(path[-1]), self._line_at(offset)
            seen.add(path)
        return None

    @property
    def has_comments(self) -> bool:
        return any(token[0].startswith("/") for token in TOKEN.finditer(self.text))

    def _line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    @lazy
    def _offsets(self) -> dict[KeyPath, int]:
        return dict(self._members())

    def _members(self) -> Iterator[tuple[KeyPath, int]]:
        path: list[str | int] = []
        starts_member = False
        for found in TOKEN.finditer(self.text):
            token = found[0]
            if token[0] in "/:":
                continue
            if starts_member and token not in "}]":
                last = path[-1]
                path[-1] = last + 1 if isinstance(last, int) else json.loads(token, strict=False)
                yield tuple(path), found.start()
            starts_member = token in "{[,"
            if token in "{[":
                path.append("" if token == "{" else -1)
            elif token in "}]":
                path.pop()


def parse(data: bytes, name: str | Path) -> Document:
    """Read a file's bytes, or raise a `GuardError` that starts with `name` and the line."""
    text = decode(data, name)
    if not text.strip():
        raise GuardError(f"{name}:1: the file is empty; it must hold at least {{}}")
    repeated = False

    def as_object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        nonlocal repeated
        members = dict(pairs)
        repeated |= len(members) < len(pairs)
        return members

    def read(plain: str) -> Json:
        return cast("Json", json.loads(plain, object_pairs_hook=as_object, parse_constant=int))  # `int` refuses NaN

    try:
        try:
            value = read(text)
        except ValueError:
            value = read(_covered(_NO_NUMBER, _covered(_TRAILING_COMMA, _covered(_COMMENT, text)), "?"))
    except json.JSONDecodeError as error:
        raise GuardError(f"{name}:{_described(error)}") from None
    except RecursionError:
        raise GuardError(f"{name}:1: the JSON is nested too deeply") from None
    return Document(text, value, repeated)


def value_at(value: object, *path: str | int) -> Json:
    """What `path` leads to in parsed JSON, or None."""
    for key in path:
        if isinstance(value, dict) and isinstance(key, str):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return cast(Json, value)


def table(value: object, *keys: str) -> dict[str, Json]:
    """The object under `keys`, or an empty one."""
    return found if isinstance(found := value_at(value, *keys), dict) else {}


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _described(error: json.JSONDecodeError) -> str:
    if error.msg == "Expecting ',' delimiter":  # the place to mend is the end of the value before
        error = json.JSONDecodeError("a comma or a bracket is missing", error.doc, len(error.doc[: error.pos].rstrip()))
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{error.lineno}: not valid JSON at column {error.colno}: {problem}"


def _covered(pattern: re.Pattern[str], text: str, filler: str = " ") -> str:
    """`text` with the pattern's group written over. Every line and column stays where it is."""

    def cover(found: re.Match[str]) -> str:
        return "\n".join(filler * len(line) for line in found[1].split("\n")) if found[1] else found[0]

    return pattern.sub(cover, text)
