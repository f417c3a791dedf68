"""The mixes of values that a command is followed with, once branches have left its variables with several."""

import re
from collections.abc import Sequence
from itertools import islice, product
from math import prod

from guard.shell.call import Context
from guard.shell.marks import Holes, is_known, literal_start
from guard.shell.scope import ARGUMENTS, CWD, FOLDER_STACK, Scope, Value

Mix = dict[str, Value | None]

_MAX_MIXES = 256
_MIXES_IN_A_FILE = 16
_FEW_VALUES = 4
_MENTION = re.compile(r"\$\{?[!#]?([A-Za-z_][A-Za-z0-9_]*+|[0-9@*])|(?<![\w$])([A-Za-z_]\w*+)\+=")
_WORD = re.compile(r"[^\s:,]++")
_IMPLIED = {
    "~": "HOME",
    "cd": "HOME",
    "cd -": "OLDPWD",
    "popd": FOLDER_STACK,
    "pushd": FOLDER_STACK,
    "shift": ARGUMENTS,
}
"""Text that reads a variable without naming it."""


def mixes(written: str, scope: Scope, context: Context) -> list[Mix]:
    """Every mix for the variables that are named. Those that are merely exported take each value once.

    So do the named ones in a script file, where there would be many mixes: real scripts have thousands.
    """
    variables = scope.variables
    mentioned = [name or appended for name, appended in _MENTION.findall(written)]
    read = [CWD, "IFS", *(name if name.isidentifier() else ARGUMENTS for name in mentioned)]
    read += [name for hint, name in _IMPLIED.items() if hint in written]
    named = {name: values for name in read if len(values := variables.get(name, ())) > 1}
    others = {name: values for name in scope.exported - named.keys() if len(values := variables.get(name, ())) > 1}
    if not (named or others):
        return [{}]
    if context.within:
        named = {name: _never_empty(values) for name, values in named.items()}
        if prod(map(len, named.values())) * max(map(len, others.values()), default=1) > _MIXES_IN_A_FILE:
            named, others = {}, named | others
    turns = range(max(map(len, others.values()), default=1))
    found = list(islice(((turn, mix) for mix in product(*named.values()) for turn in turns), _MAX_MIXES + 1))
    if len(found) > _MAX_MIXES:
        context.give_up(f"its variables may have more than {_MAX_MIXES} combinations of values")
    context.spend(len(found) * (len(named) + len(others)) // 8)
    return [
        dict(zip(named, mix, strict=True)) | {name: values[turn % len(values)] for name, values in others.items()}
        for turn, mix in found
    ]


def _never_empty(values: Sequence[Value | None]) -> tuple[Value | None, ...]:
    """A script that starts a variable empty most often tests it before use."""
    return tuple(dict.fromkeys(value if value and any(value) else None for value in values))


def thinned(name: str, values: tuple[Value | None, ...], context: Context) -> tuple[Value | None, ...]:
    """A list that grows in each of ten branches has a thousand values. Keep enough that no word in them is lost."""
    if len(values) <= _FEW_VALUES or name in (CWD, ARGUMENTS):
        return values
    seen: set[object] = set()
    needed: set[Value | None] = {None}
    for value in sorted(filter(None, values), key=lambda value: -sum(map(len, value))):
        words = [_gist(word, context.holes) for word in _WORD.findall(" ".join(value))]
        context.spend(len(words) // 8)
        if not seen.issuperset(words):
            seen.update(words)
            needed.add(value)
    return tuple(value for value in values if value in needed) or values[:1]


def _gist(word: str, holes: Holes) -> object:
    """Of a word that is not known, what counts is how it starts and ends, and which programs it comes from."""
    if is_known(word) or ((hole := holes.get(word)) and hole.found):
        return word
    name = word.rpartition("/")[2]
    return literal_start(word), is_known(name) and name, frozenset(source.name for source in holes.sources(word))
