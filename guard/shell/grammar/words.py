"""Reads one word: its quotes, expansions and the commands inside it."""

import re

from guard.shell.grammar.cursor import EMPTY_PARENTHESES, Cursor
from guard.shell.grammar.escapes import unescape
from guard.shell.grammar.tree import Arithmetic, Parameter, Part, PatternGroup, Quoted, Substitution, Token

RANGE = re.compile(r"<[0-9]{0,9}+-[0-9]{0,9}+>")
"""zsh's glob for a number."""
MODIFIERS = re.compile(r"(?>(?::[aAehlPqQrtu])+)")
"""As in zsh's `$file:h:t`."""

_BARE = re.compile(r"""[^ \t\n;&|()<>'"\\$`]++""")
_WHOLE_WORD = re.compile(rf"""(?:({_BARE.pattern})|'([^']++)'|"([^"\\$`]++)")(?=[ \t\n;&|)]|\Z)""")
"""The commonest words, which have one part."""
_IN_QUOTES = re.compile(r'[^"\\$`]++')
_IN_DOCUMENT = re.compile(r"[^\\$`]++")
_IN_BRACKETS = re.compile(r"""[^][(){}<>'"\\$`]++""")
_NAME = re.compile(r"[A-Za-z_](?>(?:[A-Za-z0-9_]|\\\n)*)|[-0-9@*#?$!]")
_ZSH_PARAMETER = re.compile(r"[#+=~^]++[A-Za-z_]|(?:[A-Za-z_]\w*+|[0-9@])(?:\[|:[aAehlPqQrtu])", re.ASCII)
_BRACED = re.compile(
    r"([#!](?=[\w@*#?$])|\([^)\n$`]{0,40}+\)|[=~^]|)([A-Za-z_][A-Za-z0-9_]*+|[0-9]++|[-@*#?!]|\$(?![({'\"])|)"
)
_UNBRACED = re.compile(r"([#+=~^]*+)([A-Za-z_]\w*+|[0-9@])", re.ASCII)
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]")
_ANSI_C = re.compile(r"'((?>(?:[^'\\]++|\\.)*))'", re.DOTALL)
_BACKQUOTED = re.compile(r"`((?>(?:[^`\\]++|\\.)*))`", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_CONTINUATIONS = re.compile(r"(?>(?:\\\n)+)")
# Without `e` and `+`, with which a qualifier runs code.
_ZSH_QUALIFIER = re.compile(r"\([-./@^,\[\]0-9a-df-zA-Z]{1,20}+\)(?=[ \t\n;&|)]|\Z)")
_OPENERS = {")": "(", "]": "["}


def read_word(cursor: Cursor, *, groups: bool = True) -> Token:
    """The word at the cursor; empty if an operator or the end is there. `groups` are zsh's, as in `*.(c|h)`."""
    parts: list[Part] = []
    text = cursor.text
    if whole := _WHOLE_WORD.match(text, cursor.at):
        cursor.at = whole.end()
        return (whole[1],) if whole[1] else (Quoted((whole[2] or whole[3],)),)
    while True:
        if bare := _BARE.match(text, cursor.at):
            cursor.at = bare.end()
            parts.append(bare[0])
        character = text[cursor.at : cursor.at + 1]
        if character == "<" and RANGE.match(text, cursor.at) and cursor.zsh() and cursor.match(RANGE):
            parts.append("[0-9]*")
        elif character in " \t\n;&|)" or (character in "<>" and text[cursor.at + 1 : cursor.at + 2] != "("):
            return (parts[0],) if len(parts) == 1 else _joined(parts)
        elif character in "<>":
            parts.append(_substitution(cursor, cursor.at, character + "(", 2))
        elif character != "(":
            parts.append(_special(cursor, quoted=False))
        elif not (_pattern_group(cursor, parts) or (groups and _zsh_group(cursor, parts))):
            return _joined(parts)


def require_word(cursor: Cursor) -> Token:
    cursor.skip_blanks()
    if word := read_word(cursor):
        return word
    raise cursor.error()


def read_document(cursor: Cursor, parts: list[Part]) -> None:
    """Fill `parts` from the body of a here-document. They are of use even after an error."""
    while cursor.at < len(cursor.text):
        if plain := cursor.match(_IN_DOCUMENT):
            parts.append(plain[0])
        elif cursor.peek() == "\\":
            parts.append(_escaped(cursor, "$`\\"))
        else:
            parts.append(_special(cursor, quoted=True))


def read_bracketed(cursor: Cursor, closer: str, *, quoted: bool = False) -> Token:
    """Everything up to the matching `closer`. With `quoted`, single quotes hide the closer but not an expansion."""
    cursor.descend()
    parts: list[Part] = []
    level = 0
    while (character := cursor.peek()) != closer or level:
        if not character:
            raise cursor.error(closer)
        if plain := cursor.match(_IN_BRACKETS):
            parts.append(plain[0])
        elif character == "'" and quoted:
            parts += _weakly_quoted(cursor)
        elif character in "'\"\\$`":
            parts.append(_special(cursor, quoted=False))
        elif closer == "}" and not quoted and cursor.peek(2) in ("<(", ">("):
            parts.append(_substitution(cursor, cursor.at, character + "(", 2))
        else:
            level += (character == _OPENERS.get(closer)) - (character == closer)
            parts.append(character)
            cursor.at += 1
    cursor.at += 1
    cursor.depth -= 1
    return _joined(parts)


def read_arithmetic(cursor: Cursor) -> Arithmetic | None:
    """`((…))`, or None with the cursor unmoved if the parentheses turn out to be two subshells."""
    start, pending = cursor.at, list(cursor.pending)
    if start in cursor.not_arithmetic or not cursor.take("(("):
        return None
    parts = read_bracketed(cursor, ")", quoted=True)
    if cursor.take(")"):
        return Arithmetic("$" + cursor.text[start : cursor.at], parts)
    cursor.not_arithmetic.add(start)
    cursor.at, cursor.pending = start, pending
    return None


def _joined(parts: list[Part]) -> Token:
    """With neighbouring texts as one, so that a line continuation leaves no seam."""
    joined: list[Part] = []
    run: list[str] = []
    for part in (*parts, None):
        if isinstance(part, str):
            run.append(part)
            continue
        if text := "".join(run):
            joined.append(text)
        run.clear()
        if part is not None:
            joined.append(part)
    return tuple(joined)


def _special(cursor: Cursor, *, quoted: bool) -> Part:
    character = cursor.peek()
    if character == "$":
        return _dollar(cursor, quoted=quoted)
    if character == "`":
        return _backquoted(cursor, "$`\\")
    if character == '"':
        return _double_quoted(cursor)
    if character == "'":
        return Quoted((_single_quoted(cursor),))
    escaped = cursor.peek(2)
    cursor.at += len(escaped)
    return "" if escaped == "\\\n" else Quoted((escaped[-1],))


def _single_quoted(cursor: Cursor) -> str:
    start = cursor.at + 1
    end = cursor.text.find("'", start)
    if end < 0:
        raise cursor.error("'")
    cursor.at = end + 1
    return cursor.text[start:end]


def _weakly_quoted(cursor: Cursor) -> list[Part]:
    parts: list[Part] = ["'"]
    read_document(Cursor(_single_quoted(cursor), cursor.depth, cursor.grammar, cursor.zsh), parts)
    return [*parts, "'"]


def _double_quoted(cursor: Cursor) -> Quoted:
    cursor.at += 1
    parts: list[Part] = []
    while (character := cursor.peek()) != '"':
        if not character:
            raise cursor.error('"')
        if plain := cursor.match(_IN_QUOTES):
            parts.append(plain[0])
        elif character == "$":
            parts.append(_dollar(cursor, quoted=True))
        elif character == "`":
            parts.append(_backquoted(cursor, '$`\\"'))
        else:
            parts.append(_escaped(cursor, '$`\\"'))
    cursor.at += 1
    return Quoted(tuple(parts))


def _escaped(cursor: Cursor, special: str) -> str:
    pair = cursor.peek(2)
    cursor.at += len(pair)
    return "" if pair == "\\\n" else pair[-1] if pair[-1] in special else pair


def _backquoted(cursor: Cursor, special: str) -> Substitution:
    found = cursor.match(_BACKQUOTED)
    if not found:
        raise cursor.error("`")
    return Substitution(found[0], "$(", _ESCAPE.sub(lambda pair: pair[1] if pair[1] in special else pair[0], found[1]))


def _dollar(cursor: Cursor, *, quoted: bool) -> Part:
    start = cursor.at
    cursor.at += 1
    cursor.match(_CONTINUATIONS)
    character = cursor.peek()
    if character == "(":
        return read_arithmetic(cursor) or _substitution(cursor, start, "$(", 1)
    if cursor.peek(2) in ("{ ", "{\t", "{\n", "{|"):  # bash 5.3 runs `${ command; }`
        return _substitution(cursor, start, "$(", 2, closer="}")
    if cursor.take("{"):
        return _braced(cursor, start, quoted=quoted)
    if cursor.take("["):
        parts = read_bracketed(cursor, "]", quoted=True)
        return Arithmetic(cursor.text[start : cursor.at], parts)
    if _ZSH_PARAMETER.match(cursor.text, cursor.at) and cursor.zsh():
        return _zsh_parameter(cursor, start)
    if name := cursor.match(_NAME):
        return Parameter(cursor.text[start : cursor.at], name[0].replace("\\\n", ""))
    if character == '"' and not quoted:
        return _double_quoted(cursor)
    if character == "'" and not quoted:
        if not (found := cursor.match(_ANSI_C)):
            raise cursor.error("'")
        return Quoted((unescape(found[1]).partition("\0")[0],))
    return "$"


def _zsh_parameter(cursor: Cursor, start: int) -> Parameter:
    """zsh needs no braces for `$#list`, `$=text`, `$list[1]` or `$file:h`."""
    prefix, name = head.groups() if (head := cursor.match(_UNBRACED)) else ("", "")
    index = read_bracketed(cursor, "]", quoted=True) if cursor.take("[") else None
    modifiers = found[0] if (found := cursor.match(MODIFIERS)) else ""
    operand = (modifiers[1:],) if modifiers else ()
    return Parameter(cursor.text[start : cursor.at], name, prefix, index, modifiers[:1], operand)


def _substitution(cursor: Cursor, start: int, opener: str, skip: int, closer: str = ")") -> Substitution:
    cursor.at += skip
    outer, cursor.pending = cursor.pending, []
    groups, cursor.groups = cursor.groups, 0
    cursor.substitutions += 1
    body = cursor.grammar.block(cursor)
    cursor.expect(closer)
    cursor.substitutions -= 1
    cursor.groups = groups
    outer += cursor.pending
    cursor.pending = outer
    return Substitution(cursor.text[start : cursor.at], opener, body)


def _braced(cursor: Cursor, start: int, *, quoted: bool) -> Parameter:
    head = cursor.match(_BRACED)
    prefix, name = head.groups() if head else ("", "")
    index = read_bracketed(cursor, "]", quoted=True) if cursor.take("[") else None
    operator = found[0] if (found := cursor.match(_OPERATOR)) else ""
    is_pattern = operator.startswith(("#", "%", "/", "^", ","))
    operand = read_bracketed(cursor, "}", quoted=operator == ":" or (quoted and not is_pattern))
    return Parameter(cursor.text[start : cursor.at], name, prefix, index, operator, operand)


def _pattern_group(cursor: Cursor, parts: list[Part]) -> bool:
    """Take a `(` into the word if it belongs to a glob."""
    last = parts[-1] if parts else None
    if not isinstance(last, str) or not last or cursor.peek(2) == "()":
        return False
    if "*" in last and (qualifier := cursor.match(_ZSH_QUALIFIER)):
        parts.append(PatternGroup(qualifier[0], "", (qualifier[0][1:-1],)))
    elif parts == ["="]:  # zsh's `=(command)`
        parts[0] = _substitution(cursor, cursor.at - 1, "<(", 1)
    elif last[-1] in "?*+@!" and not (last[-1] in "?*" and cursor.zsh()):
        start = cursor.at
        cursor.at += 1
        inner = read_bracketed(cursor, ")")
        parts[-1:] = last[:-1], PatternGroup(last[-1] + cursor.text[start : cursor.at], last[-1], inner)
    else:
        return False
    return True


def _zsh_group(cursor: Cursor, parts: list[Part]) -> bool:
    """To zsh, any `(` in a word belongs to a glob. At the end, and with no `|` in it, it holds qualifiers."""
    if EMPTY_PARENTHESES.match(cursor.text, cursor.at) or not cursor.zsh():
        return False
    start = cursor.at
    cursor.at += 1
    inner = read_bracketed(cursor, ")")
    bare = "".join(part for part in inner if isinstance(part, str))
    if ";" in bare or "&" in bare or "\n" in bare:
        raise cursor.error(")")
    qualifies = bare.startswith("#") or (bool(parts) and cursor.peek() in " \t\n;&|)<>" and "|" not in bare)
    parts.append(PatternGroup(cursor.text[start : cursor.at], "" if qualifies else "@", inner))
    return True
