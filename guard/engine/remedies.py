"""The narrowest change of policy that would lift a verdict."""

import json
import re
import shlex

from guard.effects import Door, Effect, Extent, FileEffect, Install, Push, Request, Run, Sql, Text, ToolCall, Unknown
from guard.engine.places import Places
from guard.jsonc import Json
from guard.model import RuleId
from guard.secrets import redact

_LONGEST = 160
_MOST_WORDS = 8
_GITIGNORE_SYNTAX = re.compile(r"[*?[\]\\]")


def lifting(rule: RuleId, effect: Effect | None, door: Door, places: Places) -> str:
    """For a built-in rule that stopped `effect`. Empty where only the rule's verdict can be changed."""
    if rule is RuleId.FILES_SECRET and isinstance(effect, FileEffect) and effect.kind == "read":
        path = _pattern(effect, places)
        return _line("files", {"allow_read": [path]}) if path else ""
    return excepting(rule, effect, door, places) if effect else ""


def excepting(rule: str, effect: Effect, door: Door, places: Places) -> str:
    """An `unless` lifts one rule from one effect, where an entry in `shell.allow` would lift all from a prefix."""
    fields = _fields(effect, places)
    if door.tool:
        fields |= {"tool": _exact(door.tool)} | (
            {"server": _exact(door.server)} if isinstance(door.server, str) else {}
        )
    if not fields or None in fields.values():
        return ""
    return _line("rules", {str(rule): {"unless": fields}})


def _fields(effect: Effect, places: Places) -> dict[str, Json]:
    """With None for a value that no condition could name alone."""
    match effect:
        case FileEffect():
            return {"effect": effect.kind, "path": _pattern(effect, places)}
        case Push(remote, branch):
            return (
                {"remote": name, "branch": _exact(branch)} if (name := _exact(remote)) else {"branch": _exact(branch)}
            )
        case Request(host):
            return {"host": _exact(host)}
        case Install(package, ecosystem):
            return {"package": _exact(package), "ecosystem": ecosystem}
        case Sql(statement):
            return {"statement": _exact(statement)}
        case Run():
            return _run_fields(effect)
        case ToolCall():
            return {"effect": "call"}


def _run_fields(run: Run) -> dict[str, Json]:
    fields: dict[str, Json] = {"program": _exact(run.program)}
    line = " ".join(map(str, (run.program, *run.args)))
    words = [word for word in map(_exact, run.words[:_MOST_WORDS]) if word]
    if redact(line) != line or len(words) < len(run.words[:_MOST_WORDS]) or not (words or run.options):
        return {"program": None}
    if words:
        fields["words"] = shlex.join(words)
    if run.options:
        fields["options"] = {name: (value and _exact(value)) or True for name, value in run.options[:_MOST_WORDS]}
    if context := run.context and _exact(run.context):
        fields["context"] = context
    return fields


def _pattern(effect: FileEffect, places: Places) -> str | None:
    """Never the whole project, home or disk."""
    if isinstance(path := effect.path, Unknown) or path in ("/", places.home, *places.trees):
        return None
    short = places.show(path)
    text = _GITIGNORE_SYNTAX.sub(r"\\\g<0>", short if short.startswith(("/", "~/")) else f"/{short}")
    if effect.extent is Extent.PART and len(effect.names) == 1:
        return _fitting(f"{text}/**/{effect.names[0]}")
    return _fitting(f"{text}/**" if effect.extent in (Extent.CONTENTS, Extent.PART) else text)


def _exact(text: Text) -> str | None:
    """Conditions have no escape for a wildcard."""
    return None if isinstance(text, Unknown) or "*" in text or "?" in text else _fitting(text)


def _fitting(text: str) -> str | None:
    """Short, and with nothing to hide."""
    fits = 0 < len(text) <= _LONGEST and text == text.strip() and text.isprintable() and redact(text) == text
    return text if fits else None


def _line(key: str, value: Json) -> str:
    return f'"{key}": {json.dumps(value, ensure_ascii=False)}'
