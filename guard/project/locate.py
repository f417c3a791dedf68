"""Finds the project around a folder."""

import os
from dataclasses import dataclass
from functools import lru_cache
from stat import S_ISDIR

from guard import state
from guard.frozen import lazy
from guard.repository.files import is_work_tree, worktrees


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

    @lazy
    def folders(self) -> tuple[str, ...]:
        """Each folder from the root down to the project directory."""
        folders = [self.directory] if self.root else []
        while folders and folders[-1] != self.root:
            folders.append(os.path.dirname(folders[-1]))
        return tuple(reversed(folders))

    @lazy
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
    if not _is_real(directory, home):
        directory = os.path.realpath(directory)
    for root in _upwards(directory, home):
        if is_work_tree(root):
            return _in_repository(home, directory, root, *worktrees(root))
    if within(home, directory):
        return Project(home, directory, None)
    return Project(home, directory, directory, directory, (directory,))


@lru_cache(maxsize=64)
def _in_repository(home: str, directory: str, root: str, *found: str) -> Project:
    trees = [tree for tree in found if not within(home, tree)]
    return Project(home, directory, root, trees[0] if trees else root, tuple(dict.fromkeys([*trees, root])))


def _is_real(directory: str, home: str) -> bool:
    """Whether it is spelt in full and leads through no link. Every call asks, and `realpath` takes thrice as long."""
    folders = _upwards(directory, home)
    try:
        for seen in map(os.lstat, folders):
            if not S_ISDIR(seen.st_mode):
                return False
    except (OSError, ValueError):
        return False
    return folders[:1] == (directory,)


@lru_cache(maxsize=64)
def _upwards(path: str, home: str) -> tuple[str, ...]:
    """An absolute path and each folder above it, short of those that hold the home, whose own path has no link."""
    names = [name for name in path.split("/") if name not in ("", ".", "..")]
    folders = ("/" + "/".join(names[:count]) for count in range(len(names), 0, -1))
    return tuple(folder for folder in folders if not within(home, folder))
