"""Follows shell text that a command runs."""

from guard.secrets import names_a_credential
from guard.shell.call import Script
from guard.shell.command import ScriptFile
from guard.shell.functions import call_uncalled, export
from guard.shell.grammar.tree import Function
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
        before, listed = set(machine.uncalled), len(machine.context.commands)
        machine.context.spend(len(before) // 16)
        machine.run_text(script.text)
        if machine.context.within:
            machine.run_traps()
            _settle_functions(machine, before, listed)


def _settle_functions(machine: Machine, older: set[Function], listed: int) -> None:
    """A script's functions end with it, so an uncalled one matters only if the script may call it by a variable."""
    if any(command.code or (command.words and not command.name) for command in machine.context.commands[listed:]):
        call_uncalled(machine, older)
    machine.uncalled = {function: None for function in machine.uncalled if function in older}


def in_this_shell(machine: Machine, script: Script) -> None:
    """As `eval` and `source` do."""
    stdin, machine.stdin = machine.stdin, script.call.stdin
    export(machine, script.call)
    if len(script.call.argv) > 1:
        machine.scope.set(ARGUMENTS, *script.call.argv)
    machine.run_text(script.text)
    machine.stdin = stdin


def sourced(machine: Machine, script: Script, file: ScriptFile) -> None:
    """What it sets under a secret's name counts as unknown afterwards, or a refusal might quote it."""
    jumps, left, before = machine.jumps, machine.scope.left, machine.scope.variables.copy()
    machine.jumps, machine.scope.left = [], False
    machine.scope.set("BASH_SOURCE", file.path)
    in_this_shell(machine, script)
    machine.join([machine.scope, *machine.jumps])
    machine.jumps, machine.scope.left = jumps, left
    variables = machine.scope.variables
    for name in [name for name in variables if variables[name] != before.get(name) and names_a_credential(name)]:
        sources = machine.context.holes.sources("".join(text for value in variables[name] for text in value or ()))
        machine.scope.set(name, machine.context.holes.unknown("$" + name, sources))
    variables.pop("BASH_SOURCE", None)
    variables |= {name: before[name] for name in ("BASH_SOURCE",) if name in before}
