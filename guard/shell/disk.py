"""What the interpreter may ask about the disk. The caller answers, so this package knows nothing of git."""

from typing import Protocol


class UnreadableError(Exception):
    """A file should be followed and cannot be. The text names it and says why."""


class Disk(Protocol):
    """Paths are absolute."""

    def is_folder(self, path: str) -> bool: ...

    def folders(self, root: str, pattern: str) -> list[str]:
        """Those below `root` that a workspace's glob names."""

    def text(self, path: str) -> str | None:
        """None if no file is there."""

    def script(self, path: str) -> str | None:
        """As `text`, but only for a file that is to be judged when it is run."""
