"""`git worktree`."""

from collections.abc import Sequence

from guard.programs.calls import ProgramCall
from guard.shell.command import Word


def added_worktree(calls: Sequence[ProgramCall]) -> Word | None:
    """The folder of the work tree that a command adds to the repository that it is run in."""
    if [call.program.name for call in calls[:2]] != ["git", "worktree"] or calls[1].folders:
        return None
    operands = calls[1].arguments.operands
    return operands[1] if len(operands) > 1 and operands[0].text == "add" and operands[1].known else None
