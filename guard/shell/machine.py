"""The state of one walk over a script, and the steps that both compound and simple commands take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

from guard.model import MAX_NESTING
from guard.shell.call import NOTHING, RUNS_NOTHING, Context, Dialect, Plan, ShellCall, Stream, as_words
from guard.shell.command import Command, Input, Redirect, ScriptFile, Word
from guard.shell.expansion import Defaults, Expander
from guard.shell.grammar.cursor import too_deep
from guard.shell.grammar.parser import parse, parse_document, parse_either
from guard.shell.grammar.tree import Block, Function, Node, Substitution
from guard.shell.marks import Hole, inert, is_literal, literal_start
from guard.shell.mixes import mixes, thinned
from guard.shell.scope import CWD, Scope, Value, merge
from guard.shell.streams import joined

_DEFAULTED = re.compile(r"\$\{[\w@*]++:?[-=+]")
_NO_INPUT = Input()


def new_scope(context: Context, cwd: str | None, dialect: Dialect = "posix", *, remote: bool = False) -> Scope:
    scope = Scope(_first_variables(context.home, dialect, remote).copy(), remote=remote, dialect=dialect)
    scope.variables[CWD] = (None if cwd is None else (cwd,),)
    return scope


@lru_cache(maxsize=8)
def _first_variables(home: str, dialect: Dialect, remote: bool) -> dict[str, tuple[Value | None, ...]]:
    known = {"HOME": home, "TMPDIR": "/tmp/", "SHELL": "/bin/sh"}
    if dialect in ("fish", "powershell"):
        known["IFS"] = "\n"
    if not remote:
        known["USER"] = home.rpartition("/")[2]
    return {name: ((text,),) for name, text in known.items()}


class Machine:
    def __init__(
        self, context: Context, cwd: str | None, dialect: Dialect, run: Callable[[Machine, Node], None]
    ) -> None:
        self.context = context
        self.scope = new_scope(context, cwd, dialect)
        self.run = run
        """Simple commands hold scripts and scripts hold simple commands: this is the way back up."""
        self.expander = Expander(context, lambda: self.scope, self._substitute, self._reread)
        self.written = ""
        """The simple command that is being followed."""
        self.typed = ""
        """What is written where the commands that are being followed only stand in."""
        self.assembled = False
        """The program that was written has put the words of the command that is being followed together."""
        self.stdin = NOTHING
        self.stdout: list[Stream] | None = None
        """Collects what is printed, while something is there to read it."""
        self.script_stdout: list[Stream] | None = None
        """What `stdout` was when the script file started."""
        self.depth = 0
        self.loops = 0
        """How many `while` loops are open."""
        self.stages = 0
        """How many pipelines and background jobs are open."""
        self.fork_bomb = False
        self.aliases: dict[str, str] = {}
        self.traps: list[str] = []
        self.uncalled: dict[Function, None] = {}
        self.homes: dict[Function, ScriptFile | None] = {}
        """The file that defines each function."""
        self.calling: list[tuple[Function, tuple[str, ...], int]] = []
        """The functions that are running, each with its arguments and with `stages` at its start."""
        self.locals: list[dict[str, tuple[Value | None, ...]]] = []
        """For each running function, what its local variables hide."""
        self.readers: dict[str, Node] = {}
        """The commands behind each `>(…)`, by its mark."""
        self.jumps: list[Scope] = []
        """The states in which `break`, `continue` or `return` ran."""

    def here(self, argv: tuple[str, ...] = ()) -> ShellCall:
        scope = self.scope
        return ShellCall(argv, scope.text(CWD), scope.environment() if scope.exported else {}, self.stdin, scope.remote)

    def list_command(
        self, call: ShellCall, redirects: tuple[Redirect, ...] = (), plan: Plan = RUNS_NOTHING, name: str = ""
    ) -> Command:
        """`name` is the call's, if that is at hand."""
        context, argv, cwd, stdin = self.context, call.argv, call.cwd, call.stdin
        word, line = context.holes.word, "".join(argv)
        context.spend(len(argv) + (len(line) + len(cwd or "") + len(stdin.text or "")) // 64)
        typed = self.typed or (call.implied and self.written)
        command = Command(
            as_words(argv) if line.isascii() else tuple(map(word, argv)),
            name or call.name,
            cwd if cwd is None or cwd.isascii() else self._folder(cwd),
            self._environment(call.env) if call.env else {},
            redirects,
            _NO_INPUT if stdin is NOTHING else self._input(stdin),
            call.remote,
            None if plan.code is None else word(plan.code),
            None if plan.script is None else word(plan.script),
            plan.wraps,
            context.holes.spelled(typed).strip() if typed else "",
            self._folder(context.strays[cwd]) if cwd in context.strays else None,
            context.within,
            self.stdout is not self.script_stdout,
            context.holes.spelled(self.written).strip() if self.assembled or call.remote else "",
        )
        context.commands.append(command)
        return command

    def folders(self) -> tuple[str | None, ...]:
        """Where the shell may be now."""
        paths = [value[0] if value else "" for value in self.scope.variables[CWD]]
        return tuple({inert(path) if path and is_literal(path) else None: None for path in paths})

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep()

    def make_local(self, name: str) -> None:
        if self.locals and name not in self.locals[-1]:
            self.locals[-1][name] = self.scope.variables.get(name, (None,))

    def fork(self) -> Scope:
        self.context.spend(self.scope.size // 16)
        return self.scope.copy()

    def join(self, scopes: list[Scope]) -> None:
        self.context.spend(sum(scope.weight for scope in scopes) // 32)
        self.scope, differing = merge(scopes)
        for name in differing if self.context.within else ():
            self.scope.variables[name] = thinned(name, self.scope.variables[name], self.context)

    def parse(self, text: str, subject: str) -> Block:
        block, error = self._parse(text)
        if error:
            fault = "is not plain PowerShell" if self.scope.dialect == "powershell" else "has a syntax error"
            self.context.doubt(f"{subject} {fault}: {error}")
        return block

    def _parse(self, text: str) -> tuple[Block, str | None]:
        match self.scope.dialect:
            case "posix":
                return parse_either(text, self.depth, self.expander.as_zsh)
            case "bash":
                return parse(text, self.depth)
            case "fish":
                from guard.shell.fish import parser as fish  # these two are seldom needed, and would slow the start

                return fish.parse(text, self.depth)
            case "powershell":
                from guard.shell.powershell import parser as powershell

                return powershell.parse(text, self.depth)

    def run_text(self, text: str) -> None:
        if not self.context.afford(4 + len(text) // 8):
            return
        self.descend()
        self.run(self, self.parse(text, "a script inside it"))
        self.depth -= 1

    def run_traps(self) -> None:
        traps, self.traps = self.traps, []
        for text in traps:
            with self.subshell():
                self.run_text(text)

    def feed(self, path: str, stream: Stream) -> None:
        """If `path` is a `>(…)`, follow its commands again now that their input is known."""
        if (reader := self.readers.pop(path, None)) and self.context.afford(8):
            with self.subshell(stdin=stream):
                self.run(self, reader)

    @contextmanager
    def subshell(self, scope: Scope | None = None, stdin: Stream | None = None) -> Iterator[None]:
        saved = self.scope, self.stdin, self.traps, self.jumps
        self.scope, self.stdin, self.traps, self.jumps = scope or self.fork(), stdin or self.stdin, [], []
        yield
        if self.traps:
            self.run_traps()
        self.scope, self.stdin, self.traps, self.jumps = saved

    def variants(self, written: str) -> Iterator[None]:
        """Yield once for each mix of values that the variables in `written` may have, then merge the outcomes."""
        scope, expander = self.scope, self.expander
        choices = mixes(written, scope, self.context) if scope.branched else [{}]
        if len(choices) == 1 and not _DEFAULTED.search(written):
            yield
            return
        outcomes: list[Scope] = []
        outer = expander.defaults
        for choice in choices:
            if outcomes and not self.context.afford(len(choice) + len(written) // 8):
                break
            for defaults in (Defaults.UNTRIED, Defaults.TAKEN):
                self.scope, expander.defaults = scope, defaults
                self.scope = self.fork()
                self.scope.variables |= {name: (value,) for name, value in choice.items()}
                yield
                outcomes.append(self.scope)
                if expander.defaults is not Defaults.WANTED or not self.context.afford(len(written) // 8):
                    break
        expander.defaults = outer
        self.join(outcomes)

    def _substitute(self, part: Substitution) -> str:
        """What the substitution puts in the word."""
        holes = self.context.holes
        outer, self.stdout = self.stdout, []
        printed = self.stdout
        with self.subshell():
            if isinstance(part.body, str):
                self.run_text(part.body)
            else:
                self.descend()
                self.run(self, part.body)
                self.depth -= 1
        self.stdout = outer
        stream = joined(printed, self.context)
        known = stream.text is not None or stream.paths is not None
        content = self.context.read(stream) if known else holes.unknown(part.written, stream.sources)
        if part.opener == "$(":
            self.context.captured.update(stream.sources)
            return content.rstrip("\n").replace("\0", "")
        mark = holes.mark(Hole("/dev/fd/63", stream.sources, content=content))
        if part.opener == ">(" and not isinstance(part.body, str):
            self.readers[mark] = part.body
        return mark

    def _reread(self, text: str) -> str:
        if not ("$" in text or "`" in text or "\\" in text) or not self.context.afford(len(text) // 16):
            return text
        self.descend()
        token, error = parse_document(text, self.depth, self.expander.as_zsh)
        if error:
            self.context.doubt(f"a here-document has a syntax error: {error}")
        expanded = self.expander.text(token, quoted=True)
        self.depth -= 1
        return expanded

    def _environment(self, env: Mapping[str, str]) -> dict[str, Word]:
        self.context.spend(len(env) + len("".join(env.values())) // 64)
        return {name: self.context.holes.word(text) for name, text in env.items()}

    def _input(self, stream: Stream) -> Input:
        word = self.context.holes.word
        text = None if stream.text is None else word(stream.text)
        return Input(text, None if stream.file is None else word(stream.file), stream.sources)

    def _folder(self, cwd: str) -> str | None:
        """`/tmp/build-$$` or `packages/*` is not known by name, but where it lies is, and that is what counts."""
        if is_literal(cwd):
            return inert(cwd)
        word, root = self.context.holes.word(cwd), self.context.root
        start = literal_start(cwd)
        if word.known and start == f"{root}/":  # a leading `*` matches no hidden folder
            return word.text
        may_be_special = f"{root}/.git".startswith(start) or self.context.home.startswith(start)
        return None if may_be_special or start.rpartition("/")[2].startswith(".") or word.found else word.text
