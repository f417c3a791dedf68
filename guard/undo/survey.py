"""Which of the files that an effect reaches could not be had back from git or from a build."""

import os
import stat
import time
from collections.abc import Callable, Iterator

from guard.effects import Extent, FileEffect
from guard.programs.rebuildable import REBUILDABLE
from guard.project.locate import Project, within
from guard.reach import Budget, FolderEntry, TooMuch, picks, reached
from guard.repository import Repository
from guard.repository.files import is_work_tree
from guard.repository.process import GitError
from guard.undo.saves import Statuses

_NO_FILES = ("/proc/", "/sys/")
_FILE_COST = 8
_SECONDS = 4
_FEW = 8
"""So many files are saved more cheaply than git is asked whether they are staged."""


class Survey:
    """One call's look at the disk. `is_temp` says whether a path lies in a temp folder."""

    def __init__(self, project: Project, is_temp: Callable[[str], bool], seconds: float = _SECONDS) -> None:
        self._project, self._is_temp = project, is_temp
        self.budget, self._deadline = Budget(), time.monotonic() + seconds
        self._repositories: dict[str, Repository | None] = {"/": None}
        self._rebuilt: dict[str, bool] = {}
        self._staged: dict[str, frozenset[str] | None] = {}
        self._asked = 0
        self.spare: Statuses = {}
        """Files that git holds, but in a repository that is deleted with them."""

    def unsaved(self, effect: FileEffect) -> Iterator[tuple[str, os.stat_result]]:
        """Files and links and, for a delete, folders. Raises `TooMuch`."""
        top = effect.path
        if not isinstance(top, str) or top.startswith(_NO_FILES) or self._is_temp(top):
            return
        if not os.path.lexists(top):
            return
        for path in self._paths(effect, top):
            self.budget.spend(_FILE_COST)
            if time.monotonic() > self._deadline:  # comparing content takes time that no count of paths shows
                raise TooMuch("the files could not be compared with git's in time")
            try:
                status = os.lstat(path)
            except (OSError, ValueError):
                continue  # not there, or as far out of the call's reach as of the guard's
            folder = path if stat.S_ISDIR(status.st_mode) else os.path.dirname(path)
            repository = self._repository(folder)
            if self._is_rebuilt(folder) and not (repository and repository.tracks(path)):
                continue
            if folder is path:
                if effect.kind == "delete" and (effect.extent is not Extent.ONE or not os.listdir(path)):
                    yield path, status
            elif not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
                continue
            elif not repository or not repository.holds(path, status) or self._is_staged(repository, path):
                yield path, status
            elif effect.kind == "delete" and within(repository.common, top) and _takes(effect, repository.common):
                self.spare[path] = status

    def _paths(self, effect: FileEffect, top: str) -> Iterator[str]:
        closed = [top] if effect.extent is not Extent.ONE and self._is_rebuilt(top) and os.path.isdir(top) else []

        def enters(entry: FolderEntry) -> bool:
            if entry.name == ".git":
                return effect.kind == "delete" and _takes(effect, entry.path)
            place = top + entry.path[len(effect.origin) :] if effect.origin else entry.path
            # A link in the way would make the paths below it unfit to restore to.
            if effect.origin and (os.path.islink(place) or not os.path.isdir(place)):
                return False
            if entry.name in REBUILDABLE and self._is_rebuilt(place):
                closed.append(place)
                return False
            return True

        if not closed and not (effect.origin and not os.path.isdir(top)):
            yield from reached(effect, self.budget, enters)
        for folder in closed:
            if repository := self._repository(folder):
                yield from (f"{repository.root}/{name}" for name in repository.index.below(repository.relative(folder)))

    def _repository(self, folder: str) -> Repository | None:
        """A repository of dot files around the home says nothing of the projects in it."""
        unknown = []
        while folder not in self._repositories:
            if within(self._project.home, folder):
                self._repositories[folder] = None
            elif is_work_tree(folder):
                self._repositories[folder] = Repository(folder)
            else:
                unknown.append(folder)
                folder = os.path.dirname(folder)
        self._repositories |= dict.fromkeys(unknown, self._repositories[folder])
        return self._repositories[folder]

    def _is_rebuilt(self, folder: str) -> bool:
        """Whether the folder is, or lies in, a rebuildable one."""
        if (rebuilt := self._rebuilt.get(folder)) is None:
            rebuilt = self._rebuilt[folder] = self._find_rebuilt(folder)
        return rebuilt

    def _find_rebuilt(self, folder: str) -> bool:
        repository, project = self._repository(folder), self._project
        roots = [repository.root] if repository else [*project.worktrees, project.home]
        place = max((root for root in roots if within(folder, root)), key=len, default="")
        for name in folder[len(place) :].split("/")[1:]:
            place = f"{place}/{name}"
            if name in REBUILDABLE and (repository is None or repository.ignores(f"{place}/any file")):
                return True
        return False

    def _is_staged(self, repository: Repository, path: str) -> bool:
        """What only the index holds is gone with the next `git add`. Where git cannot tell, all is."""
        if repository.index.is_written_out:
            return False
        if repository.root not in self._staged:
            self._asked += 1
            if self._asked <= _FEW:
                return True
            try:
                self._staged[repository.root] = frozenset(repository.staged())
            except GitError:
                self._staged[repository.root] = None
        staged = self._staged[repository.root]
        return staged is None or repository.relative(path) in staged


def _takes(effect: FileEffect, folder: str) -> bool:
    """Whether a delete surely takes the whole of a folder below its path."""
    named = bool(effect.names) and picks(effect.names, folder[len(str(effect.path)) + 1 :], trees=True)
    return named or effect.extent in (Extent.TREE, Extent.CONTENTS)
