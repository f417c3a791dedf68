"""What zsh's own notations come to: subscripts, parameter flags, modifiers and glob qualifiers."""

import posixpath
import re
from collections.abc import Callable

from guard.shell.call import resolve
from guard.shell.marks import is_known, is_literal
from guard.shell.scope import Value

_SUBSCRIPT = re.compile(r" *+(-?[0-9]{1,9}+) *+(?:, *+(-?[0-9]{1,9}+) *+)?")
_FLAG = re.compile(r"([sj])(\W)(.*?)\2|.", re.DOTALL)
_NEUTRAL_FLAGS = "@oOuinqQ"
"""They order, thin out or quote the elements, which stay what they are."""
_MEASURE = re.compile(r"[acdlLmY][Mwhmsdkpgt]?[-+]?[0-9]++|\[[-0-9,]++\]|[oO][nLlamcdN]")
_ON_A_PATH: dict[str, Callable[[str], str]] = {
    "h": lambda path: posixpath.dirname(path.rstrip("/") or "/") or ".",
    "t": lambda path: posixpath.basename(path.rstrip("/")),
    "r": lambda path: posixpath.splitext(path)[0],
    "e": lambda path: posixpath.splitext(path)[1][1:],
    "l": str.lower,
    "u": str.upper,
    "q": str,
    "Q": str,
}


def subscripted(value: Value, index: str) -> Value | None:
    """`$list[1]` and `$list[2,-1]` count from 1, and `$list[0]` is empty."""
    if not (found := _SUBSCRIPT.fullmatch(index)):
        return None
    first, last = (int(bound) for bound in (found[1], found[2] or found[1]))
    start, end = (bound + len(value) + 1 if bound < 0 else bound for bound in (first, last))
    return value[max(start - 1, 0) : max(end, 0)]


def flagged(value: Value, flags: str) -> Value | None:
    """`${(f)text}` and its kin. None for a flag that is not known here."""
    for flag in _FLAG.finditer(flags):
        if flag[1] == "j":
            value = (flag[3].join(value),)
        elif (flag[1] == "s" and flag[3]) or flag[0] in "fz":
            separator = flag[3] or ("\n" if flag[0] == "f" else None)
            value = tuple(piece for text in value for piece in text.split(separator) if piece)
        elif flag[0] in "LU":
            value = tuple(map(str.lower if flag[0] == "L" else str.upper, value))
        elif flag[0] not in _NEUTRAL_FLAGS:
            return None
    return value


def modified(path: str, modifiers: str, cwd: str | None) -> str | None:
    """`$file:h:t` and its kin."""
    for modifier in modifiers.split(":"):
        if modifier in "aAP":
            if (absolute := resolve(cwd, path)) is None:
                return None
            path = absolute
        elif is_literal(path) or (modifier == "h" and is_known(posixpath.basename(path))):
            path = _ON_A_PATH[modifier](path)
        else:
            return None
    return path


def runs_code(qualifiers: str) -> bool:
    """As `*(e:command:)` and `*(+function)` do. `P` adds words, and `:` rewrites them."""
    return not set(_MEASURE.sub("", qualifiers)).isdisjoint("e+P:")
