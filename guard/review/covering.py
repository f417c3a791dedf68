"""Whether one entry of a policy holds wherever another does. What cannot be shown to is taken not to."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from itertools import islice, product

from guard.policy.patterns import CommandList, PathList, split_words, wildcard_match
from guard.policy.rule_schema import Condition

# Stands for a character that no entry spells out.
ANY = "\ue000"
# A pattern that starts with a slash is also tried as an absolute path, but seldom meant as one.
_SYSTEM_FOLDERS = tuple("/etc /home /Users /root /var /opt /usr /mnt /srv /tmp /Volumes /Library /private".split())
_WILD = re.compile(r"(\*\*/|\*+|\?|\[[^\]]++\]|\\.)")


def instances(pattern: str) -> set[str]:
    """The shortest text that `pattern` matches, and a long one. An entry that matches both is at least as wide."""
    return {pattern.replace("?", ANY).replace("*", filling) for filling in ("", ANY * 40)}


def covers(wide: str, narrow: str) -> bool:
    return all(wildcard_match(wide, text) for text in instances(narrow))


def commands(entry: str) -> Iterator[list[str]]:
    """Commands that a `shell` entry matches."""
    for filling in "", ANY * 40:
        words = [word.replace("*", filling) for word in split_words(entry)]
        yield from (words, [*words, ANY])


def paths(pattern: str, base: str, home: str) -> Iterator[str]:
    """Paths that a gitignore pattern may be about: in its own folder and deeper, as a file and as a folder."""
    text = pattern.removeprefix("!").removeprefix("./").rstrip("/")
    starts = [home] if text.startswith("~/") else [base, f"{base}/{ANY}", *[""] * text.startswith(_SYSTEM_FOLDERS)]
    choices = [_fillings(piece) for piece in _WILD.split(text.removeprefix("~/").lstrip("/"))]
    for pieces, start, end in product(list(islice(product(*choices), 64)), starts, ("", f"/{ANY}")):
        yield f"{start}/{''.join(pieces)}{end}"


def _fillings(piece: str) -> list[str]:
    if not _WILD.fullmatch(piece):
        return [piece]
    if piece.startswith("["):
        return [ANY] if piece[1] in "!^" else list(piece[1:-1].replace("-", ""))
    deep = ["", f"{ANY}/{ANY}/"]
    return {"**/": deep, "**": [ANY, f"{ANY}/{ANY}"], "?": [ANY]}.get(
        piece, [piece[1]] if piece[0] == "\\" else [ANY * 9]
    )


def outlasts(first: date | None, second: date | None) -> bool:
    return (first or date.max) >= (second or date.max)


def uncovered(narrow: Iterable[Condition], wide: Iterable[Condition]) -> Iterator[int]:
    """The position of each `narrow` condition that may hold where none of the `wide` ones does."""
    wide = list(wide)
    for position, condition in enumerate(narrow):
        if not all(any(_covers(each, case) for each in wide) for case in _cases(condition)):
            yield position


def _cases(condition: Condition) -> Iterator[Condition]:
    """With one value for each field, since the wide side may have a condition for each. Too many stay as one."""
    lists = {name: value for name, value in condition if isinstance(value, tuple) and name != "path"}
    cases = list(islice(product(*lists.values()), 257))
    if len(cases) > 256:
        yield condition
        return
    for values in cases:
        yield condition.model_copy(update={name: (value,) for name, value in zip(lists, values, strict=True)})


def _covers(wide: Condition, narrow: Condition) -> bool:
    for name, wanted in wide:
        given = getattr(narrow, name)
        if wanted is None or wanted == given:
            continue
        if given is None or isinstance(wanted, bool) or not _FIELDS.get(name, _texts)(wanted, given):
            return False
    return True


def _texts(wide: Iterable[object], narrow: Iterable[object]) -> bool:
    def holds(one: object, other: object) -> bool:
        return covers(one, other) if isinstance(one, str) and isinstance(other, str) else one == other

    return all(any(holds(one, other) for one in wide) for other in narrow)


def _named(wide: Mapping[str, Iterable[object]], narrow: Mapping[str, Iterable[object]]) -> bool:
    return all(name in narrow and _texts(values, narrow[name]) for name, values in wide.items())


def _words(wide: Iterable[str], narrow: Iterable[str]) -> bool:
    return all(map(CommandList.of(wide).find, (words for entry in narrow for words in commands(entry))))


def _paths(wide: Iterable[str], narrow: Iterable[str]) -> bool:
    outer, inner = (PathList(patterns, "/home", any_case=False).find for patterns in (wide, narrow))
    tried = (path for pattern in (*wide, *narrow) for path in paths(pattern, "/project", "/home"))
    held = [path for path in tried if inner(path, ["/project"], anywhere=False)]
    return bool(held) and all(outer(path, ["/project"], anywhere=False) for path in held)


_FIELDS: dict[str, Callable[..., bool]] = {"args": _named, "options": _named, "words": _words, "path": _paths}
