"""Which files are judged when a command runs them, and what counts inside one."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator

from guard.engine import credentials
from guard.engine.places import Places, Zone
from guard.engine.rule import ShellText
from guard.frozen import lazy
from guard.model import KIB, MAX_COMMAND, MIB, GuardError, RuleId
from guard.programs.access import Op
from guard.programs.calls import is_a
from guard.programs.flow import Trace
from guard.programs.logins import NO_CONTENT
from guard.programs.pipes import writes_a_file
from guard.programs.rebuildable import REBUILDABLE
from guard.programs.spec import Trait
from guard.repository import find_repository
from guard.shell.command import Command, Word
from guard.shell.disk import UnreadableError
from guard.text import encoding_of, read_bytes

MAX_SCRIPT = MAX_COMMAND
_INSTALLED = frozenset("node_modules site-packages dist-packages .venv .tox .nox .yarn .pnpm-store".split())
_TAKES_A_LINE = frozenset(("", "read", "mapfile", "readarray"))


class ScriptReader:
    """The disk as the interpreter sees it during one call."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._scripts: dict[str, str | None] = {}

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def folders(self, root: str, pattern: str) -> list[str]:
        patterns = {pattern.replace("**", "/".join("*" * depth), 1) for depth in (1, 2, 3)}
        found = (os.path.join(root, each) for one in patterns for each in glob.glob(one, root_dir=root))
        return sorted({os.path.normpath(path) for path in found if "/node_modules" not in path[len(root) :]})

    def text(self, path: str) -> str | None:
        return None if _size(path) is None else self._read(path, MIB)

    def script(self, path: str) -> str | None:
        if path not in self._scripts:
            self._scripts[path] = None if _size(path) is None else self._script(os.path.realpath(path))
        return self._scripts[path]

    def _script(self, path: str) -> str | None:
        key, folders = self._places.key(path), path.split("/")[:-1]
        zone, tree = self._places.zone(path), self._places.tree_of(path)
        inner = folders[tree.count("/") + 1 :] if tree else folders
        if not _INSTALLED.isdisjoint(inner) or os.path.exists("/".join([*folders[:-1], "pyvenv.cfg"])):
            return None
        repository = None if zone is Zone.TEMP else find_repository(path)
        if zone not in (Zone.TEMP, Zone.PROJECT) and repository is None:
            return None
        if credentials.secret_file(key, key.rpartition("/")[2]) or _is_binary(path):
            return None
        if repository:
            # What another repository ignores is what a tool such as pyenv or Homebrew has put there.
            built = not REBUILDABLE.isdisjoint(inner) and (_size(path) or 0) > MAX_SCRIPT
            if repository.is_committed(path) or ((built or not tree) and repository.ignores(path)):
                return None
        return self._read(path, MAX_SCRIPT)

    def _read(self, path: str, limit: int) -> str:
        name = self._places.show(path)
        if (_size(path) or 0) > limit:
            raise UnreadableError(f"{name} is larger than the limit of {limit // KIB} KiB for a script that is judged")
        try:
            data = read_bytes(path, limit) or b""
        except GuardError:
            raise UnreadableError(f"{name} cannot be opened") from None
        return data.decode(encoding_of(data), "replace").replace("\r\n", "\n")


def _size(path: str) -> int | None:
    """Of a regular file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _is_binary(path: str) -> bool:
    """As a shell tells: by a NUL on the first line."""
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(80)
    except OSError:
        return False
    return b"\0" in start.partition(b"\n")[0] and encoding_of(start) == "utf-8"


class Leniency:
    """Inside a file only what can be known stops a call, and a secret may be loaded."""

    def __init__(self, text: ShellText) -> None:
        self._text = text
        self._decoded = Trace(lambda command: is_a(command, Trait.DECODER))

    def spares(self, rule: RuleId, command: Command) -> bool:
        if rule is RuleId.SHELL_OPAQUE:
            return not (command.code and self._decoded.reaches(command.code))  # that it hides code is known
        if rule is RuleId.GIT_DISCARD:
            return command.cwd is None or not all(word.known for word in command.words)
        return rule is RuleId.FILES_SECRET and self._only_loads(command) and command not in self._shown

    def _only_loads(self, command: Command) -> bool:
        deeds = self._text.deeds[command]
        carries_off = any(access.op in (Op.COPY, Op.SEND) for access in deeds.accesses)
        if carries_off or deeds.requests or writes_a_file(command):
            return False
        return not _prints(command) or command.name in _TAKES_A_LINE

    @lazy
    def _shown(self) -> set[Command]:
        """The commands whose output is printed, saved or sent, at most through filters."""
        shown: set[Command] = set()
        for command, deeds in self._text.deeds.items():
            passes_on = Trait.FILTER in deeds.traits or command.name in ("tee", "xargs")
            comes_out = passes_on and (_prints(command) or writes_a_file(command))
            if comes_out or Trait.FETCHER in deeds.traits or command.remote:
                for sources in (command.stdin.sources, *(word.sources for word in _content(command))):
                    shown.update(_through_filters(sources))
        return shown


def _prints(command: Command) -> bool:
    return not (command.diverted or any(redirect.mutes for redirect in command.redirects))


def _content(command: Command) -> Iterator[Word]:
    """Its arguments, but for those that present a credential."""
    return (word for before, word in zip(command.words, command.args, strict=False) if before.text not in NO_CONTENT)


def _through_filters(sources: Iterable[Command]) -> Iterator[Command]:
    """What another kind of program prints is its own."""
    for source in sources:
        yield source
        if not is_a(source, Trait.FILTER):
            return
