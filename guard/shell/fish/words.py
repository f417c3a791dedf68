"""Reads one word of fish."""

import re

from guard.shell.grammar.cursor import Cursor
from guard.shell.grammar.escapes import unescape
from guard.shell.grammar.tree import Block, Parameter, Part, Pipeline, Quoted, Simple, Substitution, Token

_BARE = re.compile(r"""(?>(?:[^ \t\n;&|()<>'"\\$\[{]|&(?=\w)|\{(?!\$\w++\}))+)""")
_SINGLE_QUOTED = re.compile(r"'((?>(?:[^'\\]++|\\.)*))'", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r"\\(['\\])")
_IN_QUOTES = re.compile(r'[^"\\$]++|\\(?:\n|(["\\$]))|\\')
_ESCAPE = re.compile(r"\\(?:\n|([xX][0-9a-fA-F]{1,2}+|[0-7]{1,3}+|[uU][0-9a-fA-F]{1,8}+|[abefnrtv])|(.))")
_VARIABLE = re.compile(r"\$(\w++)|\{\$(\w++)\}")
_INDEX = re.compile(r"\[([-\w$. ]*+)\]")


def read_word(cursor: Cursor) -> Token:
    parts: list[Part] = []
    while True:
        if bare := cursor.match(_BARE):
            parts.append(bare[0])
        elif cursor.take("["):
            parts.append(Quoted(("[",)))
        elif cursor.peek() == "'":
            if not (quoted := cursor.match(_SINGLE_QUOTED)):
                raise cursor.error("'")
            parts.append(Quoted((_QUOTED_ESCAPE.sub(r"\1", quoted[1]),)))
        elif cursor.take('"'):
            parts.append(_double_quoted(cursor))
        elif escape := cursor.match(_ESCAPE):
            parts.append(Quoted((unescape("\\" + escape[1].replace("X", "x")) if escape[1] else escape[2] or "",)))
        elif cursor.peek() in ("$", "(", "{"):
            parts.append(_expansion(cursor, prefix="^"))
        else:
            return tuple(parts)


def _double_quoted(cursor: Cursor) -> Quoted:
    parts: list[Part] = []
    while not cursor.take('"'):
        if text := cursor.match(_IN_QUOTES):
            parts.append(text[1] or text[0].replace("\\\n", ""))
        elif cursor.peek():
            parts.append(_expansion(cursor, prefix=""))
        else:
            raise cursor.error('"')
    return Quoted(tuple(parts))


def _expansion(cursor: Cursor, prefix: str) -> Part:
    """Outside quotes, each element of a list makes a word of its own, as with zsh's `${^list}`."""
    start = cursor.at
    if name := cursor.match(_VARIABLE):
        index = (found[1].replace("..", ","),) if name[1] and (found := cursor.match(_INDEX)) else None
        return Parameter(cursor.text[start : cursor.at], name[1] or name[2], prefix, index)
    if not (cursor.take("$(") or cursor.take("(")):
        raise cursor.error()
    body = cursor.grammar.block(cursor)
    cursor.expect(")")
    cursor.match(_INDEX)
    written = cursor.text[start : cursor.at]
    match body:
        case Block(statements=(Pipeline(stages=(*stages, Simple(words=(("psub",), *_)))),)) if stages:
            return Substitution(written, "<(", Pipeline(tuple(stages), negated=False))
        case _:
            return Substitution(written, "$(", body)
