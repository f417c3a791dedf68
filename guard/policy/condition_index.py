"""Finds the few of many conditions that may hold, so that a thousand rules cost little more than one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Generic, TypeVar

from guard.effects import FileEffect, Request, Run, Text, Unknown
from guard.frozen import lazy
from guard.policy import values
from guard.policy.conditions import FOLDS, KINDS, Matcher, Subject, package_key
from guard.policy.patterns import Index
from guard.policy.values import spelled
from guard.programs.spellings import same_options

T = TypeVar("T")

_NAME = re.compile(r"[a-z0-9_-]+")
_FEW, _DEEPEST = 2, 16


def _keys(matcher: Matcher) -> Iterator[tuple[str, Iterable[str]]]:
    """Slots and patterns. The condition holds only if, for each slot, one of `_in_slot` matches a pattern."""
    condition = matcher.condition
    yield "effect", matcher.kinds
    for field, patterns in matcher.texts_by_field.items():
        yield field, map(package_key, patterns) if field == "package" else patterns
    yield from (("words", set(alike)) for alike in zip(*matcher.words, strict=False))
    for name, wanted in (condition.options or {}).items():
        if not any(value is False for value in wanted):
            yield "options", [f"-*{name[1]}*" if len(name) == 2 else f"*{values.option_key(name)}*"]
        if not any(isinstance(value, bool) for value in wanted):
            yield "options", [f"*{spelled(value)}" for value in wanted]
    for path, wanted in (condition.args or {}).items():
        yield "args", [path.partition(".")[0]]
        yield "args", map(spelled, wanted)
    if condition.url is not None:
        pieces = (_NAME.findall(_url_text(url).lower()) for url in condition.url)
        yield from (("url", [f"*{piece}*" for piece in alike]) for alike in zip(*pieces, strict=False))
    if condition.path is not None:
        yield "path", (f"*{piece}*" for piece in matcher.paths.pieces)


def _url_text(pattern: str) -> str:
    return " ".join(values.url_parts(pattern)[1:]) if values.names_host(pattern) else pattern


def _in_slot(slot: str, subject: Subject) -> Iterable[Text]:
    effect = subject.effect
    if slot in FOLDS:
        fold = package_key if slot == "package" else FOLDS[slot]
        return [fold(text) if isinstance(text, str) else text for text in subject.texts(slot)]
    if slot == "args":
        args = subject.door.args
        return [Unknown()] if isinstance(args, values.SomeArguments) else _names_and_values(args)
    if slot == "effect":
        return [effect.kind] if effect else KINDS
    if isinstance(effect, Run) and slot == "words":
        return effect.words
    if isinstance(effect, Run):
        parsed = (text for pair in effect.options for text in pair if text is not None)
        return [*effect.args, *effect.words, *parsed, *chain(*same_options(effect))]
    if isinstance(effect, Request) and isinstance(effect.url, str) and isinstance(effect.host, str):
        return [" ".join((effect.url, *values.url_parts(effect.url))).lower()]
    if isinstance(effect, FileEffect) and isinstance(effect.path, str):
        return [unicodedata.normalize("NFC", "/".join((effect.path, *effect.names)).lower())]
    return [Unknown()]


def _names_and_values(args: object) -> Iterator[Text]:
    pending = [args]
    while pending:
        if isinstance(node := pending.pop(), Mapping):
            yield "{…}"
            yield from (str(key).partition(".")[0] for key in node)
            pending += node.values()
        elif isinstance(node, list):
            pending += node
        else:
            yield node if isinstance(node, Unknown) else spelled(node)


_Keyed = tuple[Sequence[tuple[str, Sequence[str]]], T]


class ConditionIndex(Generic[T]):
    """Values under conditions, as a tree with a level for each field. A branch is built when a call first takes it."""

    def __init__(self, entries: Sequence[_Keyed[T]]) -> None:
        self._entries = entries

    @classmethod
    def of(cls, entries: Iterable[tuple[Matcher, T]]) -> "ConditionIndex[T]":
        return cls(
            [
                ([(slot, [*patterns]) for slot, patterns in islice(_keys(matcher), _DEEPEST)], value)
                for matcher, value in entries
            ]
        )

    def find(self, subject: Subject) -> Iterator[T]:
        """At least the values whose condition may hold, some perhaps twice."""
        yield from self._here
        for slot, index in self._below.items():
            branches: dict[ConditionIndex[T], None] = {}
            for text in _in_slot(slot, subject):
                if isinstance(text, Unknown):
                    branches = dict.fromkeys([self._merged[slot]])
                    break
                branches.update(dict.fromkeys(index.find(text)))
            for branch in branches:
                yield from branch.find(subject)

    @lazy
    def _here(self) -> list[T]:
        return [value for keys, value in self._entries if not keys or len(self._entries) <= _FEW]

    @lazy
    def _by_slot(self) -> dict[str, list[_Keyed[T]]]:
        slots = defaultdict(list)
        for keys, value in self._entries if len(self._entries) > _FEW else ():
            if keys:
                slots[keys[0][0]].append((keys, value))
        return slots

    @lazy
    def _below(self) -> "dict[str, Index[ConditionIndex[T]]]":
        below = {}
        for slot, entries in self._by_slot.items():
            branches = defaultdict(list)
            for keys, value in entries:
                for pattern in keys[0][1]:
                    branches[pattern].append((keys[1:], value))
            below[slot] = Index((pattern, ConditionIndex(rest)) for pattern, rest in branches.items())
        return below

    @lazy
    def _merged(self) -> "dict[str, ConditionIndex[T]]":
        """Where a value is unknown, the other fields still narrow the search."""
        return {
            slot: ConditionIndex([(keys[1:], value) for keys, value in entries])
            for slot, entries in self._by_slot.items()
        }
