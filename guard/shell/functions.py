"""Follows a call of a shell function."""

from collections.abc import Container

from guard.shell.call import ShellCall
from guard.shell.grammar.tree import Function
from guard.shell.machine import Machine
from guard.shell.scope import ARGUMENTS


def call_uncalled(machine: Machine, spared: Container[Function]) -> None:
    """Nobody sees what they print."""
    outer, machine.stdout = machine.stdout, []
    while function := next((function for function in machine.uncalled if function not in spared), None):
        with machine.subshell():
            call_function(machine, function, None)
    machine.stdout = outer


def call_function(machine: Machine, function: Function, call: ShellCall | None) -> None:
    """Without a call, its arguments are unknown."""
    machine.uncalled.pop(function, None)
    running = [(argv, stages) for caller, argv, stages in machine.calling if caller is function]
    if call and running:
        machine.fork_bomb |= running[-1][0] == call.argv and machine.stages > running[-1][1]
    # Recursion is followed once as it is, and once more with unknown arguments, which stands for all the rest.
    if len(running) > 2 or not machine.context.afford(8):
        return
    call = call if len(running) < 2 else None
    stdin, jumps = machine.stdin, machine.jumps
    machine.descend()
    machine.calling.append((function, call.argv if call else (), machine.stages))
    machine.jumps = []
    machine.locals.append({})
    machine.make_local(ARGUMENTS)
    machine.scope.forget(ARGUMENTS)
    if call:
        machine.stdin = call.stdin
        machine.scope.set(ARGUMENTS, *call.argv)
        export(machine, call)
    context = machine.context
    outer, context.within = context.within, machine.homes.get(function)
    machine.run(machine, function.body)
    context.within = outer
    machine.join([machine.scope, *machine.jumps])
    for name, values in machine.locals.pop().items():
        machine.scope.variables[name] = values
        machine.scope.unsure -= {name}
    machine.calling.pop()
    machine.stdin, machine.jumps = stdin, jumps
    machine.depth -= 1


def export(machine: Machine, call: ShellCall) -> None:
    """Make the assignments before a function or `eval` visible inside it."""
    for name, text in call.env.items():
        if name.isidentifier() and machine.scope.text(name) != text:
            machine.make_local(name)
            machine.scope.set(name, text)
    machine.context.spend(len(call.env) // 8)
    machine.scope.exported |= call.env.keys()
