"""Reads PowerShell's arguments and plain expressions. A value is a list of words."""

import re

from guard.shell.grammar.cursor import Cursor, ShellSyntaxError
from guard.shell.grammar.tree import Parameter, Part, Quoted, Substitution, Token

Words = tuple[Token, ...]

VARIABLE = re.compile(r"\$(?:\{([\w:]++)\}|((?:\w++:(?=\w))?\w++|\?))")
_BLANKS = re.compile(r"(?>(?:[ \t]++|`\n|<#.*?#>)*)(?>(?:#[^\n]*+)?)", re.DOTALL)
_BARE = re.compile(r"""[^\s;&|(){},>'"`$]++""")
_SINGLE_QUOTED = re.compile(r"'((?>(?:[^']++|'')*))'|@'[ \t]*+\n(.*?)\n'@", re.DOTALL)
_IN_QUOTES = re.compile(r'[^"`$]++|"(")')
_HERE_STRING = re.compile(r'@"[ \t]*+\n(.*?)\n"@', re.DOTALL)
_NUMBER = re.compile(r"-?[0-9][\w.]*+")
_OPERATOR = re.compile(r"-[A-Za-z]++|[-+*/%!]|\.\.")
_MEMBER = re.compile(r"\.(\w++)(\()?|\[[-\d.,$\w]++\]")
_ARITHMETIC = re.compile(r"\[(?:system\.)?math\]::\w++(?=\()", re.IGNORECASE)
_KEY = re.compile(r"""(?:[-\w]++|'[^']*+'|"[^"$]*+")[ \t]*+=""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": ""}
_SAME_TEXT = frozenset("fullname path pspath content tostring trim".split())
_HARMLESS_METHODS = frozenset(
    "tostring trim trimstart trimend tolower toupper split replace substring contains startswith endswith indexof"
    " padleft padright adddays addhours addminutes".split()
)
_VARIABLES = {"home": "HOME", "pwd": "PWD", "psitem": "_", "args": "@"}
_ENVIRONMENT = {"USERPROFILE": "HOME", "TEMP": "TMPDIR", "TMP": "TMPDIR"}
_CONSTANTS: dict[str, Token] = {
    "null": (Quoted(()),),
    "true": ("$true",),
    "false": ("$false",),
    "profile": (Parameter("$HOME", "HOME"), "/.config/powershell/Microsoft.PowerShell_profile.ps1"),
}


def beyond(cursor: Cursor, what: str = "an expression") -> ShellSyntaxError:
    return ShellSyntaxError(f"line {cursor.line}: {what} is not understood")


def skip(cursor: Cursor, also: str = "") -> str:
    """Pass blanks, comments and the characters in `also`, and return the next one."""
    while cursor.match(_BLANKS) and (character := cursor.peek()) and character in also:
        cursor.at += 1
    return cursor.peek()


def variable_name(found: re.Match[str]) -> str:
    """Letter case means nothing, so it is free to tell the environment's variables from the script's."""
    scope, _, name = (found[1] or found[2]).lower().rpartition(":")
    return _ENVIRONMENT.get(name.upper(), name.upper()) if scope == "env" else _VARIABLES.get(name, name)


def read_argument(cursor: Cursor) -> Words:
    """One argument of a command, or several with commas between them."""
    words = _word(cursor)
    while skip(cursor) == ",":
        skip(cursor, ",\n")
        words += _word(cursor)
    return words


def read_expression(cursor: Cursor) -> Words:
    """Of the operators, only `+` between single words is worked out."""
    start = cursor.at
    operands: list[Words] = []
    operators = []
    while (character := skip(cursor)) not in "\n;|&)}>" and cursor.peek(2) not in ("2>", "*>"):
        if number := cursor.match(_NUMBER):
            operands.append(((number[0],),))
        elif operator := cursor.match(_OPERATOR):
            operators.append(operator[0])
        elif character == ",":
            skip(cursor, ",\n")
        elif cursor.match(_ARITHMETIC):
            operators.append("math")
        elif character in "$('\"@":
            operands.append(_operand(cursor))
        else:
            raise beyond(cursor)
    words = tuple(word for operand in operands for word in operand)
    if not operators:
        return words
    if set(operators) == {"+"} and len(words) == len(operands):
        return (tuple(part for word in words for part in word),)
    return (_unknown(cursor, start, words),)


def _word(cursor: Cursor) -> Words:
    if cursor.peek() in ("(", "'", '"', "@") and not re.match(r"@\w", cursor.peek(2)):
        return _operand(cursor)
    if cursor.peek() == "@" and "/" not in cursor.text[cursor.at : cursor.at + 80].split()[0]:
        raise beyond(cursor, "splatting")
    parts: list[Part] = []
    while True:
        if bare := cursor.match(_BARE):
            parts.append(bare[0])
        elif cursor.peek() == "`" and cursor.peek(2) != "`\n":
            parts.append(Quoted((_escaped(cursor),)))
        elif cursor.peek() == "$" and parts:
            parts += _embedded(cursor)
        elif cursor.peek() in ("$", "'", '"'):
            parts += (part for word in _operand(cursor) for part in word)
        elif parts:
            return (tuple(parts),)
        else:
            raise beyond(cursor)


def _operand(cursor: Cursor) -> Words:
    start = cursor.at
    words = _primary(cursor)
    while member := cursor.match(_MEMBER):
        name = (member[1] or "").lower()
        arguments: Words = ()
        if member[2]:
            if name not in _HARMLESS_METHODS:
                raise beyond(cursor, "a method call")
            cursor.descend()
            arguments = read_expression(cursor)
            cursor.depth -= 1
            cursor.expect(")")
        if name not in _SAME_TEXT or arguments:
            words = (_unknown(cursor, start, words + arguments),)
    return words


def _primary(cursor: Cursor) -> Words:
    start = cursor.at
    if found := cursor.match(_SINGLE_QUOTED):
        return ((Quoted((found[2] or (found[1] or "").replace("''", "'"),)),),)
    if found := cursor.match(_HERE_STRING):
        return ((_interpolated(Cursor(found[1], cursor.depth, cursor.grammar), closer=""),),)
    if cursor.take('"'):
        return ((_interpolated(cursor, closer='"'),),)
    if cursor.take("@{"):
        values: Words = ()
        while skip(cursor, "\n;") != "}":
            if not cursor.match(_KEY):
                raise beyond(cursor)
            values += ((Substitution("", "$(", cursor.grammar.statement(cursor)),),)
        cursor.at += 1
        return (_unknown(cursor, start, values),)
    if cursor.take("@(") or cursor.take("("):
        return ((_subexpression(cursor, start),),)
    if cursor.peek() != "$":
        raise beyond(cursor)
    return (_embedded(cursor),)


def _embedded(cursor: Cursor) -> Token:
    """What starts with `$`."""
    start = cursor.at
    if cursor.take("$("):
        return (_subexpression(cursor, start),)
    if not (found := cursor.match(VARIABLE)):
        cursor.at += 1
        return ("$",)
    name = variable_name(found)
    return _CONSTANTS.get(name) or (Parameter("$" + name if name.isupper() else found[0], name),)


def _subexpression(cursor: Cursor, start: int) -> Substitution:
    body = cursor.grammar.block(cursor)
    cursor.expect(")")
    return Substitution(cursor.text[start : cursor.at], "$(", body)


def _interpolated(cursor: Cursor, closer: str) -> Quoted:
    parts: list[Part] = []
    while True:
        if text := cursor.match(_IN_QUOTES):
            parts.append(text[1] or text[0])
        elif cursor.peek() == closer and cursor.take(closer):
            return Quoted(tuple(parts))
        elif cursor.peek() == "$":
            parts += _embedded(cursor)
        elif cursor.peek() == "`":
            parts.append(_escaped(cursor))
        elif cursor.take('"'):
            parts.append('"')
        else:
            raise cursor.error('"')


def _escaped(cursor: Cursor) -> str:
    pair = cursor.peek(2)
    cursor.at += len(pair)
    if pair == "`u":
        raise beyond(cursor)
    return _ESCAPES.get(pair[1:], pair[1:])


def _unknown(cursor: Cursor, start: int, ingredients: Words) -> Token:
    """A value that is not worked out. The commands in its ingredients still run, and it comes from them."""
    operand = tuple(part for word in ingredients for part in word)
    return (Parameter(cursor.text[start : cursor.at].strip(), "", operator="@", operand=operand),)
