"""Follows shell text that a command runs."""

from guard.shell.call import Script
from guard.shell.functions import export
from guard.shell.machine import Machine, new_scope
from guard.shell.scope import ARGUMENTS


def in_new_shell(machine: Machine, script: Script) -> None:
    call = script.call
    scope = new_scope(machine.context, call.cwd, script.dialect, remote=call.remote)
    scope.functions = {name: (*definitions, None) for name, definitions in machine.scope.functions.items()}
    machine.context.spend(len(scope.functions))
    scope.set(ARGUMENTS, *(call.argv or ("sh",)))
    for name, text in call.env.items():
        if name.isidentifier():
            scope.set(name, text)
    scope.exported = frozenset(filter(str.isidentifier, call.env))
    with machine.subshell(scope, call.stdin):
        machine.run_text(script.text)


def in_this_shell(machine: Machine, script: Script) -> None:
    """As `eval` and `source` do."""
    stdin, machine.stdin = machine.stdin, script.call.stdin
    export(machine, script.call)
    if len(script.call.argv) > 1:
        machine.scope.set(ARGUMENTS, *script.call.argv)
    machine.run_text(script.text)
    machine.stdin = stdin
