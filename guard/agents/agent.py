"""The description that each agent's file fills in. The daemon, `init` and `doctor` know no more of an agent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from guard.agents.client import Client, UserFiles
from guard.agents.event import Event, Fields, Origin, Reply
from guard.agents.hookfile import Flaw, HookFile, HookFormat
from guard.jsonc import Json
from guard.model import Verdict


class Scope(Enum):
    PROJECT = auto()
    LOCAL = auto()
    USER = auto()


class Folders(Protocol):
    """What a `Project` knows of where an agent was started."""

    @property
    def home(self) -> str: ...
    @property
    def directory(self) -> str: ...
    @property
    def root(self) -> str | None: ...
    @property
    def main(self) -> str | None: ...
    @property
    def folders(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Plugin:
    """A file of code that is wholly the guard's, for an agent that runs no hook commands."""

    text: Callable[[str], str]
    """From the command that it runs."""
    mark: str
    """How the file starts in every release."""


@dataclass(frozen=True)
class Trial:
    """A shell call that `doctor` or the demo makes up. Its `command` is never run."""

    hook: str
    command: str
    directory: str
    conversation: str
    id: str
    env: Mapping[str, str]


@dataclass(frozen=True)
class Probe:
    """How an agent would put a trial to the hook, and where it would look for the verdict."""

    argv: Sequence[str]
    payload: dict[str, Json]
    verdict: tuple[str, ...]
    reason: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    last_line: bool = False
    """The agent passes over what is printed before the reply."""


@dataclass(frozen=True)
class Setup:
    """How the guard is registered with an agent, and what keeps that from taking effect."""

    files: Mapping[Scope, str]
    """Below a project's root, or below the home."""
    format: HookFormat | Plugin
    probe: Callable[[Trial], Probe]
    programs: tuple[str, ...]
    """The names under which the agent is on the PATH."""
    folder: str
    """The agent's own, below the home."""
    moved_by: tuple[str, str] | None = None
    """A variable that takes the user's file elsewhere, and the folder below the home that it stands for."""
    loads: Callable[[Folders], Iterable[Path]] | None = None
    """The files that a session loads, unless they are the user's and those from the root down to its folder."""
    from_subfolder: Scope | None = None
    """Where to register as well, for an agent that skips the root's file when it is started in a subfolder."""
    trusting: str = ""
    """How the user trusts a folder, for an agent that skips a project's hooks until then."""
    approving: str = ""
    """What else the user must do before any hook runs."""
    checks: Callable[[Folders, Sequence[HookFile], UserFiles], Iterable[Flaw]] = lambda *_: ()
    """What else can switch the guard off, given the hook files that are loaded."""
    cloud: str = ""
    """The file that sets up the machines of its cloud agents."""
    default: bool = False
    """A plain `guard init` registers with it."""

    def paths(self, project: Folders) -> list[Path]:
        if self.loads:
            return list(dict.fromkeys(self.loads(project)))
        in_project = (Path(folder, self.files[Scope.PROJECT]) for folder in project.folders)
        return [Path(project.home, self.files[Scope.USER]), *in_project]


@dataclass(frozen=True, eq=False)
class Agent:
    client: Client
    recognises: Callable[[Fields], bool]
    read: Callable[[Fields, Origin], Event]
    reply: Callable[[Event, Verdict, str], Reply]
    """For a session's start, the text is what to tell the model."""
    reply_to_result: Callable[[Event, object, str], Reply]
    setup: Setup | None
    """None for one that is guarded through other agents' files."""
    keeps_directory: bool = False
    """Its shell stays where the last command left it, and its payloads do not say where that is."""

    @property
    def id(self) -> str:
        return self.client.id

    @property
    def title(self) -> str:
        return self.client.title
