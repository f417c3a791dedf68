"""The work in a repository that only one place holds. Each question runs git, and may raise a `GitError`.

Names are relative to the work tree. Pathspecs are relative to `folder`, as they are for git; none means everything.
"""

import codecs
import os
import stat
import time
from collections.abc import Collection, Iterator, Sequence

from guard.repository.index import SUBMODULE, IndexEntry
from guard.repository.process import SECONDS, GitError
from guard.repository.repository import Repository

_WOULD_REMOVE = b"Would remove "
_KEEPERS = {"refs/heads/": "--branches", "refs/tags/": "--tags", "refs/remotes/": "--remotes"}


def tracked(repository: Repository, folder: str, pathspecs: Sequence[str]) -> list[str]:
    if not pathspecs:
        return list(repository.index.entries)
    return repository.names("ls-files", "-z", "--full-name", "--", *pathspecs, folder=folder)


def changed(repository: Repository, names: Sequence[str]) -> Iterator[str]:
    """Those of the tracked `names` that are not as the index has them. Needs no git."""
    index, by_mode = repository.index, repository.is_on("core.filemode", True)
    sparse = repository.is_on("core.sparsecheckout")
    deadline = time.monotonic() + SECONDS
    for name in dict.fromkeys(names):
        if time.monotonic() > deadline:
            raise GitError(f"the files in {repository.root} could not be compared within {SECONDS} s")
        entry, path = index.get(name) or IndexEntry(0, ""), f"{repository.root}/{name}"
        try:
            status = os.lstat(path)
        except OSError:
            if not sparse:
                yield name
            continue
        if entry.mode == SUBMODULE and stat.S_ISDIR(status.st_mode):
            continue
        other_mode = by_mode and stat.S_ISREG(entry.mode) and (entry.mode ^ status.st_mode) & stat.S_IXUSR
        if other_mode or not index.matches(entry, path, status):
            yield name


def arriving(repository: Repository, folder: str, commit: str, pathspecs: Sequence[str]) -> list[str]:
    """The files that a commit has, and the index has not."""
    options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D")
    return repository.names("diff-index", *options, commit, "--", *pathspecs, folder=folder)


def in_the_way(repository: Repository, names: Sequence[str]) -> Iterator[str]:
    """What lies where the untracked `names`, or the folders that they need, would be put. Needs no git."""
    for name in names:
        while name and not os.path.lexists(f"{repository.root}/{name}"):
            name = os.path.dirname(name)
            if os.path.isdir(path := f"{repository.root}/{name}") and not os.path.islink(path):
                name = ""
        if name and not repository.index.get(name):
            yield name


def cleaned(repository: Repository, folder: str, options: Sequence[str], pathspecs: Sequence[str]) -> list[str]:
    """The files and folders that `git clean` would remove. `options` may be `-d`, `-f`, `-x`, `-X` and `--exclude=`."""
    allowed = [option for option in options if option in ("-d", "-f", "-x", "-X") or option.startswith("--exclude=")]
    lines = repository.git("clean", *allowed, "--dry-run", "--", *pathspecs, folder=folder).split(b"\n")
    quoted = (line.removeprefix(_WOULD_REMOVE) for line in lines if line.startswith(_WOULD_REMOVE))
    names = (codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name for name in quoted)
    return [repository.relative(os.path.normpath(os.path.join(folder, os.fsdecode(name)))) for name in names]


def stranded(repository: Repository, tips: Sequence[str], gone: Collection[str], kept: Sequence[str] = ()) -> int:
    """How many commits up to `tips` no branch, tag or remote branch would reach, nor `kept`, without the refs `gone`.

    A name in `gone` may end in `*`.
    """
    others = []
    for prefix, option in _KEEPERS.items():
        others += [*(f"--exclude={ref.removeprefix(prefix)}" for ref in gone if ref.startswith(prefix)), option]
    return int(repository.git("rev-list", "--count", *tips, "--not", *kept, *others, "--"))
