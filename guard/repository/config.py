"""Git's settings."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from guard.repository.files import content, remembered

Settings = dict[str, list[str]]
"""Each key's values in order. A key is in lower case, except for its middle part: `branch.Topic.remote`."""

_MAX_INCLUDES = 10
_STATEMENT = re.compile(
    r'\[(?P<section>[\w.-]++)\s*+(?:"(?P<part>(?>(?:[^"\\\n]|\\.)*))")?\]'
    r'|(?P<name>[A-Za-z][\w-]*+)[ \t]*+(?:=(?P<value>(?>(?:[^"\\\n#;]|\\.|"(?>(?:[^"\\\n]|\\.)*)")*)))?'
    r"|[#;][^\n]*+",
    re.DOTALL,
)
_QUOTING = re.compile(r'\\(.)|"', re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}


def _parse(path: str) -> list[tuple[str, str]]:
    pairs, section = [], ""
    for found in _STATEMENT.finditer(os.fsdecode(content(path)).replace("\r\n", "\n")):
        if found["section"]:
            section = found["section"].lower() + ("" if found["part"] is None else f".{_unquoted(found['part'])}")
        elif found["name"]:
            value = "true" if found["value"] is None else _unquoted(found["value"].strip())
            pairs.append((f"{section}.{found['name'].lower()}", value))
    return pairs


def _unquoted(text: str) -> str:
    return _QUOTING.sub(lambda found: _ESCAPES.get(found[1], found[1] or ""), text)


_pairs = remembered(_parse, 256)


def read_settings(private: str, common: str) -> Settings:
    """What git would use in a work tree whose own files are in `private`, and the shared ones in `common`."""
    files = ("/etc/gitconfig", "~/.config/git/config", "~/.gitconfig", f"{common}/config", f"{private}/config.worktree")
    settings: Settings = {}
    for file in files:
        for key, value in _with_includes(os.path.expanduser(file), private, {file}):
            settings.setdefault(key, []).append(value)
    return settings


def _with_includes(file: str, private: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    for key, value in _pairs(file):
        yield key, value
        if key.startswith("include") and len(seen) <= _MAX_INCLUDES and _includes(key, private):
            included = os.path.join(os.path.dirname(file), os.path.expanduser(value.replace("\0", "")))
            if included not in seen:
                seen.add(included)
                yield from _with_includes(included, private, seen)


def _includes(key: str, private: str) -> bool:
    """Of the conditions, only `gitdir` is understood."""
    kind, _, pattern = key.removesuffix(".path").partition(":")
    if kind not in ("includeif.gitdir", "includeif.gitdir/i") or "\0" in pattern:
        return key == "include.path"
    pattern = os.path.expanduser(pattern) + ("*" if pattern.endswith("/") else "")
    return fnmatchcase(private.lower(), pattern.lower() if pattern.startswith("/") else f"*/{pattern.lower()}")
