"""The built-in rules: their entries are in `rules.toml`, and the checks that those name are the modules here."""

import tomllib
from pathlib import Path

from guard.engine.rule import Cause, Rule
from guard.model import RuleId, Verdict
from guard.programs.access import CHANGING, EXPOSING, REMOVING, WRITING, Op
from guard.programs.catalogue import TomlTable, function

_OPS = {"changing": CHANGING, "exposing": EXPOSING, "removing": REMOVING, "writing": WRITING}
_OPS |= {op.name.lower(): frozenset({op}) for op in Op}


def _rule(rule: RuleId, entry: TomlTable) -> Rule:
    given = entry.get("paths", {}).items()
    paths = {op: function(check, __name__) for names, check in given for name in names.split() for op in _OPS[name]}
    entry |= {key: function(entry[key], __name__) for key in ("text", "excuses") if key in entry}
    entry.update(default=Verdict[entry["default"].upper()], paths=paths)
    return Rule(rule, **entry)


_entries = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
RULES = {rule: _rule(rule, _entries.pop(rule)) for rule in RuleId}
CAUSES = [Cause(name, **entry) for name, entry in _entries.items()]
