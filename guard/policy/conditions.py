"""A condition, ready to be held against effects."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from guard.effects import Door, Effect, EffectKind, FileEffect, Install, Request, Run, Text
from guard.frozen import lazy
from guard.policy import values
from guard.policy.patterns import PathList, split_words, tool_key
from guard.policy.rule_schema import Condition
from guard.policy.values import NO, YES, Truth, any_of, each_of, spelled, text_is

KINDS: tuple[EffectKind, ...] = get_args(EffectKind)
FILE_KINDS: tuple[EffectKind, ...] = ("read", "write", "delete")
FIELD_KINDS: Mapping[str, tuple[EffectKind, ...]] = {
    "path": FILE_KINDS,
    **dict.fromkeys(("program", "words", "options", "context"), ("run",)),
    "changes": ("run", "call"),
    **dict.fromkeys(("host", "url", "method"), ("request",)),
    **dict.fromkeys(("remote", "branch"), ("push",)),
    "statement": ("sql",),
    **dict.fromkeys(("package", "ecosystem"), ("install",)),
}
"""The effects that have each field. The fields that are not here are the door's."""

FOLDS: Mapping[str, Callable[[str], str]] = {
    "server": tool_key,
    "tool": tool_key,
    "program": lambda name: name.rpartition("/")[2].lower(),
    "host": lambda host: host.lower().rstrip(".").strip("[]"),
    "branch": lambda branch: branch.removeprefix("refs/heads/"),
    "remote": str,
    "context": str,
    "package": str.lower,
    "ecosystem": str.lower,
    "statement": str,
    "method": str.upper,
    "agent": str.lower,
}
"""The fields that are plain text, each with what makes two spellings of one value alike."""
_SEPARATORS = re.compile(r"[-_.]+")


@dataclass(frozen=True, slots=True)
class Subject:
    """What a condition is held against."""

    effect: Effect | None
    door: Door
    bases: Sequence[str] = ()
    """The folders that the policy file's path patterns are relative to."""

    def texts(self, field: str) -> Sequence[Text]:
        if isinstance(self.effect, Run) and field == "program" and self.effect.alias:
            return self.effect.program, self.effect.alias
        value: Text | None = getattr(self.effect if field in FIELD_KINDS else self.door, field, None)
        return () if value is None else (value,)


class Matcher:
    """An exempting condition is the stricter one: paths match in their own letter case, and lists in every element."""

    def __init__(self, condition: Condition, home: str, *, anywhere: bool, exempting: bool = False) -> None:
        self.condition, self._home, self._anywhere, self._exempting = condition, home, anywhere, exempting
        self.fields = {field: value for field, value in vars(condition).items() if value is not None}
        kinds = KINDS if condition.effect is None else condition.effect
        self.kinds = frozenset(kinds).intersection(*(FIELD_KINDS.get(field, KINDS) for field in self.fields))

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(ascii(self.fields).encode()).hexdigest()[:16]

    @property
    def needs_server(self) -> bool:
        return not self.fields.keys().isdisjoint(("server", "tool", "args"))

    def is_about(self, door: Door) -> bool:
        """Whether it aims at this call's tool, or asks about one of its arguments."""
        if not self._exempting and text_is(self.texts_by_field.get("tool", ()), door.tool, tool_key):
            return True
        return any(values.argument_is(path, ["*"], door.args, any_of) for path in self.condition.args or ())

    def holds(self, subject: Subject) -> Truth:
        if subject.effect.kind not in self.kinds if subject.effect else len(self.kinds) < len(KINDS):
            return NO
        result = YES
        for truth in self._fields_hold(subject):
            if not (result := min(result, truth)):
                break
        return result

    def _fields_hold(self, subject: Subject) -> Iterator[Truth]:
        condition, effect = self.condition, subject.effect
        quantifier = each_of if self._exempting else any_of
        if condition.changes is not None:
            yield YES if getattr(effect, "changes", None) is condition.changes else NO
        for field, patterns in self.texts_by_field.items():
            if field == "package" and isinstance(effect, Install) and effect.ecosystem == "pypi":
                yield text_is(map(package_key, patterns), effect.package, package_key)
            else:
                yield any_of(text_is(patterns, text, FOLDS[field]) for text in subject.texts(field))
        for path, wanted in (condition.args or {}).items():
            yield values.argument_is(path, [*map(spelled, wanted)], subject.door.args, quantifier)
        if isinstance(effect, Run):
            if condition.words is not None:
                yield any_of(values.words_are(words, effect) for words in self.words)
            for name, wanted in (condition.options or {}).items():
                yield values.option_is(name, wanted, effect, quantifier)
        elif isinstance(effect, Request) and condition.url is not None:
            yield any_of(values.url_is(pattern, effect.url) for pattern in condition.url)
        elif isinstance(effect, FileEffect) and condition.path is not None:
            yield any_of(
                values.path_is(self.paths, each, subject.bases, quantifier, anywhere=self._anywhere)
                for each in self._spellings(effect)
            )

    def _spellings(self, effect: FileEffect) -> Iterator[FileEffect]:
        """A path that is written through a linked folder is exempt if the place that it leads to is."""
        yield effect
        if self._exempting and isinstance(effect.path, str) and "\0" not in effect.path:
            folder, name = os.path.split(effect.path)
            yield replace(effect, path=os.path.join(os.path.realpath(folder), name))

    @lazy
    def texts_by_field(self) -> dict[str, list[str]]:
        return {field: [*map(fold, self.fields[field])] for field, fold in FOLDS.items() if field in self.fields}

    @lazy
    def words(self) -> list[list[str]]:
        return [split_words(text) for text in self.condition.words or ()]

    @lazy
    def paths(self) -> PathList:
        return PathList(self.condition.path or (), self._home, any_case=not self._exempting)


def package_key(name: str) -> str:
    """As Python's installers compare names."""
    return _SEPARATORS.sub("-", name).lower()
