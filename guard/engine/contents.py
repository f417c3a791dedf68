"""Which of the paths below a folder a rule or a policy's entry may care about."""

import os
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice

from guard.effects import Extent
from guard.engine import credentials, protected
from guard.engine.access import Target
from guard.engine.disk import join
from guard.engine.places import Places, Zone
from guard.frozen import lazy
from guard.policy.layers import Policy
from guard.programs.access import CHANGING, EXPOSING, Op
from guard.project.locate import Project
from guard.reach import Budget, FolderEntry, picks, walk

# A file in these configures nothing. They are looked into only if the policy names them.
_INSTALLED = frozenset("node_modules .git .venv venv site-packages __pycache__ .tox .terraform .next .gradle".split())
_PROTECTED_NAMES = frozenset(ending.rpartition("/")[2] for ending in protected.ENDINGS)
_SEARCH_COST, _ENTRIES_COST = 20, 6
_GLANCE = 1_000
"""Once a call is denied, a walk can only name further rules, and `rm -rf /` should not wait for a whole one."""


@cache
def _ops_of(kinds: frozenset[str]) -> frozenset[Op]:
    return frozenset((*(EXPOSING if "read" in kinds else ()), *((*CHANGING, Op.MKDIR) if "write" in kinds else ())))


@lru_cache(maxsize=16)
def _landmarks(project: Project) -> list[str]:
    """The protected files that have a fixed place, so that no walk is needed to find them."""
    folders = dict.fromkeys([*project.worktrees, *project.folders])
    return [
        *(f"{folder}/{name}" for folder in folders for name in protected.IN_PROJECT),
        *(join(project.home, name) for name in protected.IN_HOME),
        *protected.GUARD_IN_SYSTEM,
    ]


class Contents:
    def __init__(self, places: Places, policy: Policy, budget: Budget, denied: Callable[[], bool]) -> None:
        self._places, self._policy, self._budget, self._denied = places, policy, budget, denied
        self.listed = _ops_of(policy.path_kinds)

    @lazy
    def _closed(self) -> frozenset[str]:
        return _INSTALLED - self._policy.path_names

    def landmarks(self, start: str) -> list[str]:
        """Those that begin with `start` in any letter case, spelt as it is."""
        self._budget.spend(_SEARCH_COST)
        size, folded = len(start), start.lower()
        return [start + mark[size:] for mark in _landmarks(self._places.project) if mark[:size].lower() == folded]

    def is_listed(self, op: Op, path: str, *, is_dir: bool) -> bool:
        self._budget.spend(_ENTRIES_COST)
        return self._policy.minds(path, reading=op in EXPOSING, is_dir=is_dir)

    def below(self, target: Target) -> Iterator[str]:
        """What an access to a folder reaches."""
        op, folder, names = target.op, target.path, target.names
        if target.extent is Extent.PART and not names:
            return
        if op is Op.WRITE and not names and folder in self._places.trees:
            return  # a search and replace across the project is aimed at no file
        paths = list(filter(os.path.lexists, self.landmarks(join(folder, "")))) if op in CHANGING else []
        if op in self.listed or (op in CHANGING and target.zone is Zone.PROJECT):
            paths += (entry.path for entry in self._walk(folder) if self._matters(op, entry))
        for path in paths:
            self._budget.spend(len(names))
            if picks(names, path[len(folder) + 1 :], trees=op is Op.DELETE):
                yield path

    def arriving(self, op: Op, folder: str, place: str) -> Iterator[str]:
        """What a copy or a move of `folder` to `place` writes."""
        for mark in self.landmarks(f"{place}/"):
            if os.path.lexists(folder + mark[len(place) :]):
                yield mark
        for entry in self._walk(folder) if op in self.listed else ():
            path = place + entry.path[len(folder) :]
            if self.is_listed(op, path, is_dir=entry.is_dir(follow_symlinks=False)):
                yield path

    def _walk(self, folder: str) -> Iterator[FolderEntry]:
        if os.path.basename(folder) not in self._closed:
            entries = walk(folder, self._budget, lambda entry: entry.name not in self._closed)
            yield from islice(entries, _GLANCE) if self._denied() else entries

    def _matters(self, op: Op, entry: FolderEntry) -> bool:
        path, name = entry.path, entry.name.lower()
        if op in EXPOSING:
            by_content = credentials.may_be_key(name) or name in credentials.SOMETIMES_SECRET
            if by_content or credentials.secret_file(self._places.key(path), name):
                return True
        elif name in _PROTECTED_NAMES and path.lower().endswith(protected.ENDINGS):
            return True
        return op in self.listed and self.is_listed(op, path, is_dir=entry.is_dir(follow_symlinks=False))
