"""The few questions that `init` asks git."""

import os
from pathlib import Path

from guard.repository.process import GitError, run_git


def git(folder: str | Path, *arguments: str) -> str | None:
    """What the command prints, or None if it fails or git is missing."""
    try:
        return os.fsdecode(run_git(str(folder), *arguments)).strip()
    except GitError:
        return None


def exclude(root: Path, name: str) -> None:
    """Keep the file `name` out of commits in this clone."""
    listing = git(root, "rev-parse", "--git-path", "info/exclude")
    if not listing or git(root, "check-ignore", "--no-index", name):
        return
    path = root / listing
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(f"\n/{name}\n")
