"""The files that a patch names, be it a diff or in the format of the agents' `apply_patch`."""

from collections.abc import Iterator

from guard.programs.access import Access, Op
from guard.shell.command import Word

_HEADERS = {
    "*** Add File": Op.WRITE,
    "*** Update File": Op.WRITE,
    "*** Move to": Op.WRITE,
    "*** Delete File": Op.DELETE,
}


def patched_files(text: str) -> Iterator[Access]:
    for line in text.split("\n"):
        header, _, name = line.strip().partition(":")
        if header in _HEADERS:
            yield Access(_HEADERS[header], Word(name.strip()))
        elif line.startswith(("+++ ", "--- ")):
            path = line[4:].partition("\t")[0].removesuffix("\r")
            yield Access(Op.WRITE, Word(path[2:] if path.startswith(("a/", "b/")) else path))
