"""Where saves are kept: `objects/DIGEST`, and for each project `saves/PROJECT/ID.KIND`.

A save's record is written last, in one step, so a save is either whole or not there.
"""

import fcntl
import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, get_args

from guard import state
from guard.model import GuardError
from guard.project.locate import Project
from guard.repository.files import is_work_tree
from guard.undo.objects import Objects, create, draft_in
from guard.undo.saves import Item, Save, SaveKind, Statuses

LAST = "last"
_KINDS: dict[str, SaveKind] = {kind: kind for kind in get_args(SaveKind)}


class Shelved(NamedTuple):
    """A save that has not been read yet."""

    number: int
    kind: SaveKind
    path: str

    def read(self) -> Save:
        with open(self.path, "rb") as file:
            return Save.decode(str(self.number), self.kind, file.read())


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return []


def size_of(entry: os.DirEntry[str]) -> int:
    try:
        status = entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return 0
    return max(status.st_size, status.st_blocks * 512)


def _size_in(folder: str) -> int:
    """Through a descriptor, which spares the system the whole path of each of many files."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return 0
    try:
        with os.scandir(descriptor) as listing:
            return sum(map(size_of, listing))
    finally:
        os.close(descriptor)


def _records(shelf: str) -> list[Shelved]:
    named = ((*entry.name.partition(".")[::2], entry.path) for entry in entries(shelf))
    return [Shelved(int(id), _KINDS[kind], path) for id, kind, path in named if id.isdecimal() and kind in _KINDS]


class Store:
    def __init__(self, home: Path) -> None:
        self._home = home
        self.folder = f"{home}/{state.STATE}/undo"
        self.objects = Objects(f"{self.folder}/objects")

    def shelf(self, main: str | None) -> str:
        """The folder of the saves of the project whose main work tree is `main`. It is named as the log is."""
        return f"{self.folder}/saves/{state.log_file(self._home, main).stem}"

    @property
    def shelves(self) -> list[str]:
        return [entry.path for entry in entries(f"{self.folder}/saves")]

    @property
    def size(self) -> int:
        return sum(map(_size_in, (self.objects.folder, *self.shelves)))

    def records(self, project: Project | None = None) -> list[Shelved]:
        """Newest first: a project's, or all. Outside git, a folder belongs to the nearest one above that has any."""
        if project is None:
            return sorted((record for shelf in self.shelves for record in _records(shelf)), reverse=True)
        folders = [project.main]
        if project.main and not is_work_tree(project.main):
            folders += map(str, Path(project.main).parents)
        return sorted(next(filter(None, (_records(self.shelf(folder)) for folder in folders)), []), reverse=True)

    def find(self, name: str, project: Project) -> Save:
        """An id is found in any project, so that a renamed one does not lose its saves."""
        if name.lower() == LAST:
            found = (record for record in self.records(project) if record.kind != "checkpoint")
            missing = "no call has had anything saved in this project; guard undo lists the checkpoints"
        else:
            found = (record for record in self.records() if str(record.number) == name)
            missing = f'there is no save "{name}"; guard undo lists them, and guard undo ID PATH restores one file'
        if record := next(found, None):
            return record.read()
        raise GuardError(missing)

    @contextmanager
    def locked(self, *, alone: bool = False) -> Iterator[None]:
        """Whoever adds or reads copies shares the lock, and whoever removes some holds it alone."""
        if not os.path.isdir(self.objects.folder):
            # Never the state folder itself: a daemon ends when that goes.
            for folder in self.folder, self.objects.folder:
                with suppress(FileExistsError):
                    os.mkdir(folder, 0o700)
        with self._opened("lock", fcntl.LOCK_EX if alone else fcntl.LOCK_SH):
            yield

    @contextmanager
    def _opened(self, name: str, lock: int) -> Iterator[int]:
        descriptor = os.open(f"{self.folder}/{name}", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, lock)
            yield descriptor
        finally:
            os.close(descriptor)

    def take(self, files: Statuses, known: Mapping[str, str] | None = None) -> tuple[Item, ...]:
        """Copy `files` in, under the lock. `known` are the digests of those that need not be read again."""
        items = []
        for path, status in sorted(files.items()):
            try:
                items.append(Item(path, status.st_mode, self._content(path, status, (known or {}).get(path))))
            except FileNotFoundError:
                if os.path.lexists(path):
                    raise
        return tuple(items)

    def _content(self, path: str, status: os.stat_result, digest: str | None) -> str:
        if stat.S_ISREG(status.st_mode):
            return digest if digest and self.objects.has(digest, status.st_size) else self.objects.add(path)
        return os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""

    def add(self, project: Project, kind: SaveKind, action: str, items: tuple[Item, ...], left_out: int = 0) -> Save:
        """Record items that were taken under the same lock."""
        save = Save(str(self._next_number()), kind, time.time(), action, items, left_out)
        if not os.path.isdir(shelf := self.shelf(project.main)):
            os.makedirs(shelf, 0o700, exist_ok=True)
        with draft_in(self.objects.folder) as draft:
            with create(draft) as file:
                self.objects.added += file.write(save.encode())
            os.rename(draft, f"{shelf}/{save.id}.{kind}")
        return save

    def _next_number(self) -> int:
        """Counted, so that the order of saves does not rest on the clock."""
        with self._opened("count", fcntl.LOCK_EX) as counter:
            text = os.read(counter, 20).strip()
            number = 1 + (int(text) if text.isdigit() else max((each.number for each in self.records()), default=0))
            os.pwrite(counter, b"%-20d" % number, 0)
        return number
