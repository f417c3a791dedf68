"""What the interpreter may ask about the disk. The caller answers, so this package knows nothing of git."""

from collections.abc import Mapping
from typing import Protocol


class UnreadableError(Exception):
    """A file should be followed and cannot be. The text says why, as in "it is larger than…"."""


class Disk(Protocol):
    """Paths are absolute."""

    def is_folder(self, path: str) -> bool: ...

    def script(self, path: str) -> str | None:
        """The text of a file that is to be judged when it is run. None for any other, and for one that is not there."""

    def manifest(self, folder: str) -> Mapping[str, object] | None:
        """The `package.json` in a folder, if there is one."""

    def packages(self, folder: str) -> list[str]:
        """The folders of the workspace that `folder` lies in."""
