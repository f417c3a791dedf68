"""`git checkout X` switches to a branch or overwrites a file. Only the repository can tell which."""

import os

from guard.programs.calls import ProgramCall, is_program
from guard.programs.code.git.settings import folder_of
from guard.repository import find_repository
from guard.shell.command import Word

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
    repository = find_repository(os.path.realpath(folder))
    return repository is not None and any(repository.ref(f"{kind}/{name}") for kind in _REF_FOLDERS)
