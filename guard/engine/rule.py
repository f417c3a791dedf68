"""What an entry of `rules/rules.toml` says, and what its checks are given."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from guard.engine.access import Target
from guard.engine.places import Places
from guard.frozen import frozen
from guard.model import Caller, RuleId, Verdict, VerdictName
from guard.programs.access import Op
from guard.programs.deeds import Deeds
from guard.shell.command import Analysis, Command


@frozen()
class ShellText:
    """One text's commands, with what each does and who asks."""

    analysis: Analysis
    deeds: Mapping[Command, Deeds]
    """In order of execution."""
    caller: Caller
    places: Places
    uncertain: Sequence[Command]
    """Those that run code, a script, or a program which its name alone does not tell."""


PathCheck = Callable[[Target, Places], str | None]
"""Says what a path is, as a phrase that follows it: "a shell start-up file"."""

TextCheck = Callable[[ShellText], Iterable[tuple[Command | None, str]]]
"""Says what a command would do, as a phrase that follows it. None stands for the text as a whole."""


@dataclass(frozen=True)
class Rule:
    id: RuleId
    default: Verdict
    stops: str
    """One sentence for `guard rules` and the docs."""
    remedy: str
    """What the agent should do instead. Any command that it names must itself pass."""
    matches: Sequence[str]
    """Examples that the tests run and the docs show."""
    passes: Sequence[str]
    paths: Mapping[Op, PathCheck] = field(default_factory=dict)
    """Checks by what is done to a path, through whichever door. An entry names each `Op`, or a set of them."""
    text: TextCheck | None = None
    """For what only shows in several commands together."""
    excuses: Callable[[ShellText], Container[Command]] | None = None
    """The commands that pass after all, because of the rest of the text."""


@dataclass(frozen=True)
class Cause:
    """An id in refusals that is no rule."""

    id: str
    default: VerdictName
    stops: str
    remedy: str
