"""Words that stand for several: `@(a|b)`, and zsh's `(a|b)`, `*(D)` and `${^list}`."""

import re
from collections.abc import Callable, Sequence

from guard.shell.call import Context
from guard.shell.grammar.tree import Parameter, Part, PatternGroup, Quoted, Token

_EXCEPTION = re.compile(r"(\A|/)(?:\^[^/]*+|\*~.*+)")


def spread(token: Token, context: Context, elements: Callable[[Parameter], Sequence[str]]) -> Sequence[Token]:
    """One word for each mix of the alternatives in `token`."""
    words: list[Token] = [()]
    for part in token:
        endings: Sequence[Token] = ((part,),)
        if isinstance(part, Parameter) and part.prefix == "^":
            endings = [(Quoted((text,)),) for text in elements(part)]
        elif isinstance(part, PatternGroup) and part.operator == "@" and not _is_nested(part):
            endings = _alternatives(part.parts)
        elif isinstance(part, PatternGroup) and not part.operator and "D" in part.written:
            words += filter(None, map(_hidden, words.copy()))
        if not context.afford(len(words) * len(endings) * (1 + len(token) // 16)):
            return (token,)
        words = [word + ending for word in words for ending in endings]
    return list(filter(None, words))


def spreads(part: Part) -> bool:
    return isinstance(part, PatternGroup) or (isinstance(part, Parameter) and part.prefix == "^")


def without_exceptions(token: Token) -> Token:
    """Sparing a few names, as `^keep` and `*~keep` do, still takes the rest."""
    return tuple(_EXCEPTION.sub(r"\1*", part) if isinstance(part, str) else part for part in token)


def _is_nested(group: PatternGroup) -> bool:
    return any(isinstance(part, str) and "(" in part for part in group.parts)


def _alternatives(parts: Token) -> list[Token]:
    alternatives: list[Token] = [()]
    for part in parts:
        first, *others = part.split("|") if isinstance(part, str) else (part,)
        alternatives[-1] += (first,)
        alternatives += zip(others)
    return alternatives


def _hidden(word: Token) -> Token:
    """The pattern for the dot files that `word` matches under the qualifier `D`."""
    last = word[-1] if word else None
    if not isinstance(last, str):
        return ()
    folder, slash, name = last.rpartition("/")
    return (*word[:-1], f"{folder}{slash}.{name}") if name.startswith("*") else ()
