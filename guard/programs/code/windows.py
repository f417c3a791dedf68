"""Deletes that WSL hands to `cmd.exe`. Its language is not parsed: this finds only plain statements."""

from collections.abc import Iterator

from guard.programs.access import Access, Op
from guard.programs.calls import ProgramCall
from guard.shell.command import Word

_DELETES = frozenset("rmdir rd del erase".split())
_SEPARATORS = str.maketrans({**dict.fromkeys("&|{}", ";"), **dict.fromkeys("\"',", " ")})


def _is_switch(word: str) -> bool:
    return word.startswith("/") and len(word) == 2 and word[1].isalpha()


def deletes(call: ProgramCall) -> Iterator[Access]:
    script = " ".join(word.text for word in call.args).translate(_SEPARATORS).replace("\\", "/")
    for statement in script.split(";"):
        words = statement.split()
        operands = [word for word in words if not _is_switch(word)]
        switches = [word.lower() for word in words if _is_switch(word)]
        if operands and operands[0].lower() in _DELETES:
            recursive = "/s" in switches
            for path in operands[1:]:
                # The home and the variables are those of Windows.
                unknown_from = 0 if path.startswith(("~", "$", "%")) else None
                yield Access(Op.DELETE, Word(path, unknown_from), recursive)
