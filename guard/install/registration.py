"""The guard's registration with one agent, as a session that is started in the project would find it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from guard.agents import switches
from guard.agents.agent import InstallScope, Plugin
from guard.agents.client import UserFiles
from guard.agents.command import COMMAND, OPTIONAL_COMMAND, PROGRAM, managed_program
from guard.agents.hookfile import Flaw, HookFile, HookFormat
from guard.frozen import lazy
from guard.install import cloud
from guard.install.receipts import Receipts
from guard.install.targets import Registrant
from guard.model import MAX_POLICY, GuardError
from guard.project.locate import Project
from guard.text import decode, read_bytes

RESTORE_MANAGED = "As root, run `guard init --managed`."
_RESTORE = "Run `guard init` to restore it."


@dataclass(frozen=True)
class _Copy:
    """One file that may hold the guard."""

    path: Path
    holds_guard: bool
    commands: tuple[str, ...]
    """The guard's present commands in it."""
    flaws: tuple[Flaw, ...]
    file: HookFile | None = None


def read_copy(path: Path, target: Registrant, *, managed: bool) -> _Copy:
    form = target.setup.format
    return (
        _plugin_copy(path, form, managed) if isinstance(form, Plugin) else _hook_copy(path, form, target.title, managed)
    )


def _hook_copy(path: Path, form: HookFormat, title: str, managed: bool) -> _Copy:
    file = replace(form.read(path), managed=managed)
    holds_guard = bool(file.guards) or (file.fault is not None and PROGRAM in file.document.text)
    flaws = [*switches.dropped(file, title)] or [*switches.gaps([file], form.wanted() if file.guards else [])]
    return _Copy(path, holds_guard, tuple(each.command for each in file.guards if each.is_current), tuple(flaws), file)


def _plugin_copy(path: Path, plugin: Plugin, managed: bool) -> _Copy:
    """An agent skips a broken plugin without a word, so any difference counts."""
    try:
        text = decode(read_bytes(path, MAX_POLICY) or b"", path)
    except GuardError as error:
        return _Copy(path, False, (), (Flaw("dropped-file", str(error), "Mend or remove the file."),))
    command = plugin.command(text)
    is_current = command in (COMMAND, OPTIONAL_COMMAND) or (managed and managed_program(command))
    commands = (command,) if is_current and plugin.text(command).splitlines() == text.splitlines() else ()
    holds_guard = plugin.mark in text or PROGRAM in text
    changed = Flaw("weak-entry", f"{path}: is not the plugin that this guard writes", _RESTORE)
    return _Copy(path, holds_guard, commands, (changed,) if holds_guard and not commands else ())


def _overruled(flaw: Flaw) -> Flaw:
    return replace(flaw, message=f"{flaw.message}, but not the managed one", serious=False)


