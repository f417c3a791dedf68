"""JSON, TOML, YAML or front matter as one kind of value. Lines are looked up only when someone asks for one."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile
from typing import cast

import orjson

from guard import jsonc
from guard.jsonc import Json, KeyPath
from guard.model import KIB, MIB, GuardError
from guard.secrets.dotenv import entries, text_of
from guard.text import decode, read_bytes

MAX_CONFIG = 256 * MIB
_MAX_DEPTH, _MAX_VALUES = 32, 100_000
_LARGE = 64 * KIB
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*+(?s:.*?)(?=\n---)")
_STEERS = re.compile(r"""(?mi)^["']?(?:mcp|hooks|permission|allowed)""")
_PROSE = re.compile(r"""(?mi)^(?!mcp|hooks|permission|allowed)\w[\w -]*+:.*+(?>(?:\n(?!["']?[\w-]++["']?\s*+:).*+)*)""")


@dataclass(frozen=True, eq=False)
class Parsed:
    value: Json
    line: Callable[[KeyPath], int]
    """The line of the key or item at a path, or of the nearest one around it."""


_EMPTY = Parsed({}, lambda _: 1)


def load(path: str) -> Parsed | None:
    """None if there is no such file. One that cannot be read raises a `GuardError` that starts with `path`."""
    data = read_bytes(path, MAX_CONFIG)
    return None if data is None else parse(data, path)


def parse(data: bytes, path: str) -> Parsed:
    readers = {"toml": _toml, "yaml": _yaml, "yml": _yaml, "md": _front_matter, "env": _dotenv}
    try:
        return readers.get(path.rpartition(".")[2].lower(), _json)(data, path)
    except RecursionError:
        raise GuardError(f"{path}:1: the file is nested too deeply") from None


class TooDeepError(ValueError):
    """YAML's aliases can make a small file endless."""


def leaves(value: Json) -> list[tuple[KeyPath, Json]]:
    """The values inside `value`, with their paths."""
    found: list[tuple[KeyPath, Json]] = []
    pending: list[tuple[KeyPath, Json]] = [((), value)]
    while pending:
        path, item = pending.pop()
        if len(path) > _MAX_DEPTH or len(found) + len(pending) > _MAX_VALUES:
            raise TooDeepError(f"holds more than {_MAX_VALUES:,} values, or nests them deeper than {_MAX_DEPTH}")
        members = item.items() if isinstance(item, dict) else list(enumerate(item)) if isinstance(item, list) else ()
        pending += [((*path, key), member) for key, member in reversed(members)]
        found += [] if members else [(path, item)]
    return found


def _json(data: bytes, path: str) -> Parsed:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = jsonc.parse(data, path).value
    if len(data) > _LARGE:
        return Parsed(value, _LineSearch(data).line)
    return Parsed(value, jsonc.Document(decode(data, path), value, has_duplicates=False).line)


class _LineSearch:
    """Tokenising megabytes is slow. A program wrote such a file, so its indentation shows each key's depth."""

    def __init__(self, data: bytes) -> None:
        second_line = data[:80].partition(b"\n")[2]
        self._data, self._indent = data, second_line[: len(second_line) - len(second_line.lstrip(b" \t"))]
        self._found: dict[KeyPath, tuple[int, int]] = {(): (0, 1)}

    def line(self, path: KeyPath) -> int:
        return self._offset_and_line(tuple(takewhile(lambda key: isinstance(key, str), path)))[1]

    def _offset_and_line(self, path: KeyPath) -> tuple[int, int]:
        if path not in self._found:
            start, line = self._offset_and_line(path[:-1])
            lead = b"\n" + self._indent * len(path) if self._indent else b""
            key = json.dumps(path[-1], ensure_ascii=False).encode(errors="replace")
            offset = max(self._data.find(lead + key, start) + 1, start)
            self._found[path] = offset, line + self._data.count(b"\n", start, offset)
        return self._found[path]


def _toml(data: bytes, path: str) -> Parsed:
    import tomli

    text = decode(data, path)
    try:
        value = tomli.loads(text)
    except ValueError as error:
        problem, _, where = str(error).rpartition(" (at ")
        line = where.removeprefix("line ").partition(",")[0] if where.startswith("line ") else text.count("\n") + 1
        raise GuardError(f"{path}:{line}: not valid TOML: {problem or error}") from None
    return Parsed(value, partial(_nearest_line, cache(partial(_toml_lines, text))))


def _toml_lines(text: str) -> dict[KeyPath, int]:
    """`tomli` keeps no positions, so it is asked about each header and key by itself."""
    import tomli

    lines: dict[KeyPath, int] = {}
    section: KeyPath = ()
    for number, line in enumerate(text.split("\n"), start=1):
        is_header = line.lstrip().startswith("[")
        with suppress(ValueError):
            path = leaves(tomli.loads(line if is_header else line.partition("=")[0] + "=0"))[0][0]
            section, path = (path, path) if is_header else (section, section + path)
            for length in range(len(path)):
                lines.setdefault(path[: length + 1], number)
    return lines


def _yaml(data: bytes, path: str) -> Parsed:
    import yaml

    text = decode(data, path)
    try:
        value = cast("Json", yaml.safe_load(text))
    except (yaml.YAMLError, ValueError) as error:
        # The error's own text quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark else 1
        raise GuardError(f"{path}:{line}: not valid YAML") from None
    root = cache(lambda: yaml.compose(text, yaml.SafeLoader))

    def line_of(keys: KeyPath) -> int:
        node, line = root(), 0
        for key in keys:
            members = (
                {name.value: (name, item) for name, item in node.value} if isinstance(node, yaml.MappingNode) else {}
            )
            members |= (
                {at: (item, item) for at, item in enumerate(node.value)} if isinstance(node, yaml.SequenceNode) else {}
            )
            if key not in members:
                break
            line, node = members[key][0].start_mark.line, members[key][1]
        return line + 1

    return _EMPTY if value is None else Parsed(value, line_of)


def _dotenv(data: bytes, _path: str) -> Parsed:
    named = {entry.name: entry for entry in entries(text_of(data)) if entry.name}
    env: Json = {name: entry.value for name, entry in named.items()}
    return Parsed({"env": env}, lambda path: named[str(path[1])].line if path[1:] and path[1] in named else 1)


def _front_matter(data: bytes, path: str) -> Parsed:
    """Clients bear a `description` that is no YAML, so on a second try the keys that hold prose are left out."""
    text = found[0] if (found := _FRONT_MATTER.match(text_of(data))) else ""
    try:
        document = _yaml(text.encode(), path)
    except GuardError:
        if not _STEERS.search(text):
            return _EMPTY
        document = _yaml(_PROSE.sub(lambda prose: "\n" * prose[0].count("\n"), text).encode(), path)
    return document if isinstance(document.value, dict) else _EMPTY


def _nearest_line(lines: Callable[[], dict[KeyPath, int]], path: KeyPath) -> int:
    return next((lines()[path[:length]] for length in range(len(path), 0, -1) if path[:length] in lines()), 1)
