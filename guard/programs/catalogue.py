"""Finds a program's entry. Parsing all of `data/` would slow the first call, so each is parsed when wanted."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from guard.model import RuleId
from guard.programs.spec import Aim, Danger, Files, Program, Queries, Runs, Secrets, Starts, Trait

DATA = Path(__file__).parent / "data"

# An entry starts at its `[name]` line, with `aliases` and `kin` right below.
_HEAD = re.compile(r'\n\[(?:([\w-]+)|"([^"\n]+)")\]\n(?:aliases = \[([^=]*?)\]\n)?(?:kin = \[([^=]*?)\]\n)?')
_VERSION = re.compile(r"(?<![\d._-])(?:[_-]v)?[\d._-]++(?:(?<=\d)t)?$")
_QUOTED = re.compile(r'"([^"]+)"')
_TABLES = {"runs": Runs, "files": Files, "sql": Queries, "context": Aim, "secrets": Secrets}

TomlTable = dict[str, Any]


@cache
def _index() -> dict[str, tuple[str, str]]:
    """By each name: the program's own name, and the text of its entry."""
    index = {}
    for path in sorted(DATA.glob("*.toml")):
        text = path.read_text(encoding="utf-8")
        heads = list(_HEAD.finditer(text))
        for head, end in zip(heads, [*(head.start() for head in heads[1:]), None], strict=True):
            name, entry = head[1] or head[2], text[head.start() : end]
            index[name] = name, entry
            index.update((alias, (name, entry)) for alias in _QUOTED.findall(head[3] or ""))
            index.update((other, (other, entry)) for other in _QUOTED.findall(head[4] or ""))
    return index


def names() -> Iterator[str]:
    return iter(_index())


@cache
def names_with(key: str) -> frozenset[str]:
    """The programs whose entry has `key`, without parsing any."""
    return frozenset(name for name, (_, entry) in _index().items() if f"\n{key} =" in entry or f"\n{key}." in entry)


@lru_cache(maxsize=4096)
def lookup(name: str) -> Program | None:
    """By a name in lower case and without a folder. It may end in a version, as `php8.2` does."""
    index = _index()
    if name not in index and len(bare := _VERSION.sub("", name)) > 1:
        name = bare
    return _program(index[name][0]) if name in index else None


def canonical(name: str) -> str:
    program = lookup(name)
    return program.name if program else name


@cache
def _program(name: str) -> Program:
    return build(name, table_of(name))


def table_of(name: str) -> TomlTable:
    """An entry as it is written."""
    entries: dict[str, TomlTable] = tomllib.loads(_index()[name][1])
    return entries.popitem()[1]


def build(name: str, table: TomlTable) -> Program:
    """`like` names a program, or a program and its subcommands, whose keys hold here too."""
    fields = _inherited(table)
    commands = [build(each, inner) for each, inner in fields.get("commands", {}).items()]
    fields["commands"] = {word: command for command in commands for word in (command.name, *command.aliases)}
    fields["does"] = [Danger(**row | {"rule": RuleId(row["rule"])}) for row in fields.get("does", ())]
    fields["starts"] = [Starts(**_like_first(row)) for row in table.get("starts", ())]
    fields["traits"] = frozenset(map(Trait, fields.pop("is", "").split()))
    fields |= {key: kind(**fields[key]) for key, kind in _TABLES.items() if isinstance(fields.get(key), dict)}
    return Program(name=name, **fields)


def _like_first(row: TomlTable) -> TomlTable:
    own = dict(row)
    return table_of(own.pop("like"))["starts"][0] | own if "like" in own else own


def _inherited(table: TomlTable) -> TomlTable:
    own = dict(table)
    if "like" not in own:
        return own
    program, *path = own.pop("like").split()
    model = _inherited(table_of(program))
    for word in path:
        model = _inherited(model["commands"][word])
    model = {key: value for key, value in model.items() if key not in ("aliases", "kin", "stops", "passes", "shows")}
    joined = {
        "does": [*own.get("does", ()), *model.get("does", ())],
        "commands": model.get("commands", {}) | own.get("commands", {}),
        "values": f"{model.get('values', '')} {own.get('values', '')}",
    }
    return model | own | joined


@cache
def function(name: str, package: str = "guard.programs.code") -> Callable[..., Any]:
    """What an entry names as `module.function`. Its module is imported only now."""
    module, _, attribute = name.rpartition(".")
    found: Callable[..., Any] = getattr(import_module(f"{package}.{module}"), attribute)
    return found
