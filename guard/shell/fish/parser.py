"""Reads fish's statements and blocks."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile

from guard.shell.fish.words import read_word
from guard.shell.grammar import tree
from guard.shell.grammar.cursor import Cursor, Grammar
from guard.shell.grammar.simple import unquoted
from guard.shell.grammar.tree import Assignment, Block, Chain, Node, Parameter, Redirection, Simple, Token

_CLOSERS = ("end", "else", "case")
_JOINERS = {"and": "&&", "or": "||"}
_AND_OR = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"[0-9]?>\||&\||\|(?!\|)")
_REDIRECTION = re.compile(r"([0-9]?)(&>>?|>>|[<>]&|[<>])\??(?!\|)")
_SETTING = re.compile(r"([A-Za-z_]\w*+)=")
_SET_OPTIONS = {f"--{name}": name[0] for name in ("append", "prepend", "local", "query", "names")}
_SET_OPTIONS |= {"--export": "x", "--show": "S"}
_HIDDEN = "outer "
"""Before a variable's name, keeps the value that a local one hides."""


def parse(text: str, depth: int) -> tuple[Block, str | None]:
    return Cursor(text, depth, _GRAMMAR).read_all(_statements)


def _statements(cursor: Cursor, statements: list[Node]) -> None:
    links: list[tuple[Node, str]] = []
    while _skip_separators(cursor) not in ")" and (keyword := cursor.keyword()) not in _CLOSERS:
        if keyword in _JOINERS and links and cursor.accept(keyword):
            links[-1] = links[-1][0], _JOINERS[keyword]
            statements.pop()
        else:
            links = []
        links += _links(cursor)
        node = links[0][0] if len(links) == 1 else Chain(tuple(links))
        statements.append(tree.Subshell(node, background=True) if cursor.take("&") else node)
        if len(links) > 64:
            links = [(node, "")]  # or a long run of `and` lines would be copied once for each


def _skip_separators(cursor: Cursor) -> str:
    while (character := cursor.skip_lines()) == ";":
        cursor.at += 1
    return character


def _block(cursor: Cursor) -> Block:
    """What `set -l` makes ends with its block."""
    cursor.descend()
    statements: list[Node] = []
    _statements(cursor, statements)
    cursor.depth -= 1
    names = dict.fromkeys(filter(None, map(_local_name, statements)))
    saved = [_copy(_HIDDEN + name, name, cursor) for name in names]
    return Block((*saved, *statements, *(_copy(name, _HIDDEN + name, cursor) for name in names)))


def _local_name(node: Node) -> str:
    match node:
        case Block(statements=(Simple(words=(("local",), (str(name),))), *_)):
            return name
        case _:
            return ""


def _copy(target: str, source: str, cursor: Cursor) -> Simple:
    value = Parameter("$" + source.removeprefix(_HIDDEN), source, "^")
    return Simple(cursor.at, value.written, (Assignment(target, None, False, ((value,),), True),), (), ())


def _links(cursor: Cursor) -> list[tuple[Node, str]]:
    links = []
    node = _pipeline(cursor)
    while operator := cursor.match(_AND_OR):
        links.append((node, operator[0]))
        cursor.skip_lines()
        node = _pipeline(cursor)
    return [*links, (node, "")]


def _pipeline(cursor: Cursor) -> Node:
    negated = False
    while cursor.skip_blanks() and (keyword := cursor.keyword()) in ("not", "!", "time", *_JOINERS):
        negated ^= cursor.accept(keyword) and keyword in ("not", "!")
    stages = [_command(cursor)]
    while cursor.skip_blanks() and cursor.match(_PIPE):
        cursor.skip_lines()
        stages.append(_command(cursor))
    return tree.Pipeline(tuple(stages), negated) if negated or len(stages) > 1 else stages[0]


def _command(cursor: Cursor) -> Node:
    start, keyword = cursor.at, cursor.keyword()
    if keyword in _BLOCKS and cursor.accept(keyword):
        body = _BLOCKS[keyword](cursor)
        cursor.require("end")
        start = cursor.at
        words, redirections = _arguments(cursor)
        if words:
            raise cursor.error()
        return tree.Redirected(cursor.text[start : cursor.at], body, redirections) if redirections else body
    settings = []
    while name := cursor.match(_SETTING):
        settings.append(Assignment(name[1], None, False, (read_word(cursor),), False))
        cursor.skip_blanks()
    words, redirections = _arguments(cursor)
    if not words or keyword in _CLOSERS or keyword.startswith("{"):
        raise cursor.error()
    if keyword == "alias" and len(words) == 3:
        words = words[0], (*words[1], "=", *words[2])
    simple = Simple(start, cursor.text[start : cursor.at], tuple(settings), words, redirections)
    return _set(simple, words[1:], cursor) if words[0] == ("set",) else simple


