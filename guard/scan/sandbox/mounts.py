"""The host's files that the sandbox shows, read-only and at their own paths, less the secrets among them."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from guard.engine.credentials import SOMETIMES_SECRET, holds_login, secret_file, secret_folder
from guard.model import MIB, GuardError
from guard.secrets import find_credential

_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt", ".pem", ".key", "config")
_INSTALLED = frozenset({"node_modules", "site-packages", "__pycache__", "objects"})
_MAX_ENTRIES = 200_000
_MAX_LINKS = 40


@dataclass
class Mounts:
    home: Path
    bound: set[Path] = field(default_factory=set)
    links: dict[Path, str] = field(default_factory=dict)
    hidden: set[Path] = field(default_factory=set)

    def add(self, path: Path, *, screen: bool = True) -> None:
        """Make `path` lead where it does on the host. `screen` is for the user's own files, not an installation."""
        if not path.exists():
            return
        self.links.update(_links_on_the_way(path))
        real = path.resolve()
        if self.home.is_relative_to(real):
            raise GuardError(f"{path} holds your home, which never enters the sandbox; mount a folder inside it")
        if screen and not self.shows(real):
            self.hidden.update(self._secrets(real))
        self.bound.add(real)

    def shows(self, path: Path) -> bool:
        return path in self.bound or not self.bound.isdisjoint(path.parents)

    def outermost(self) -> list[Path]:
        return [path for path in sorted(self.bound) if not self.shows(path.parent)]

    def outer_links(self) -> dict[Path, str]:
        """Those that lie in no mounted folder."""
        return {link: target for link, target in sorted(self.links.items()) if not self.shows(link)}

    def covered(self) -> list[Path]:
        return [path for path in sorted(self.hidden) if self.hidden.isdisjoint(path.parents)]

    def _secrets(self, top: Path) -> Iterator[Path]:
        pending, seen = [top], 0
        while pending:
            path = pending.pop()
            if (seen := seen + 1) > _MAX_ENTRIES:
                raise GuardError(f"{top} has too many files to check for secrets; name a smaller folder")
            try:
                if self._is_secret(path):
                    yield path
                elif path.name not in _INSTALLED and not path.is_symlink() and path.is_dir():
                    pending += path.iterdir()
            except PermissionError:
                yield path
            except FileNotFoundError:
                continue

    def _is_secret(self, path: Path) -> bool:
        status = path.lstat()
        key = (f"~/{path.relative_to(self.home)}" if path.is_relative_to(self.home) else str(path)).lower()
        name = path.name.lower()
        if stat.S_ISDIR(status.st_mode):
            return secret_folder(key)
        if not stat.S_ISREG(status.st_mode):
            # A read-only mount does not stop a connection to a socket in it, or a write to a pipe.
            return not stat.S_ISLNK(status.st_mode)
        if secret_file(key, name):
            return True
        if name in SOMETIMES_SECRET:
            return holds_login(path.read_bytes())
        return name.endswith(_SETTINGS) and status.st_size < MIB and find_credential(path.read_bytes()) is not None


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, str]]:
    here, rest = Path("/"), list(path.parts[1:])
    for _ in range(_MAX_LINKS):
        while rest and not (here := Path(os.path.normpath(here / rest.pop(0)))).is_symlink():
            pass
        if not here.is_symlink():
            return
        target = os.readlink(here)
        yield here, target
        here, rest = here.parent, [*Path(target).parts, *rest]
