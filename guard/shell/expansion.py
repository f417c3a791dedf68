"""Word expansion: braces, tilde, parameters, substitutions, field splitting and quote removal."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from guard.shell import zsh
from guard.shell.braces import expand_braces
from guard.shell.call import Context
from guard.shell.globs import spread, spreads, without_exceptions
from guard.shell.grammar.tree import Arithmetic, Parameter, PatternGroup, Quoted, Substitution, Token
from guard.shell.grammar.words import MODIFIERS
from guard.shell.marks import STAR, Hole, inert, is_known, is_literal, live
from guard.shell.operators import edit, window
from guard.shell.scope import ARGUMENTS, CWD, Scope, Value

_BLANKS = " \t\n"
_INTEGER = re.compile(r"-?[0-9]{1,9}")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+")
_CHANGES_A_VARIABLE = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)")
_ALTERNATIVES = frozenset("- :- = := + :+ ? :?".split())


class Defaults(IntEnum):
    """`${NAME:-default}` has two outcomes if the environment decides, so its command is followed twice."""

    IGNORED = 0
    UNTRIED = 1
    WANTED = 2
    """The first pass met such a parameter."""
    TAKEN = 3


class _Fields:
    """The words that one token turns into."""

    def __init__(self, separators: str | None) -> None:
        self.separators = separators
        """None where the shell neither splits nor globs."""
        self.done: list[str] = []
        self.open: list[str] = []

    def end(self) -> None:
        if self.open:
            self.done.append("".join(self.open))
            self.open = []

    def add(self, elements: Iterable[str], *, quoted: bool) -> None:
        for position, text in enumerate(elements):
            if position and self.separators is None:
                self.open.append(" ")
            elif position:
                self.end()
            if quoted or self.separators is None:
                self.open.append(text)
                continue
            for count, piece in enumerate(split_at(text, self.separators)):
                if count:
                    self.end()
                if piece:
                    self.open.append(live(piece))


def split_at(text: str, separators: str) -> list[str]:
    if not separators:
        return [text]
    return text.translate(dict.fromkeys(map(ord, separators), separators[0])).split(separators[0])


@dataclass(slots=True)
class Expander:
    context: Context
    scope: Callable[[], Scope]
    substitute: Callable[[Substitution], str]
    reread: Callable[[str], str]
    """Expands text as the body of a here-document."""
    defaults: Defaults = Defaults.IGNORED

    def words(self, token: Token) -> list[str]:
        if self.context.extended_globs:
            token = without_exceptions(token)
        first = token[0]
        if len(token) == 1 and isinstance(first, str) and "{" not in first and "~" not in first:
            return [live(first)]
        if len(token) == 1 and isinstance(first, Quoted) and len(first.parts) == 1 and isinstance(first.parts[0], str):
            return [first.parts[0]]
        tokens: Sequence[Token] = (token,)
        if any(isinstance(part, str) and "{" in part for part in token):
            tokens = expand_braces(token, self.context)
        if any(map(spreads, token)):
            tokens = [word for each in tokens for word in spread(each, self.context, self._elements)]
        fields = _Fields(self.separators())
        for alternative in tokens:
            self._parts(self._tilde(alternative), fields, quoted=False)
            fields.end()
        return fields.done

    def text(self, token: Token, *, quoted: bool = False) -> str:
        """As the value of an assignment: one string, with no splitting and no globs."""
        fields = _Fields(None)
        self._parts(token if quoted else self._tilde(token), fields, quoted=True)
        return "".join(fields.open)

    def as_zsh(self) -> bool:
        return self.context.as_zsh(self.scope().dialect)

    def separators(self) -> str:
        value = self.scope().text("IFS")
        return value if value is not None and is_known(value) else _BLANKS

    def lookup(self, name: str) -> Value | None:
        scope = self.scope()
        if name == "BASH_SOURCE" and name not in scope.variables:
            name = "0"
        elif name == "argv" and name not in scope.variables and self.as_zsh():
            name = "@"
        if name in ("@", "*") or name.isdecimal():
            if (arguments := scope.get(ARGUMENTS)) is None or len(name) > 9:
                return None
            value: Value | None = arguments[int(name) : int(name) + 1] if name.isdecimal() else arguments[1:]
        else:
            value = scope.get(CWD if name == "PWD" and name not in scope.variables else name)
        if value and not (self.context.afford(len(value)) and self.context.afford(sum(map(len, value)) // 16)):
            return None
        return value

    def _tilde(self, token: Token) -> Token:
        first = token[0] if token else None
        if not isinstance(first, str) or "~" not in first:
            return token
        name, equals, value = first.partition("=")
        before, path = (name + equals, value) if equals and name.isidentifier() else ("", first)
        prefix, slash, rest = path.partition("/")
        if not prefix.startswith("~") or (not slash and len(token) > 1):
            return token
        return (before, Quoted((self._folder(prefix),)), slash + rest, *token[1:])

    def _folder(self, prefix: str) -> str:
        user, home = prefix[1:], self.context.home
        if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user):
            value = self.lookup(variable)
            return value[0] if value else home if value == () else self.context.holes.unknown(prefix)
        if not _NAME.match(user):
            return self.context.holes.unknown(prefix) if user.lstrip("+-").isdecimal() else prefix
        if user == posixpath.basename(home):
            return home
        return "/root" if user == "root" else f"/Users/{user}" if home.startswith("/Users/") else f"/home/{user}"

    def _parts(self, token: Token, fields: _Fields, *, quoted: bool) -> None:
        self.context.spend(len(token) // 2)
        for part in token:
            if isinstance(part, str):
                if part or quoted:
                    fields.open.append(part if quoted else live(part))
            elif isinstance(part, Quoted):
                self._parts(part.parts or ("",), fields, quoted=True)
            elif isinstance(part, Parameter):
                self._parameter(part, fields, quoted=quoted)
            elif isinstance(part, Substitution):
                fields.add((self.substitute(part),), quoted=quoted)
            elif isinstance(part, Arithmetic):
                fields.open.append(self._arithmetic(part))
            else:
                fields.open.append(self._pattern_group(part))

    def _pattern_group(self, group: PatternGroup) -> str:
        inner = self.text(group.parts, quoted=True)
        if not group.operator:
            if zsh.runs_code(inner):
                self.context.doubt("one of zsh's glob qualifiers runs code or rewrites what the glob finds")
            return ""
        return live(inner) if group.operator in "@+?" and "|" not in inner else STAR

    def _arithmetic(self, part: Arithmetic) -> str:
        expression = self.text(part.parts, quoted=True)
        changes = _CHANGES_A_VARIABLE.search(expression)
        for name in dict.fromkeys(_NAME.findall(expression)):
            value = self.scope().text(name) or ""
            if "[" in value:  # bash expands a subscript that it finds in a variable
                self.reread(value)
            if changes and _INTEGER.fullmatch(value):
                self.scope().forget(name)
        return self.context.holes.unknown(part.written)

    def _parameter(self, part: Parameter, fields: _Fields, *, quoted: bool) -> None:
        value = self._value(part)
        kind = part.operator[-1] if part.operator in _ALTERNATIVES else ""
        if value is None and kind in ("-", "=", "+") and self.defaults is not Defaults.IGNORED:
            self.defaults = max(self.defaults, Defaults.WANTED)
            value = () if self.defaults is Defaults.TAKEN else None
        missing = value is not None and (not value or (part.operator[:1] == ":" and not any(value)))
        if kind == ("-" if missing else "+"):
            self._operand(part.operand, fields, quoted=quoted)
            return
        if kind == "=" and missing:
            value = (self.text(part.operand),)
            self.scope().set(part.name, *value)
        elif kind == "?" and missing:
            value = self._unknown(part, self.text(part.operand))
        elif kind and value is not None and all(map(is_known, value)):
            self.text(part.operand)  # its commands would run if the environment were not as assumed
        elif part.operator or part.operand:
            value = self._edited(part, value)
        if value is None or (not value and self.context.within and part.name.isdecimal()):
            value = self._unknown(part, "")  # a script that lacks an argument most often stops before it gets here
        listed = part.name == "@" or part.index == ("@",) or (part.prefix[:1] == "(" and "@" in part.prefix)
        if not listed and (quoted or not value):
            joiner = " " if self.scope().dialect in ("fish", "powershell") else self.separators()[:1]
            value = (joiner.join(value),)
        if not quoted and part.prefix != "=" and self._stays_whole(value, fields):
            fields.add(filter(None, value), quoted=True)
        else:
            fields.add(value, quoted=quoted)

    def _stays_whole(self, value: Value, fields: _Fields) -> bool:
        """zsh does not split a variable. Options that are run together would only be refused, so they do not count."""
        if not any(separator in text for separator in fields.separators or "" for text in value):
            return False
        return not (value[0].startswith("-") and self.scope().dialect == "posix") and self.as_zsh()

    def _elements(self, part: Parameter) -> Value:
        value = self._value(part)
        value = self._edited(part, value) if part.operator or part.operand else value
        return self._unknown(part, "") if value is None else value

    def _operand(self, operand: Token, fields: _Fields, *, quoted: bool) -> None:
        for piece in (operand or ("",)) if quoted else self._tilde(operand):
            if isinstance(piece, str):
                fields.add((piece,), quoted=quoted)
            else:
                self._parts((piece,), fields, quoted=quoted)

    def _value(self, part: Parameter) -> Value | None:
        value = self.lookup(part.name)
        if part.name == "#" and (arguments := self.lookup("@")) is not None:
            return (str(len(arguments)),)
        if part.index is not None:
            value = self._element(value, self.text(part.index, quoted=True), part.name)
        elif value and len(value) > 1 and part.name not in ("@", "*") and (part.prefix == "#" or not self.as_zsh()):
            value = value[:1]
        if part.prefix in ("!", "(P)"):
            return self.lookup(value[0]) if value and part.index is None and _NAME.fullmatch(value[0]) else None
        if part.prefix.startswith("("):
            if "e" in part.prefix:
                self.context.doubt("zsh's `(e)` flag runs a variable as code")
            return value and zsh.flagged(value, part.prefix[1:-1])
        return value if part.prefix in ("", "=", "~", "^") else None

    def _element(self, value: Value | None, index: str, name: str) -> Value | None:
        if value is None or index in ("@", "*"):
            return value
        if not all(map(is_literal, value)):
            return value if len(value) == 1 else None
        index = inert(index)
        if name != "BASH_SOURCE" and (chosen := zsh.subscripted(value, index)) is not None and self.as_zsh():
            return chosen
        return value[int(index) :][:1] if _INTEGER.fullmatch(index) else None

    def _edited(self, part: Parameter, value: Value | None) -> Value | None:
        pattern, replacement = _halves(part.operand) if part.operator.startswith("/") else (part.operand, ())
        fields = _Fields("")
        self._parts(pattern, fields, quoted=False)
        operand, new = "".join(fields.done + fields.open), self.text(replacement)
        if part.operator in _ALTERNATIVES:
            return value or self._undefaulted(part, operand)
        if value is None or not is_known(operand):
            return self._unknown(part, operand + new)
        if part.operator == "@" and operand == "P":
            return tuple(self.reread(text) for text in value)
        if part.operator == ":" and MODIFIERS.fullmatch(":" + operand) and (":" in operand or self.as_zsh()):
            paths = [zsh.modified(text, operand, self.scope().text(CWD)) for text in value]
            return tuple(self._unknown(part, "".join(value))[0] if path is None else path for path in paths)
        if part.operator == ":" and (part.name in ("@", "*") or part.index in (("@",), ("*",))):
            chosen = window(value if part.index else ("", *value), operand)
            return None if chosen is None else tuple(chosen)
        if not self.context.afford(sum(map(len, value)) // 2):
            return None
        return tuple(self._edit(text, part, operand, new) for text in value)

    def _undefaulted(self, part: Parameter, operand: str) -> Value:
        holes = self.context.holes
        has_default = self.defaults is Defaults.WANTED and part.operator[-1] != "?"
        return (holes.mark(Hole(holes.spelled(part.written), holes.sources(operand), has_default=has_default)),)

    def _edit(self, text: str, part: Parameter, operand: str, new: str) -> str:
        edited = edit(text, part.operator, operand, new)
        return self._unknown(part, text)[0] if edited is None else edited

    def _unknown(self, part: Parameter, ingredients: str) -> Value:
        holes = self.context.holes
        return (holes.unknown(part.written, holes.sources(ingredients)),)


def _halves(operand: Token) -> tuple[Token, Token]:
    """The pattern and the replacement in `${x/pattern/replacement}`."""
    for position, part in enumerate(operand):
        if isinstance(part, str) and "/" in part:
            before, _, after = part.partition("/")
            return (*operand[:position], before), (after, *operand[position + 1 :])
    return operand, ()
