"""Reads PowerShell's statements: pipelines, assignments, `if`, `foreach` and `try`."""

import re
from collections.abc import Callable

from guard.shell.grammar import tree
from guard.shell.grammar.cursor import Cursor, Grammar
from guard.shell.grammar.tree import Assignment, Block, Node, Parameter, Quoted, Redirection, Simple, Substitution
from guard.shell.powershell.binding import NotPlainError, Stage, as_path
from guard.shell.powershell.cmdlets import translate
from guard.shell.powershell.values import VARIABLE, Words, beyond, read_argument, read_expression, skip, variable_name

_KEYWORD = re.compile(r"[A-Za-z]++(?=[\s({]|\Z)")
_NOT_PLAIN = frozenset("function filter class enum param switch for do while trap using workflow".split())
_ASSIGNED = re.compile(VARIABLE.pattern + r"[ \t]*+(\+?)=")
_LOOP_HEAD = re.compile(rf"\s*+\(\s*+{VARIABLE.pattern}\s++in\s", re.IGNORECASE)
_CAUGHT = re.compile(r"(?>(?:[\s,]*+\[[\w.]++\])*)")
_SETS_ENCODING = re.compile(
    r"(?:\[(?:system\.)?console\]::(?:in|out)putencoding|\$outputencoding) *+= *+"
    r"\[(?:system\.)?text\.\w*encoding\]::(?:utf8|new\((?:\$false)?\))(?= *+(?:[;\n]|\Z))",
    re.IGNORECASE,
)
_AND_OR = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"\s*+\|(?!\|)")
_REDIRECTION = re.compile(r"([1-6*]?)(>>?)(&[12])?")
_EXPRESSION = re.compile(r"""[$('"@!\[]|-[A-Za-z]|-?[0-9]++(?![A-Za-z])""")
_CALL_OPERATOR = re.compile(r"&(?!&)|\.(?=\s)")
_PARAMETER_WITH_VALUE = re.compile(r"(-[A-Za-z]\w++):(?=[$'\"(])")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015\r", "''''\"\"\"---\n")
"""PowerShell takes these for their plain twins."""


def parse(text: str, depth: int) -> tuple[Block, str | None]:
    return Cursor(text.replace("\r\n", "\n").translate(_TYPOGRAPHY), depth, _GRAMMAR).read_all(_statements)


def _statements(cursor: Cursor, statements: list[Node]) -> None:
    while skip(cursor, "\n;") not in ("", ")", "}"):
        statements.append(_statement(cursor))


def _block(cursor: Cursor) -> Block:
    statements: list[Node] = []
    _statements(cursor, statements)
    return Block(tuple(statements))


def _braced(cursor: Cursor) -> Block:
    skip(cursor, "\n")
    cursor.expect("{")
    block = _block(cursor)
    cursor.expect("}")
    return block


def _accept(cursor: Cursor, keyword: str) -> bool:
    start = cursor.at
    skip(cursor, "\n")
    if (found := cursor.match(_KEYWORD)) and found[0].lower() == keyword:
        return True
    cursor.at = start
    return False


def _statement(cursor: Cursor) -> Node:
    cursor.descend()
    skip(cursor, "\n")
    keyword = found[0].lower() if (found := _KEYWORD.match(cursor.text, cursor.at)) else ""
    if keyword in _NOT_PLAIN:
        raise beyond(cursor, f"`{keyword}`")
    if keyword in _COMPOUNDS and _accept(cursor, keyword):
        node = _COMPOUNDS[keyword](cursor)
    elif cursor.match(_SETS_ENCODING):
        node = Block(())
    elif target := cursor.match(_ASSIGNED):
        node = _assignment(cursor, target)
    else:
        node = _braced(cursor) if cursor.peek() == "{" else _chain(cursor)
    cursor.depth -= 1
    return node


def _assignment(cursor: Cursor, target: re.Match[str]) -> Node:
    name, values = variable_name(target), _values(cursor)
    written = cursor.text[target.start() : cursor.at]
    if target[3]:  # either a longer list or a longer text
        old = Parameter("$" + name, name)
        values = ((old,), *values, (old, *(part for word in values for part in word)))
    assignment = Simple(target.start(), written, (Assignment(name, None, False, values, True),), (), ())
    export = Simple(target.start(), "", (), (("export",), (name,)), ())
    return Block((assignment, export)) if name.isupper() else assignment


def _values(cursor: Cursor) -> Words:
    """What a statement yields. A text may later serve as a path."""
    start = cursor.at
    match body := _statement(cursor):
        case tree.StandIn(body=Simple(words=(("printf",), _, *words), redirections=())):
            return tuple(as_path(word) for word in words if isinstance(word, tuple))
        case _:
            return ((Substitution(cursor.text[start : cursor.at].strip(), "$(", body),),)


def _chain(cursor: Cursor) -> Node:
    links = []
    node = _pipeline(cursor)
    while skip(cursor) and (operator := cursor.match(_AND_OR)):
        links.append((node, operator[0]))
        skip(cursor, "\n")
        node = _pipeline(cursor)
    node = tree.Chain((*links, (node, ""))) if links else node
    return tree.Subshell(node, background=True) if cursor.take("&") else node


def _pipeline(cursor: Cursor) -> Node:
    stages: list[Node] = []
    of_files = False
    while not stages or cursor.match(_PIPE):
        skip(cursor, "\n")
        node, of_files = _command(cursor, piped=bool(stages), of_files=of_files)
        stages.append(node)
    return tree.Pipeline(tuple(stages), negated=False) if len(stages) > 1 else stages[0]


def _command(cursor: Cursor, *, piped: bool, of_files: bool) -> tuple[Node, bool]:
    """The node, and whether what it passes on are files."""
    start = cursor.at
    arguments: list[Words] = []
    if not cursor.match(_CALL_OPERATOR) and _EXPRESSION.match(cursor.text, cursor.at):
        arguments = [(("Write-Output",),), read_expression(cursor)]
    blocks, redirections = [], []
    while (character := skip(cursor)) not in "\n;|&)}":
        if operator := cursor.match(_REDIRECTION):
            redirections += [] if operator[3] else [_redirection(cursor, operator)]
        elif character == "{":
            blocks.append(_braced(cursor))
        elif parameter := cursor.match(_PARAMETER_WITH_VALUE):
            arguments.append(((parameter[1] + ":",),))
        else:
            arguments.append(read_argument(cursor))
    written = cursor.text[start : cursor.at]
    try:
        return translate(Stage(written, arguments, tuple(blocks), tuple(redirections), piped, of_files))
    except NotPlainError as error:
        raise beyond(cursor, str(error)) from None


def _redirection(cursor: Cursor, operator: re.Match[str]) -> Redirection:
    skip(cursor)
    target = read_argument(cursor)[0]
    return Redirection(
        operator[1].strip("*"), operator[2], ("/dev/null",) if target == (Quoted(()),) else as_path(target)
    )


def _if(cursor: Cursor) -> Node:
    branches: list[tuple[Node, Node]] = []
    while not branches or _accept(cursor, "elseif"):
        skip(cursor, "\n")
        cursor.expect("(")
        condition = _block(cursor)
        cursor.expect(")")
        branches.append((tree.Redirected("", condition, (Redirection("", ">", ("/dev/null",)),)), _braced(cursor)))
    return tree.If(tuple(branches), _braced(cursor) if _accept(cursor, "else") else None)


def _foreach(cursor: Cursor) -> Node:
    if not (head := cursor.match(_LOOP_HEAD)):
        raise beyond(cursor)
    values = _values(cursor)
    cursor.expect(")")
    return tree.For(cursor.text[head.end() : cursor.at], (variable_name(head),), values, _braced(cursor))


def _try(cursor: Cursor) -> Node:
    branches = [(Block(()), _braced(cursor))]
    while _accept(cursor, "catch"):
        cursor.match(_CAUGHT)
        branches.append((Block(()), _braced(cursor)))
    return Block((tree.If(tuple(branches), None), _braced(cursor) if _accept(cursor, "finally") else Block(())))


def _result(cursor: Cursor) -> Node:
    return Block(()) if skip(cursor) in "\n;}" else _statement(cursor)


_COMPOUNDS: dict[str, Callable[[Cursor], Node]] = {
    "foreach": _foreach,
    "if": _if,
    "return": _result,
    "throw": _result,
    "try": _try,
}
_GRAMMAR = Grammar(_block, _statement, _pipeline)
