"""Assignments to variables and arrays."""

import re
from collections.abc import Sequence

from guard.shell.grammar.tree import Assignment
from guard.shell.machine import Machine
from guard.shell.marks import BRACKET, is_known

_KEY = re.compile(rf"\A{BRACKET}[^]]*+\]=")


def assign_all(machine: Machine, assignments: Sequence[Assignment], *, temporary: bool) -> dict[str, str]:
    """Assignments before a command hold for that command only, and are returned."""
    outer = machine.scope
    if temporary:
        machine.scope = machine.fork()
    for assignment in assignments:
        assign(machine, assignment)
    if not temporary:
        return {}
    inner, machine.scope = machine.scope, outer
    return {assignment.name: inner.text(assignment.name) or "" for assignment in assignments}


def assign(machine: Machine, assignment: Assignment) -> None:
    expander, name = machine.expander, assignment.name
    if assignment.array:
        values = [_KEY.sub("", text) for token in assignment.values for text in expander.words(token)]
    else:
        values = [expander.text(assignment.values[0])]
    if assignment.index is not None:
        index, old = expander.text(assignment.index, quoted=True), expander.lookup(name) or ()
        at = int(index) - expander.as_zsh() if index.isdecimal() and len(index) < 9 else -1
        if 0 <= at <= len(old) and not assignment.append:
            values = [*old[:at], *values, *old[at + 1 :]]
        else:
            values = [machine.context.holes.unknown("$" + name), *old, *values]
    elif assignment.append:
        unknown = () if assignment.array else (machine.context.holes.unknown("$" + name),)
        before = unknown if (current := expander.lookup(name)) is None else current
        lengthens = assignment.array or (len(before) > 1 and expander.as_zsh())
        values = [*before, *values] if lengthens else ["".join(before[:1]) + values[0], *before[1:]]
    machine.scope.set(name, *values)
    if name == "PROMPT_COMMAND":  # an agent's shell may be interactive
        machine.traps += filter(is_known, values)
