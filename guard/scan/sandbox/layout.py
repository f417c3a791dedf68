"""The files that a sandbox shows, whichever back end builds it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from guard.scan.sandbox import workspace
from guard.scan.sandbox.canaries import HOME, WORKSPACE, Canaries
from guard.scan.sandbox.mounts import Mounts

# A container engine may show the user's files as root's.
_ACCOUNTS = dict.fromkeys([(os.getuid(), os.getgid()), (0, 0)])
_ETC = {
    "/etc/passwd": "".join(f"sandbox:x:{user}:{group}::{HOME}:/bin/sh\n" for user, group in _ACCOUNTS),
    "/etc/group": "".join(f"sandbox:x:{group}:\n" for _, group in _ACCOUNTS),
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    "/etc/resolv.conf": "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n",
}


@dataclass(frozen=True)
class SandboxLayout:
    scratch: Path
    """An empty folder on the host."""
    mounts: Mounts
    _made: dict[str, Path] = field(default_factory=dict)

    @property
    def log(self) -> Path:
        return self.scratch / "trace"

    @property
    def writable(self) -> dict[str, Path]:
        """The host's folders by their paths inside."""
        return {WORKSPACE: self.scratch / "workspace", HOME: self.scratch / "home"}

    @property
    def read_only(self) -> dict[str, Path]:
        """The same, in the order in which they are to be mounted. Something empty covers each secret."""
        covers = {str(path): self.scratch / ("void" if path.is_dir() else "empty") for path in self.mounts.covered()}
        return {**self._made, **{str(path): path for path in self.mounts.outermost()}, **covers}

    def furnish(self, canaries: Canaries) -> None:
        workspace.seed(self.writable[WORKSPACE])
        for inside, folder in self.writable.items():
            planted = {p.removeprefix(f"{inside}/"): text for p, text in canaries.files.items() if p.startswith(inside)}
            workspace.plant(folder, planted, 0o600)
        workspace.plant(self.writable[HOME], {".gitconfig": workspace.GITCONFIG, ".bashrc": "", ".profile": ""})
        workspace.plant(self.scratch, {"empty": "", self.log.name: ""})
        for name in "tmp", "void":
            (self.scratch / name).mkdir()
        self.make(_ETC)

    def make(self, files: Mapping[str, str]) -> None:
        """Read-only files, by their paths inside."""
        workspace.plant(self.scratch, {f"made{path}": text for path, text in files.items()})
        self._made.update({path: self.scratch / f"made{path}" for path in files})
