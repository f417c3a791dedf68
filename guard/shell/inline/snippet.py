"""One piece of inline code or one script file, while it is being read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from guard.secrets import names_a_credential
from guard.shell.call import NOTHING, Context, Plan, Script, ShellCall, Step
from guard.shell.command import Command, Word
from guard.shell.marks import Hole

COMPUTED = "…"
"""Stands for a value that the code works out. It reads as an ordinary name, so only the text around it counts."""

Value = str | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Invocation:
    arguments: Sequence[Value]
    keywords: Mapping[str, Value] = field(default_factory=dict)

    def text(self, position: int, *keywords: str) -> str:
        given = [*self.arguments[position : position + 1], *(self.keywords[k] for k in keywords if k in self.keywords)]
        return given[0] if given and isinstance(given[0], str) else COMPUTED

    @property
    def flat(self) -> list[str]:
        return [text for value in self.arguments for text in ((value,) if isinstance(value, str) else value)]


class Snippet:
    """Collects what one piece of code does."""

    def __init__(self, call: ShellCall, context: Context, follow: Callable[[str, "Snippet"], None]) -> None:
        self.context = context
        self.argv, self.stdin = call.argv, call.stdin
        self.call = replace(call, stdin=NOTHING)
        self.follow = follow
        """Reads more code in the same language."""
        self.steps: list[Step] = []
        self.code: str | None = None
        self.file = context.within
        self.loaded: dict[str, Step] = {}
        """In a script file: by the mark for its output, each command whose output the code holds."""

    def plan(self) -> Plan:
        return Plan(self.steps, code=self.code)

    def variable(self, name: str) -> str:
        known = {"HOME": self.context.home, "TMPDIR": "/tmp/", "PWD": self.call.cwd or COMPUTED}
        return self.call.env.get(name) or known.get(name, COMPUTED)

    def setting(self, name: str) -> str:
        """As `variable`. In a script file, printing a secret one is told as `printenv`."""
        if (value := self.variable(name)) != COMPUTED or not self.file or not names_a_credential(name):
            return value
        return self._load(self.call.acting_as("printenv", name))

    def unknown(self, text: str) -> str:
        """For where a computed value decides, and must not pass for an ordinary name."""
        return text.replace(COMPUTED, self.context.holes.unknown(COMPUTED))

    def place(self, text: str) -> str:
        """In a script file, a computed value must not be taken for a name in the project."""
        return self.unknown(text) if self.file else text

    def on_paths(self, command: str, paths: Sequence[str]) -> None:
        if self.file:
            paths = [self.unknown(path) for path in paths if path != COMPUTED]
        elif command == "rm -r":
            paths = list(map(self.unknown, paths))
        if literal := [path for path in paths if path and set(path) - {"/"} != {COMPUTED}]:
            self.steps.append(self.call.acting_as(*command.split(), "--", *literal))

    def hold(self, count: int) -> str | None:
        """In a script file, what the steps from `count` on print is only loaded, until the code shows it."""
        if not self.file or len(self.steps) == count:
            return None
        step = self.steps[-1]
        held = replace(step.call if isinstance(step, Script) else step, captured=True)
        self.steps[-1] = replace(step, call=held) if isinstance(step, Script) else held
        return self._load(step)

    def _load(self, step: Step) -> str:
        mark = self.context.holes.mark(Hole(COMPUTED, serial=len(self.loaded) + 1))
        self.loaded[mark] = step
        return mark

    def holding(self, values: Iterable[Value]) -> str:
        """The marks of what is loaded among the values."""
        return "".join(c for value in values for text in value for c in text if c in self.loaded) if self.loaded else ""

    def show(self, values: Iterable[Value], *, sent: bool = False) -> None:
        """A key from the environment is there to be sent."""
        steps = (self.loaded[mark] for mark in dict.fromkeys(self.holding(values)))
        self.steps += (step for step in steps if not (sent and isinstance(step, ShellCall) and step.name == "printenv"))

    def made_by(self, program: str, argument: str) -> str:
        """A value that is what `program` would print."""
        source = Command((Word(program), self.context.holes.word(argument)), program, None)
        return self.context.holes.unknown(f"$({program} …)", (source,))

    def derived(self, values: Sequence[Value]) -> str:
        """The result of an unknown operation. It still comes from a download if an ingredient does."""
        holes = self.context.holes
        return next(
            (text for text in values if isinstance(text, str) and holes.get(text) and holes.sources(text)), COMPUTED
        )

    def extend(self, names: dict[str, Value], name: str, added: Invocation) -> None:
        """If the name is that of a list. One that starts empty is filled by a loop, and stays unknown."""
        if (items := names.get(name)) and isinstance(items, tuple) and self.context.afford(len(items) // 16):
            names[name] = (*items, *added.flat)

    def bounded(self, text: str) -> str:
        return text if len(text) < 256 or self.context.afford(len(text) // 256) else COMPUTED
