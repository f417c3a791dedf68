"""Reads a simple command: assignments, words and redirections."""

import re
from collections.abc import Container

from guard.shell.grammar.cursor import EMPTY_PARENTHESES, Cursor
from guard.shell.grammar.tree import Assignment, HereDocument, Pipeline, Quoted, Redirection, Simple, Token
from guard.shell.grammar.words import RANGE, read_bracketed, read_word, require_word

DECLARATIONS = frozenset("declare export local readonly typeset".split())

_TAKE_ASSIGNMENTS = DECLARATIONS | {"alias", "eval", "let"}
_PLAIN_WORDS = re.compile(r"""(?>(?:[^\s;&|()<>'"\\$`#}]++(?:[ \t]++|(?=[\n;&|)])|\Z))+)""")
_BARE = r"[\w./][-\w./]*+(?>(?:[ \t][-\w./:,=@% \t]*+)?)"
_PLAIN_COMMAND = re.compile(rf"{_BARE}(?=[\n;|)]|&&|\Z)", re.ASCII)
_PLAIN_LINE = re.compile(rf"{_BARE}(?>(?:\|[ \t]*+{_BARE})*)(?=\n|\Z)", re.ASCII)
_ZSH_REDIRECTION = re.compile(r"([0-9]?)(?:(>>?)(?:&?!|&\||(?<=>>)[&|])|(&>>?)[!|])")
_REDIRECTION = re.compile(r"([0-9]{1,9}+|\{[A-Za-z_]\w*+\}|)(<<<|<<-?|<[&>]|>>|>[&|]|>!(?= )|&>>?|[<>](?!\())")
_ASSIGNED = re.compile(r"([A-Za-z_](?>(?:[A-Za-z0-9_]|\\\n)*))(?=\+?=|\[)")
_CLOSED_INDEX = re.compile(r"\[[^] \t\n;&|<>]*+\]\+?=")
_EQUALS = re.compile(r"\+?=")


def read_plain(cursor: Cursor) -> Simple | None:
    """The commonest kind of command, in one step: bare words, with nothing to expand or redirect."""
    found = _PLAIN_COMMAND.match(cursor.text, cursor.at)
    if not found:
        return None
    cursor.at = found.end()
    return _plain(found.start(), found[0])


def read_plain_line(cursor: Cursor, reserved: Container[str]) -> Simple | Pipeline | None:
    """The same for a whole line of them, joined by pipes, unless one starts with a `reserved` word."""
    found = _PLAIN_LINE.match(cursor.text, cursor.at)
    if not found:
        return None
    stages, end = [], cursor.at - 1
    for part in found[0].split("|"):
        written, end = part.lstrip(), end + 1 + len(part)
        stages.append(stage := _plain(end - len(written), written))
        if stage.argv[0] in reserved:
            return None
    cursor.at = end
    return Pipeline(tuple(stages), False) if len(stages) > 1 else stages[0]


def _plain(start: int, written: str) -> Simple:
    argv = tuple(written.split())
    return Simple(start, written, (), tuple(zip(argv)), (), argv)


def read_simple(cursor: Cursor) -> Simple:
    start = cursor.at
    assignments: list[Assignment] = []
    words: list[Token | Assignment] = []
    redirections: list[Redirection] = []
    declares = False
    while True:
        character = cursor.skip_blanks()
        if character in "\n;|)" or (character == "(" and not (words and _opens_glob(cursor))):
            break
        if words and not declares and (plain := cursor.match(_PLAIN_WORDS)):
            words += zip(plain[0].split())
        elif character in "<>&{0123456789" and (redirection := read_redirection(cursor)):
            redirections.append(redirection)
        elif (not words or declares) and (assignment := _assignment(cursor, first=not words)):
            if words or isinstance(assignment, tuple):
                words.append(assignment)
            else:
                assignments.append(assignment)
        elif word := read_word(cursor):
            if cursor.groups and _closes_group(word) and cursor.zsh():
                cursor.at -= 1
                words += [] if word == ("}",) else [(*word[:-1], str(word[-1])[:-1])]
                break
            declares = declares or (not words and isinstance(word[0], str) and word[0] in _TAKE_ASSIGNMENTS)
            words.append(word)
        else:
            break
    if not (words or assignments or redirections):
        raise cursor.error()
    return Simple(start, cursor.text[start : cursor.at], tuple(assignments), tuple(words), tuple(redirections))


def read_redirection(cursor: Cursor) -> Redirection | None:
    if (forced := _ZSH_REDIRECTION.match(cursor.text, cursor.at)) and cursor.zsh():
        cursor.at = forced.end()
        return Redirection(forced[1], forced[2] or forced[3], require_word(cursor))
    if RANGE.match(cursor.text, cursor.at) and cursor.zsh():
        return None
    found = cursor.match(_REDIRECTION)
    if not found:
        return None
    descriptor, operator = found.groups()
    if descriptor and operator[0] == "&":
        cursor.at = found.start()
        return None
    target = require_word(cursor)
    if operator not in ("<<", "<<-"):
        return Redirection(descriptor, operator, target)
    expands = not any(isinstance(part, Quoted) for part in target)
    document = HereDocument(unquoted(target), expands, strips_tabs=operator == "<<-")
    cursor.pending.append(document)
    return Redirection(descriptor, "<<", document)


def read_list(cursor: Cursor) -> tuple[Token, ...]:
    """The words up to a closing parenthesis."""
    words = []
    while cursor.skip_lines() != ")":
        words.append(require_word(cursor))
    cursor.at += 1
    return tuple(words)


def unquoted(token: Token) -> str:
    """The word with its quotes removed and nothing expanded."""
    return "".join(
        part if isinstance(part, str) else unquoted(part.parts) if isinstance(part, Quoted) else part.written
        for part in token
    )


def _opens_glob(cursor: Cursor) -> bool:
    return not EMPTY_PARENTHESES.match(cursor.text, cursor.at) and cursor.zsh()


def _closes_group(word: Token) -> bool:
    """To zsh, a `}` at the end of a word that opened none needs no `;` before it."""
    if not (isinstance(word[-1], str) and word[-1].endswith("}")):
        return False
    bare = "".join(part for part in word if isinstance(part, str))
    return bare.count("}") > bare.count("{")


def _assignment(cursor: Cursor, *, first: bool) -> Assignment | Token | None:
    """A word that starts like `a[…]` and proves to be no assignment is returned as it is."""
    start = cursor.at
    name = cursor.match(_ASSIGNED)
    if not name:
        return None
    index = None
    if cursor.peek() == "[" and not first and not _CLOSED_INDEX.match(cursor.text, cursor.at):
        cursor.at = start
        return None
    if cursor.take("["):
        index = read_bracketed(cursor, "]")
    if not (equals := cursor.match(_EQUALS)):
        return (name[0], "[", *(index or ()), "]", *read_word(cursor))
    array = cursor.take("(")
    values = read_list(cursor) if array else (read_word(cursor),)
    if array and (rest := read_word(cursor)):
        values += (rest,)
    return Assignment(name[0].replace("\\\n", ""), index, equals[0] == "+=", values, array)