def _arguments(cursor: Cursor) -> tuple[tuple[Token, ...], tuple[Redirection, ...]]:
    words, redirections = [], []
    while cursor.skip_blanks() not in "\n;)&|" or cursor.peek(2) == "&>":
        if _PIPE.match(cursor.text, cursor.at):
            break
        operator = cursor.match(_REDIRECTION)
        cursor.skip_blanks()
        if not (word := read_word(cursor)):
            raise cursor.error()
        if operator:
            redirections.append(Redirection(operator[1], operator[2], word))
        else:
            words.append(word)
    return tuple(words), tuple(redirections)


def _set(simple: Simple, words: Sequence[Token], cursor: Cursor) -> Node:
    """As the assignment, `local` and `export` that would do the same."""
    flags = ""
    while words and (option := unquoted(words[0])).startswith("-"):
        flags += _SET_OPTIONS.get(option, "") if option.startswith("--") else option
        words = words[1:]
    if "S" in flags:
        return Simple(simple.start, simple.written, (), (("printenv",), *words), simple.redirections)
    if not words or "q" in flags or "n" in flags:
        return Block(
            (tree.Conditional(tuple(words)), Simple(simple.start, "", (), (("test" if words else "set",),), ()))
        )
    name, bracket, _ = unquoted(words[0]).partition("[")
    if not name.isidentifier():
        raise cursor.error()
    old = ((Parameter("$" + name, name, "^"),),)
    values = (*old * ("a" in flags or bool(bracket)), *words[1:], *old * ("p" in flags))
    assignment = Simple(
        simple.start, simple.written + f" ${name}", (Assignment(name, None, False, values, True),), (), ()
    )
    before = [Simple(simple.start, "", (), (("local",), (name,)), ())] if "l" in flags else []
    after = [Simple(simple.start, "", (), (("export",), (name,)), ())] if "x" in flags else []
    rest = [Simple(simple.start, simple.written, (), (), simple.redirections)] if simple.redirections else []
    return Block((*before, assignment, *after, *rest))


def _condition(cursor: Cursor) -> Node:
    """It goes on through the `and` and `or` lines that follow."""
    cursor.descend()
    links = _links(cursor)
    while _skip_separators(cursor) and (keyword := cursor.keyword()) in _JOINERS:
        links[-1] = links[-1][0], _JOINERS[keyword]
        links += _links(cursor)
    cursor.depth -= 1
    return links[0][0] if len(links) == 1 else Chain(tuple(links))


def _if(cursor: Cursor) -> Node:
    branches = [(_condition(cursor), _block(cursor))]
    while cursor.accept("else"):
        if not (cursor.skip_blanks() and cursor.accept("if")):
            return tree.If(tuple(branches), _block(cursor))
        branches.append((_condition(cursor), _block(cursor)))
    return tree.If(tuple(branches), None)


def _for(cursor: Cursor) -> Node:
    start = cursor.at
    words, _ = _arguments(cursor)
    if words[1:2] != (("in",),):
        raise cursor.error("in")
    return tree.For(cursor.text[start : cursor.at], (unquoted(words[0]),), words[2:], _block(cursor))


def _switch(cursor: Cursor) -> Node:
    subject, arms = _heading(cursor)[0], []
    while _skip_separators(cursor) and cursor.accept("case"):
        patterns = tuple((unquoted(word),) if "*" in unquoted(word) else word for word in _arguments(cursor)[0])
        arms.append(tree.Arm(patterns, _block(cursor), falls_through=False))
    return tree.Case(subject, tuple(arms))


def _function(cursor: Cursor) -> Node:
    """The names after `-a` are those of its arguments."""
    name, *options = map(unquoted, _heading(cursor))
    named = list(dropwhile(lambda word: word not in ("-a", "--argument-names", "--argument"), options))[1:]
    bindings = [
        _set(Simple(cursor.at, "", (), (), ()), (("-l",), (each,), (Parameter(f"${each}", str(place), ""),)), cursor)
        for place, each in enumerate(takewhile(str.isidentifier, named), start=1)
    ]
    return tree.Function(name, Block((*bindings, _block(cursor))))


def _heading(cursor: Cursor) -> Sequence[Token]:
    words, _ = _arguments(cursor)
    if not words:
        raise cursor.error()
    return words


_BLOCKS: dict[str, Callable[[Cursor], Node]] = {
    "begin": _block,
    "for": _for,
    "function": _function,
    "if": _if,
    "switch": _switch,
    "while": lambda cursor: tree.While(_condition(cursor), _block(cursor)),
}
_GRAMMAR = Grammar(_block, _condition, _command)
