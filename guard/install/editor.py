"""Edits a JSON file in place, so that its comments, repeated keys, layout, line endings and encoding all stay."""

import codecs
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from guard import jsonc
from guard.agents.hookfile import TYPE_NAMES
from guard.jsonc import Json, KeyPath, value_at
from guard.model import MAX_POLICY, MIB, GuardError
from guard.text import decode, encoding_of, read_bytes, write_atomically

# These run only over text that has parsed, and never backtrack.
_GAP = re.compile(r"(?>(?:\s++|//[^\r\n]*+|/\*.*?\*/)*)", re.DOTALL)
_INDENT = re.compile(r"[ \t]*+")
_NEWLINE = re.compile(r"\r\n|\r|\n")
_SCALARS = json.JSONDecoder(strict=False)
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


Addition = tuple[tuple[str, ...], bool | str]
"""A switch with its value, or a list with one of its members."""


@dataclass(frozen=True, slots=True)
class _Span:
    """A value at `start:end`. As a member of an object it begins earlier, at its key."""

    key: str | int
    begin: int
    start: int
    end: int
    members: tuple["_Span", ...]


class Editor:
    """A file that holds a JSON object, or is yet to be written. Nothing reaches the disk before `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = read_bytes(path, MAX_POLICY)
        self.created: list[KeyPath] = [()] if self.original is None else []
        """What `ensure` had to add. The empty path stands for the file."""
        self.added: list[Addition] = []
        data = self.original or b""
        # A codec that keeps the BOM as a character writes it back as it was.
        self.encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), encoding_of(data))
        blank = not decode(data, path).strip()
        if not blank and not isinstance(jsonc.parse(data, path).value, dict):
            raise GuardError(f"{path}:1: the top level must be an object")
        self.text = data.decode(self.encoding) + ("{}\n" if blank else "")
        self._unedited = self.data
        self._newline = found[0] if (found := _NEWLINE.search(self.text)) else "\n"
        root = self._find(())
        self._compact = bool(root.members) and not _NEWLINE.search(self.text, root.start, root.end)
        self._step = next((self._indent(each.begin) for each in root.members if self._starts_line(each.begin)), "  ")

    @property
    def data(self) -> bytes:
        return self.text.encode(self.encoding)

    @property
    def changed(self) -> bool:
        return self.data != self._unedited

    def get(self, path: KeyPath = ()) -> Json:
        """The value at `path`, or None if there is none."""
        return value_at(jsonc.parse(self.data, self.path).value, *path)

    def ensure(self, path: KeyPath, empty: dict[str, Json] | list[Json] | str) -> None:
        """Make sure that `path` holds a value of the type of `empty`."""
        value = self.get(path)
        if value is None:
            self.set(path, empty)
            self.created.append(path)
        elif type(value) is not type(empty):
            line = jsonc.parse(self.data, self.path).line(path)
            raise GuardError(f'{self.path}:{line}: "{path[-1]}" must be {TYPE_NAMES[type(empty)]}')

    def prune(self, paths: Collection[KeyPath]) -> None:
        """Undo `ensure` for those of `paths` that are empty again."""
        for path in sorted(filter(None, paths), key=len, reverse=True):
            span = self._find(path) if self.get(path) is not None else None
            if span and self.text[span.start : span.end] in ("[]", "{}", '""'):
                self.remove(path)

    def set(self, path: KeyPath, value: Json) -> None:
        """Replace the value at `path`, or add it to the object that `path` leads into."""
        parent = self._find(path[:-1])
        if old := _member(parent, path[-1]):
            inline = not self._starts_line(old.begin)
            self._splice(old.start, old.end, self._render(value, None if inline else self._indent(old.begin)))
        else:
            self._add(parent, f"{json.dumps(path[-1], ensure_ascii=False)}: ", value)

    def append(self, path: KeyPath, value: Json) -> None:
        self._add(self._find(path), "", value)

    def extend(self, path: KeyPath, texts: Sequence[str]) -> None:
        """Like `append` for each, but the file is read once."""
        self.append(path, texts[0])
        last = self._find(path).members[-1]
        gap = self._newline + self._indent(last.begin) if self._starts_line(last.begin) else " "
        self._splice(last.end, last.end, "".join(f",{gap}{self._render(text, None)}" for text in texts[1:]))

    def discard(self, path: KeyPath, indexes: Collection[int]) -> None:
        """Like `remove` for these members of a list. One with only a comma before it needs no new reading."""
        members = self._find(path).members
        for index in sorted(indexes, reverse=True):
            if index - 1 in indexes and self.text[members[index - 1].end : members[index].begin].strip() == ",":
                self._splice(members[index - 1].end, members[index].end, "")
            else:
                self.remove((*path, index))

    def remove(self, path: KeyPath) -> None:
        """Take out a member with its comma. Comments around it stay."""
        parent = self._find(path[:-1])
        old = self._find(path)
        position = parent.members.index(old)
        after = self._skip(old.end)
        has_comma = self.text[after] == ","
        if has_comma:
            self._splice(after, after + 1, "")
        following = old.end + len(self._blanks(old.end))
        if self.text[following] not in "\r\n" and (position == 0 or self._starts_line(old.begin)):
            self._splice(old.begin, following, "")
        else:
            self._splice(len(self.text[: old.begin].rstrip()), old.end, "")
        if position and not has_comma:
            before = self._skip(parent.members[position - 1].end)
            self._splice(before, before + 1, "")
        parent = self._find(path[:-1])
        if self.text[parent.start + 1 : parent.end - 1].isspace():
            self._splice(parent.start + 1, parent.end - 1, "")

    def save(self) -> None:
        if not self.changed:
            return
        if len(self.data) > MAX_POLICY:
            raise GuardError(f"{self.path}: would be larger than the limit of {MAX_POLICY // MIB} MiB")
        if read_bytes(self.path, MAX_POLICY) != self.original:
            raise GuardError(f"{self.path}: another program changed it meanwhile; run the command again")
        try:
            write_atomically(self.path, self.data)
        except OSError as error:
            raise GuardError(f"{self.path}: cannot be written: {error.strerror}") from None

    def _add(self, parent: _Span, label: str, value: Json) -> None:
        last = parent.members[-1] if parent.members else None
        close = parent.end - 1
        at = len(self.text[:close].rstrip())
        trailing = last is not None and self.text[self._skip(last.end)] == ","
        comma = "," if trailing else ""
        one_line = not _NEWLINE.search(self.text, parent.start, close)
        if one_line and (last or self._compact):
            self._splice(at, at, (" " if last else "") + label + self._render(value, None) + comma)
        else:
            outer = self._indent(parent.start)
            indent = self._indent(last.begin) if last and self._starts_line(last.begin) else outer + self._step
            ending = self._newline + outer if one_line else self.text[at:close]
            self._splice(at, close, self._newline + indent + label + self._render(value, indent) + comma + ending)
        if last and not trailing:
            self._splice(last.end, last.end, ",")

    def _render(self, value: Json, indent: str | None) -> str:
        text = json.dumps(value, indent=None if indent is None else self._step, ensure_ascii=False)
        return text.replace("\n", self._newline + (indent or "")).encode(errors="backslashreplace").decode()

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _line_start(self, at: int) -> int:
        return max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at)) + 1

    def _starts_line(self, at: int) -> bool:
        return not self.text[self._line_start(at) : at].strip()

    def _indent(self, at: int) -> str:
        return self._blanks(self._line_start(at))

    def _blanks(self, at: int) -> str:
        return found[0] if (found := _INDENT.match(self.text, at)) else ""

    def _skip(self, at: int) -> int:
        """Past white space and comments."""
        return found.end() if (found := _GAP.match(self.text, at)) else at

    def _find(self, path: KeyPath) -> _Span:
        start = self._skip(len(self.text) - len(self.text.lstrip("\ufeff")))
        try:
            span = self._scan("", start, start)
        except RecursionError:
            raise GuardError(f"{self.path}:1: the JSON is nested too deeply") from None
        for key in path:
            if (member := _member(span, key)) is None:
                raise KeyError(path)
            span = member
        return span

    def _scan(self, key: str | int, begin: int, start: int) -> _Span:
        if self.text[start] not in "{[":
            return _Span(key, begin, start, _SCALARS.raw_decode(self.text, start)[1], ())
        members: list[_Span] = []
        at = self._skip(start + 1)
        while self.text[at] not in "}]":
            if self.text[start] == "{":
                name, after = _SCALARS.raw_decode(self.text, at)
                members.append(self._scan(name, at, self._skip(self._skip(after) + 1)))
            else:
                members.append(self._scan(len(members), at, at))
            at = self._skip(members[-1].end)
            if self.text[at] == ",":
                at = self._skip(at + 1)
        return _Span(key, begin, start, at + 1, tuple(members))


def _member(parent: _Span, key: str | int) -> _Span | None:
    """Of a repeated key, the last: the one that agents read."""
    return next((member for member in reversed(parent.members) if member.key == key), None)