class Registration:
    def __init__(self, target: Registrant, project: Project, user: UserFiles) -> None:
        self.target, self._setup, self._project, self._user = target, target.setup, project, user
        self._receipts = Receipts.of_user(project.home)
        self._copies = list(map(self._copy, self._setup.paths(project)))
        self._files = [copy.file for copy in self._copies if copy.file]
        self._guarding = [copy.path for copy in self._copies if copy.holds_guard]
        self._users_file = Path(project.home, self._setup.files[InstallScope.USER])

    @property
    def is_expected(self) -> bool:
        """The root's file counts too: a start in a subfolder that misses it is a problem, not an agent left out."""
        return bool(self._guarding or self._root or any(self._receipts.get(copy.path) for copy in self._copies))

    @property
    def sound(self) -> list[Path]:
        return [copy.path for copy in self._copies if copy.holds_guard and not copy.flaws]

    @property
    def commands(self) -> list[str]:
        return sorted({command for copy in self._copies for command in copy.commands})

    def flaws(self) -> Iterator[Flaw]:
        form = self._setup.format
        is_whole = not any(switches.gaps(self._files, form.wanted())) if isinstance(form, HookFormat) else self.sound
        is_managed = any(map(self._setup.is_managed, self.sound))
        for copy in self._copies:
            yield from self._in_copy(copy, incomplete=not is_whole)
        if isinstance(form, HookFormat):
            for file in self._files:
                yield from (
                    map(_overruled, form.switches(file)) if is_managed and not file.managed else form.switches(file)
                )
            yield from self._outdated(form) if is_whole else ()
        yield from self._setup.checks(self._project, self._files, self._user)
        yield from () if is_managed else self._not_loaded()
        root = self._project.root
        if root and self._setup.cloud and cloud.lacks_step(path := Path(root, self._setup.cloud)):
            message = f"{path} does not install the guard, which cloud agents need"
            yield Flaw("cloud", message, "Run `guard init --cloud`.", serious=False)
        for error in dict.fromkeys(self._user.errors):
            yield Flaw("agent-config", error, f"Mend it: {self.target.title} reads that file.", serious=False)

    def _copy(self, path: Path) -> _Copy:
        return read_copy(path, self.target, managed=self._setup.is_managed(path))

    @lazy
    def _root(self) -> Path | None:
        """The project's shared file, if the guard is in it."""
        path = self._project.root and Path(self._project.root, self._setup.files[InstallScope.PROJECT])
        return path if path and self._copy(path).holds_guard else None

    def _in_copy(self, copy: _Copy, *, incomplete: bool) -> Iterator[Flaw]:
        """A flaw in one file is not serious if another file makes up for it."""
        mend, is_noted = self._restore(copy), self._receipts.get(copy.path) is not None
        for flaw in copy.flaws:
            if flaw.check == "dropped-file":
                yield replace(flaw, serious=copy.holds_guard or (incomplete and is_noted))
            else:
                yield replace(flaw, mend=mend, serious=incomplete)
        if is_noted and not copy.holds_guard and not copy.flaws:
            message = f"{copy.path}: the hooks that `guard init` put here are gone"
            yield Flaw("not-registered", message, mend, serious=incomplete)
        if OPTIONAL_COMMAND in copy.commands:
            message = f"{copy.path}: the hook is optional, so a machine without the guard is not guarded"
            yield Flaw("optional", message, "When everyone has it, run `guard init` without --optional.", serious=False)

    def _outdated(self, form: HookFormat) -> Iterator[Flaw]:
        mend = self._restore(next(copy for copy in self._copies if copy.holds_guard))
        for flaw in switches.gaps(self._files, form.wanted(recent=True)):
            if flaw.check == "missing-event":
                flaw = replace(flaw, message=f"{flaw.message}, which earlier releases did not register", serious=False)
            yield replace(flaw, mend=mend)

    def _restore(self, copy: _Copy) -> str:
        if copy.path == self._users_file:
            scope = InstallScope.USER
        elif copy.path.match(self._setup.files.get(InstallScope.LOCAL, "/")):
            scope = InstallScope.LOCAL
        elif copy.path.is_relative_to(self._project.root or self._project.directory):
            scope = InstallScope.PROJECT
        else:
            return RESTORE_MANAGED
        optional = " --optional" if OPTIONAL_COMMAND in copy.commands else ""
        return f"Run `guard init --agent {self.target.client.id}{scope.option}{optional}`."

    def _not_loaded(self) -> Iterator[Flaw]:
        """Why the agent would pass over the files that hold the guard."""
        setup, project, title = self._setup, self._project, self.target.title
        agent = "" if setup.default else f" --agent {self.target.client.id}"
        if setup.from_subfolder and self._root and not set(self._guarding) - {self._root}:
            here = project.directory != project.root
            message = f"{title} does not load {self._root} when it is started in a subfolder"
            mend = f"Run `guard init{agent}{setup.from_subfolder.option}`."
            yield Flaw("subfolder", message + (", such as this one" if here else ""), mend, serious=here)
        variable, usual = setup.moved_by or ("", "")
        moved = Path(self._user.folder(variable, usual)).resolve() != Path(project.home, usual).resolve()
        loaded = [path for path in self._guarding if not (moved and path == self._users_file)]
        if self._guarding and not loaded:
            message = f"{variable} is set, so {title} does not load {self._users_file}"
            yield Flaw("config-dir", message, f"Run `guard init{agent}` in the project.")
        in_project = [path for path in loaded if project.root and path.is_relative_to(project.root)]
        if in_project and not self.target.trusts(project, self._user):
            message = f"{title} does not trust this folder, so it skips {in_project[0]}"
            yield Flaw("trust", message, setup.trusting, serious=in_project == loaded)
