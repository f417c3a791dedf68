"""Finds the project around a folder."""

import os
from dataclasses import dataclass
from functools import cached_property

from guard import state
from guard.repository.files import worktrees


@dataclass(frozen=True)
class Project:
    """Where an agent works. All paths are absolute, with symlinks resolved."""

    home: str
    directory: str
    """The agent's project directory."""
    root: str | None
    """The work tree around `directory`, or `directory` outside git. None if that would be the home or above."""
    main: str | None = None
    """The repository's main work tree, which names the log and scopes approvals."""
    worktrees: tuple[str, ...] = ()
    """Every work tree of the repository, `root` included."""

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """Each folder from the root down to the project directory."""
        folders = [self.directory] if self.root else []
        while folders and folders[-1] != self.root:
            folders.append(os.path.dirname(folders[-1]))
        return tuple(reversed(folders))

    @cached_property
    def policy_folders(self) -> tuple[str, ...]:
        """A linked work tree is the same project, so it cannot leave behind a policy that is not committed yet."""
        return tuple(dict.fromkeys([self.main, *self.folders])) if self.main else ()


def current_project() -> Project:
    """The project of a command run at a terminal."""
    return find_project(os.getcwd(), str(state.home()))


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def find_project(directory: str, home: str) -> Project:
    directory = os.path.realpath(directory)
    root = directory
    while not within(home, root) and not os.path.lexists(f"{root}/.git"):
        root = os.path.dirname(root)
    if within(home, root):
        if within(home, directory):
            return Project(home, directory, None)
        return Project(home, directory, directory, directory, (directory,))
    trees = [tree for tree in worktrees(root) if not within(home, tree)]
    return Project(home, directory, root, trees[0] if trees else root, tuple(dict.fromkeys([*trees, root])))
