"""Whether every user can run an installation's hook, and none but root can change what it runs."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import guard
from guard.agents.command import PROGRAM
from guard.agents.hookfile import Flaw
from guard.install import programs

_REINSTALL = "As root, install the guard into a folder such as /opt/guard: see docs/admin.md."


@cache
def program_flaw(program: Path) -> Flaw | None:
    if not program.is_file() or not os.access(program, os.X_OK):
        return Flaw("program", f"{program} is missing, so every call is blocked", _REINSTALL)
    if fault := first_fault(_parts(program)):
        return Flaw("ownership", f"{fault}, and the managed hook runs it", _REINSTALL)
    return None


def first_fault(paths: Iterable[Path]) -> str | None:
    """Of these, what they link to, and the folders above both."""
    seen: set[Path] = set()
    for path in paths:
        for way in (path, path.resolve()) if path.is_symlink() or path.parent not in seen else (path,):
            for each in (way, *way.parents):
                if each in seen:
                    break
                seen.add(each)
                if fault := _fault(each, holds_others=each != way):
                    return f"{each} {fault}"
    return None


def _fault(path: Path, *, holds_others: bool) -> str | None:
    try:
        status = path.stat()
    except OSError as error:
        return None if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
    mode, is_folder = status.st_mode, stat.S_ISDIR(status.st_mode)
    is_shared = mode & stat.S_IWOTH or (mode & stat.S_IWGRP and status.st_gid != 0)
    # Nobody can replace root's entry in a sticky folder, and an empty file is some installer's lock.
    is_harmless = mode & stat.S_ISVTX and holds_others if is_folder else path.name == ".lock"
    if status.st_uid != 0 or (is_shared and not is_harmless):
        return "can be changed by a user other than root"
    return None if mode & (stat.S_IXOTH if is_folder else stat.S_IROTH) else "is closed to users other than root"


def _parts(program: Path) -> Iterator[Path]:
    """The programs, the Python that they start, and all of a virtual environment, any file of which may be loaded."""
    folder = program.resolve().parent
    yield from (program, *(folder / name for name in (f"{PROGRAM}-python", "guard", "python")))
    if folder == programs.own_folder():
        yield from Path(guard.__file__).parent.rglob("*.py")
    if (folder.parent / "pyvenv.cfg").exists():
        yield from (Path(at, name) for at, folders, names in os.walk(folder.parent) for name in folders + names)
