"""Finds calls with literal arguments in code that has no parser here, in one pass over its tokens."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from guard.shell.call import NOTHING, Stream
from guard.shell.grammar.escapes import unescape
from guard.shell.inline import meanings as do
from guard.shell.inline.javascript import Definition, Token, definitions, untyped
from guard.shell.inline.languages import AWK, JAVASCRIPT, Language
from guard.shell.inline.meanings import Meaning
from guard.shell.inline.snippet import COMPUTED, Invocation, Snippet, Value
from guard.shell.marks import is_known

_REGULAR_EXPRESSION = re.compile(r"/(?>(?:\[(?>(?:[^]\\\n]|\\.){0,80})\]|[^/\\\n]|\\.){1,400})/")
_KEYWORDS = "and or not if elsif unless while until for foreach when case return split grep map print"
_BEFORE_AN_OPERAND = frozenset(["", "\n", *"( [ { } , ; = ! ~ : ? && || =~ =>".split(), *_KEYWORDS.split()])
_SUBSCRIPT = re.compile(r"""(?<=[\w)])\[["'](\w++)["']\]""")
_AWK_FILES = {("print", ">"): "tee", ("print", ">>"): "tee -a", ("getline", "<"): "cat"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SEPARATORS = frozenset(["\n", *"; && || or and if unless do then else for foreach while".split()])
_NOISE = frozenset("const let var my our local new await async".split())
_ENDLESS_FORK = re.compile(r"^(?:fork while (?:fork|1|true)|(?:loop|while (?:1|true))(?: do)? fork(?: end)?)$")
_MAX_DEPTH = 24
"""Functions that lie deeper are read as plain tokens."""
_ARGUMENT = re.compile(r"\b(?:process|Bun)\.argv\[([0-9])\]")
_ESCAPED_PUNCTUATION = re.compile(r"\\([$@/`])")


@dataclass(slots=True)
class _Frame:
    """An open bracket, or a call without brackets."""

    closer: str
    function: str = ""
    owner: str = COMPUTED
    items: Value = COMPUTED
    """The list that a `forEach` or a `map` walks."""
    arguments: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    pieces: list[Value] = field(default_factory=list)
    """The operands of the expression so far. Whatever the operators, they are taken to be concatenated."""
    target: str = ""
    """The variable or key that the expression is for."""
    assigns: bool = False
    """The target is a variable."""


def scan(text: str, snippet: Snippet, language: Language) -> None:
    if language is JAVASCRIPT:
        text = _ARGUMENT.sub(r"$argv\1", _SUBSCRIPT.sub(r".\1", text))
    tokens = list(_tokens(text, language))
    given = enumerate(snippet.argv, start=int(snippet.argv[:1] != ("-",)))
    names: dict[str, Value] = {f"$argv{place}": word for place, word in given if is_known(word)}
    _Scanner(snippet, language, names).read(list(untyped(tokens)) if language is JAVASCRIPT else tokens)
    if _ENDLESS_FORK.search(" ".join(text for kind, text in tokens if kind == "name")):
        do.fork_without_end(snippet)
    if language is AWK:
        _awk_redirections(tokens, snippet)


def _tokens(text: str, language: Language) -> Iterator[Token]:
    at, previous = 0, ""
    while token := language.token.match(text, at):
        kind, at = token.lastgroup or "", token.end()
        if token[0] == "/" and previous in _BEFORE_AN_OPERAND and (pattern := _REGULAR_EXPRESSION.match(text, at - 1)):
            kind, at = "pattern", pattern.end()
        if kind != "skip":
            previous = text[token.start() : at]
            yield kind, previous


class _Scanner:
    def __init__(self, snippet: Snippet, language: Language, names: dict[str, Value]) -> None:
        self.snippet, self.language, self.names = snippet, language, names
        self.frames = [_Frame("")]
        self.download = COMPUTED
        self.renamed: dict[str, str] = {}
        self.tokens: list[Token] = []
        self.definitions: dict[int, Definition] = {}
        self.functions: dict[str, Definition] = {}
        self.uncalled: dict[Definition, None] = {}
        self.running: list[Definition] = []
        self.followed: set[object] = set()

    def read(self, tokens: list[Token]) -> Value:
        """Follow the tokens, and give the value of the last expression."""
        self.tokens = [*tokens, ("", "")]
        self.definitions = definitions(tokens) if self.language is JAVASCRIPT else {}
        value = self._read(range(len(tokens)))
        while self.uncalled:
            self._follow(next(reversed(self.uncalled)), ())
        return value

    def _read(self, span: range) -> Value:
        outer, self.frames = self.frames, [_Frame("")]
        at = span.start
        while at < span.stop:
            definition = self.definitions.get(at)
            if definition and len(self.running) < _MAX_DEPTH and definition.end <= span.stop:
                self._define(definition)
                at = definition.end
            else:
                at += 1 + self._token(*self.tokens[at], self.tokens[at + 1][1])
        while len(self.frames) > 1:
            self._close()
        self._finish()
        values, self.frames = self.frames[0].arguments, outer
        return values[-1] if values else COMPUTED

    def _token(self, kind: str, text: str, following: str) -> bool:
        """Says whether it used the token that follows."""
        if text in _SEPARATORS:
            if text != "\n" or self.frames[-1].closer in ("", "}", ";"):
                self._close_bare_calls()
                self._finish()
        elif text == "$" and following.startswith("`"):  # the shell of Bun, zx and execa
            self._finish()
            self.frames.append(_Frame(";", "exec"))
        elif kind == "mark":
            self._mark(text)
        elif kind == "string" and following == ":" and self.frames[-1].closer == "}":
            self.frames[-1].target, self.frames[-1].assigns = text[1:-1], False
        elif kind != "name":
            self.frames[-1].pieces.append(COMPUTED if kind == "pattern" else self._string(text))
        elif text not in _NOISE:
            return self._name(text, following)
        return False

    def _define(self, definition: Definition) -> None:
        """A function with a name is followed where it is called, or else at the end."""
        if definition.name:
            self.functions[definition.name], self.uncalled[definition] = definition, None
        else:
            self._walk(definition, self.frames[-1].items if definition.over is None else self._read(definition.over))
        self.frames[-1].pieces.append(COMPUTED)

    def _walk(self, definition: Definition, items: Value) -> None:
        """A body that does nothing with one literal would do nothing with the others."""
        for item in dict.fromkeys(items if items and isinstance(items, tuple) else (COMPUTED,)):
            steps = len(self.snippet.steps)
            self._follow(definition, (item,))
            idle = item != COMPUTED and len(self.snippet.steps) == steps
            if idle or isinstance(items, str) or not self.snippet.context.afford(1 + len(definition.body) // 8):
                return

    def _follow(self, definition: Definition, arguments: Sequence[Value]) -> None:
        self.uncalled.pop(definition, None)
        hidden = {name: self.names.get(name, COMPUTED) for name in definition.parameters}
        self.names |= dict.fromkeys(hidden, COMPUTED) | dict(zip(definition.parameters, arguments, strict=False))
        self.running.append(definition)
        self._read(definition.body)
        self.running.pop()
        self.names |= hidden

    def _call_own(self, name: str, arguments: Sequence[Value]) -> None:
        definition, given = self.functions[name], (name, *arguments)
        if definition in self.running or given in self.followed or len(self.running) > _MAX_DEPTH:
            return
        if definition in self.uncalled or self.snippet.context.afford(len(definition.body) // 8):
            self.followed.add(given)
            self._follow(definition, arguments)

    def _name(self, text: str, following: str) -> bool:
        """Says whether it used the token that follows."""
        frame, owner, javascript = self.frames[-1], COMPUTED, self.language is JAVASCRIPT
        name = text.replace("::", ".").replace("->", ".")
        head, dot, rest = name.partition(".")
        items: Value = COMPUTED
        if dot:
            known = self.names.get(head, head) if head else frame.pieces.pop() if frame.pieces else COMPUTED
            owner = known if isinstance(known, str) else COMPUTED
            if rest in ("forEach", "map") and (head or not frame.pieces):  # or else it is a subscript
                items = known
            name = f"{owner if owner.replace('.', '').isidentifier() else head or COMPUTED}.{rest}"
        if frame.closer == "}" and following in (",", "}") and self._meaning(frame.target):
            self.renamed[name] = frame.target  # `const {execSync: run} = …`
        name = self.renamed.get(name, name)
        meaning = self._meaning(name)
        if following == "(" or (following in ("[", "{") and meaning is do.environment):
            self.frames.append(_Frame(_CLOSERS[following], name, owner, items))
        elif following in ("=", ":") or (following == "as" and meaning) or (following == "=>" and not javascript):
            self._finish()
            frame.target, frame.assigns = name, following == "="
        elif following in ("of", "in") and javascript:
            self.names[name] = COMPUTED
        elif meaning and self.language.bare_calls:
            self.frames.append(_Frame(";", name, owner))
            return False
        else:
            frame.pieces.append(self._variable(name, owner))
            return False
        return True

    def _variable(self, name: str, owner: str) -> Value:
        if name == "eval" and self.download != COMPUTED:  # `.then(eval)`
            self.snippet.code = self.download
        if constant := self.language.constants.get(name):
            return constant(self.snippet, Invocation(())) or COMPUTED
        if name[0].isdecimal() or name == "fs.promises" or self._meaning(self.frames[-1].function) is do.environment:
            return name
        return self.names.get(name) or self.snippet.derived([owner])

    def _meaning(self, name: str) -> Meaning | None:
        functions = self.language.functions
        return functions.get(name) or functions.get("." + name.rpartition(".")[2])

    def _mark(self, mark: str) -> None:
        if mark in _CLOSERS:
            self.frames.append(_Frame(_CLOSERS[mark]))
        elif mark == ",":
            self._finish()
        elif mark in ")]}":
            self._close_bare_calls()
            if len(self.frames) > 1:
                self._close()

    def _close_bare_calls(self) -> None:
        while self.frames[-1].closer == ";":
            self._close()

    def _finish(self) -> None:
        frame = self.frames[-1]
        if frame.pieces:
            texts = [piece if isinstance(piece, str) else COMPUTED for piece in frame.pieces]
            value = frame.pieces[0] if len(texts) == 1 else self.snippet.bounded("".join(texts))
            if frame.target:
                frame.keywords[frame.target] = value
                if frame.assigns:
                    self.names[frame.target] = value
            else:
                frame.arguments.append(value)
        frame.pieces, frame.target = [], ""

    def _close(self) -> None:
        self._finish()
        frame = self.frames.pop()
        outer = self.frames[-1]
        invocation = Invocation(frame.arguments, frame.keywords)
        if frame.function:
            outer.pieces.append(self._call(frame, invocation))
        elif frame.closer == "}":
            if outer.function:  # the options of a call
                outer.keywords |= frame.keywords
            outer.target = ""
        elif frame.closer == ")" and len(frame.arguments) == 1:
            outer.pieces.append(frame.arguments[0])
        else:
            flat = invocation.flat
            outer.pieces.append(tuple(flat) if self.snippet.context.afford(len(flat) // 16) else COMPUTED)

    def _call(self, frame: _Frame, invocation: Invocation) -> Value:
        head, _, method = frame.function.partition(".")
        if method in ("push", "unshift"):
            self.snippet.extend(self.names, head, invocation)
        if frame.function in self.functions:
            self._call_own(frame.function, frame.arguments)
        meaning = self._meaning(frame.function) or do.requesting(frame.function, invocation)
        if meaning is do.evaluate and not invocation.text(0).strip(COMPUTED):
            invocation = Invocation([self.download])  # a callback hides how the download gets here
        if meaning is None and frame.function.endswith((".toString", ".trim")) and self.snippet.holding([frame.owner]):
            return frame.owner
        if meaning is None:
            return self.snippet.derived([frame.owner, *frame.arguments])
        result = meaning(self.snippet, invocation)
        if isinstance(result, str) and any(
            source.name == "curl" for source in self.snippet.context.holes.sources(result)
        ):
            self.download = result
        return COMPUTED if result is None else result

    def _string(self, written: str) -> Value:
        """Its style is its quote, or the letter in Perl's `qx(…)` or Ruby's `%x(…)`."""
        delimited = written.lstrip("%qQwxmr")
        prefix, body = written.removesuffix(delimited), delimited[1:-1]
        style = prefix.removeprefix("%").removeprefix("q") if prefix else delimited[0]
        if style == "w":
            return tuple(body.split())
        if style in ("m", "r"):
            return COMPUTED
        if style == "`" if self.language is JAVASCRIPT else style not in ("'", ""):
            body = self.language.embedded.sub(self._interpolate, body)
        body = self.snippet.bounded(unescape(_ESCAPED_PUNCTUATION.sub(r"\1", body)))
        if style in ("`", "x") and self.language.backquotes_run:
            do.run(self.snippet, Invocation([body]))
            fetches = body.split()[:1] in (["curl"], ["wget"])
            return self.snippet.made_by("curl", body) if fetches else COMPUTED
        return body

    def _interpolate(self, code: re.Match[str]) -> str:
        value = _Scanner(self.snippet, self.language, self.names).read(list(_tokens(code[1], self.language)))
        return self.snippet.bounded(value) if isinstance(value, str) else COMPUTED


def _awk_redirections(tokens: list[Token], snippet: Snippet) -> None:
    """`print | "command"`, `"command" | getline`, `print > "file"` and `getline < "file"`."""
    verb = last_string = ""
    for (_, before), (kind, text), (_, after) in zip(
        [("", ""), *tokens], tokens, [*tokens[1:], ("", "")], strict=False
    ):
        if text in ("print", "printf", "getline", ";", "\n", "{", "}"):
            verb = text
        elif kind == "string" and (before == "|" or (after == "|" and before in _BEFORE_AN_OPERAND)):
            printed = Stream(unescape(last_string[1:-1]) + "\n") if before == "|" and last_string else NOTHING
            snippet.steps.append(replace(snippet.call, stdin=printed).script(unescape(text[1:-1])))
        elif kind == "string" and (command := _AWK_FILES.get((verb.removesuffix("f"), before))):
            snippet.on_paths(command, [text[1:-1]])
        if text != "|":
            last_string = text if kind == "string" and before == "print" else ""
