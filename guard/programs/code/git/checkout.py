"""`git checkout X` switches to a branch or overwrites a file. Only the repository can tell which."""

import os
from pathlib import Path

from guard.model import MIB, GuardError
from guard.programs.calls import ProgramCall, is_program
from guard.programs.code.git.settings import folder_of
from guard.shell.command import Word
from guard.text import read_bytes

_PATH_LISTERS = frozenset(("diff", "ls-files", "status"))
_REF_FOLDERS = ("refs/heads", "refs/tags")


def overwrites_paths(call: ProgramCall) -> bool:
    arguments = call.arguments
    if arguments.has("--pathspec-from-file", "--patch", "-p"):
        return True
    if arguments.has("--ours", "--theirs", "-2", "-3"):
        # Taking one side of a named file is how a conflict is settled.
        return any(word.text in (".", ":/", "*") for word in arguments.operands)
    if arguments.dashes is not None:
        return len(arguments.operands) > arguments.dashes
    if not arguments.operands or arguments.has("-b", "-B", "--orphan", "--detach", "-d", "--track", "-t"):
        return False
    if len(arguments.operands) > 1:
        return True
    return _is_path(arguments.operands[0], folder_of(call))


def _is_path(word: Word, folder: str | None) -> bool:
    name = word.text
    if word.found or name.startswith((".", "/", ":")) or name.endswith("/"):
        return True  # No ref may be named so.
    if not word.known:
        return any(
            is_program(source, "git") and _PATH_LISTERS & {w.text for w in source.args} for source in word.sources
        )
    if any(character in name for character in "*?["):
        return True
    return folder is not None and os.path.lexists(os.path.join(folder, name)) and not _is_ref(name, folder)


def _is_ref(name: str, folder: str) -> bool:
    """Git prefers a branch or tag to a path of the same name."""
    try:
        store = _ref_store(Path(folder).resolve())
        if store is None:
            return False
        if any((store / kind / name).is_file() for kind in _REF_FOLDERS):
            return True
        packed = read_bytes(store / "packed-refs", 64 * MIB) or b""
    except (GuardError, OSError, ValueError):
        return False
    return any(os.fsencode(f" {kind}/{name}\n") in packed for kind in _REF_FOLDERS)


def _ref_store(folder: Path) -> Path | None:
    for parent in (folder, *folder.parents):
        store = parent / ".git"
        if store.is_dir():
            return store
        if store.is_file():
            store = parent / _line(store).removeprefix("gitdir: ")
            return store / _line(store / "commondir")
    return None


def _line(path: Path) -> str:
    return os.fsdecode(read_bytes(path, MIB) or b"").strip()
