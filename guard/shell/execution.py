"""Follows one simple command: its words, its redirections, and whatever it runs in its turn."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from guard.programs.running import evaluated, is_silent, output_of, plan_for, record_files, source_file
from guard.shell.assignments import assign, assign_all
from guard.shell.builtins import BUILTINS
from guard.shell.call import RUNS_NOTHING, Plan, Script, ShellCall, Step, Stream
from guard.shell.command import Command, Redirect, ScriptFile
from guard.shell.functions import call_function
from guard.shell.grammar.simple import DECLARATIONS
from guard.shell.grammar.tree import Assignment, HereDocument, Node, Redirection, Simple
from guard.shell.machine import Machine
from guard.shell.marks import is_blank_but_for_holes
from guard.shell.nested import in_new_shell, in_this_shell, sourced
from guard.shell.saving import save
from guard.shell.scope import CWD
from guard.shell.streams import Wiring, joined, limited, wire

_IN_THIS_SHELL = frozenset(("command", "builtin", "noglob", "nocorrect"))
_JUMPS = frozenset(("break", "continue", "return"))


def mentions(written: str, redirections: Sequence[Redirection]) -> str:
    """All the text in which a command may name a variable."""
    targets = [redirection.target for redirection in redirections]
    return written + "".join(target.body for target in targets if isinstance(target, HereDocument) and target.expands)


def run_plain(machine: Machine, node: Node, stdin: Stream) -> bool:
    """The short way for the commonest command: a program with bare words, which leaves the shell's state alone."""
    scope = machine.scope
    if not (isinstance(node, Simple) and node.argv) or scope.branched:
        return False
    if (first := node.argv[0]) in _OF_THE_SHELL or first in scope.functions or first in machine.aliases:
        return False
    outer, machine.written = machine.written, node.written
    call = ShellCall(node.argv, scope.text(CWD), scope.environment() if scope.exported else {}, stdin, scope.remote)
    _execute(machine, call, (), in_shell=False)
    machine.written = outer
    return True


def run_simple(machine: Machine, node: Simple) -> None:
    written = mentions(node.written, node.redirections) if node.redirections else node.written
    machine.context.spend(len(written) // 64)
    for _ in machine.variants(written) if machine.scope.branched or "${" in written else (None,):
        argv = _words(machine, node)
        settings = assign_all(machine, node.assignments, temporary=bool(argv)) if node.assignments else None
        call = machine.here(tuple(argv))
        if settings:
            call = replace(call, env={**call.env, **settings})
        if not node.redirections:
            if argv:
                _dispatch(machine, call, (), node)
            continue
        wiring = wire(
            node.redirections, call, machine.expander, piped=bool(machine.stages) and machine.stdout is not None
        )
        if wiring.stdin is not call.stdin:
            call = ShellCall(call.argv, call.cwd, call.env, wiring.stdin, call.remote)
        outer = divert(machine, wiring)
        if argv:
            _dispatch(machine, call, tuple(wiring.redirects), node)
        elif wiring.redirects:
            command = machine.list_command(call, tuple(wiring.redirects))
            _print(machine, call.running("cat"), command)  # `$(< file)`
        restore(machine, wiring, call, outer)
        if argv == ["exec"]:
            machine.stdin = wiring.stdin


def divert(machine: Machine, wiring: Wiring) -> list[Stream] | None:
    """Start collecting the output that goes to a file. Returns the collector to put back."""
    outer = machine.stdout
    if wiring.saved_to is not None:
        machine.stdout = None if wiring.saved_to == "/dev/null" else []
    return outer


def restore(machine: Machine, wiring: Wiring, call: ShellCall, outer: list[Stream] | None) -> None:
    printed, machine.stdout = machine.stdout, outer
    if wiring.saved_to is not None and printed is not None:
        stream = joined(printed, machine.context)
        save(call, wiring.saved_to, machine.context.read(stream), machine.context, append=wiring.appends)
        machine.feed(wiring.saved_to, stream)


def _words(machine: Machine, node: Simple) -> list[str]:
    argv: list[str] = []
    for word in node.words:
        if not isinstance(word, Assignment):
            argv += machine.expander.words(word)
        elif argv and argv[0] in DECLARATIONS and (word.array or word.append or word.index):
            if _SPECIAL.get(argv[0]) is _local and "-g" not in argv:
                machine.make_local(word.name)
            assign(machine, word)
            argv.append(word.name)
        else:
            value = " ".join(machine.expander.text(token) for token in word.values)
            argv.append(f"{word.name}{'+' * word.append}={f'({value})' if word.array else value}")
    return argv


def _dispatch(machine: Machine, call: ShellCall, redirects: tuple[Redirect, ...], node: Simple) -> None:
    """A name may be an alias or a function before it is a builtin or a program."""
    first = call.argv[0]
    if first in machine.aliases:
        # Whether aliases are on depends on the shell, so the command is followed both ways.
        text = machine.aliases.pop(first)
        machine.run_text(f"{text} {shlex.join(call.argv[1:])}")
        machine.aliases[first] = text
    functions = machine.scope.functions.get(first, (None,))
    for function in functions:
        if function:
            call_function(machine, function, call)
    if None not in functions:
        if redirects:
            machine.list_command(call.running(), redirects)
    elif node.words[0] == (first,) and is_blank_but_for_holes(first) and _is_code(machine, first):
        # The unknown part was put into a script before that was parsed, so it is code and not a program's name.
        machine.list_command(call.running("eval", *call.argv), redirects, Plan(code=first))
    else:
        _execute(machine, call, redirects, in_shell=True)


def _is_code(machine: Machine, word: str) -> bool:
    hole = machine.context.holes.get(word)
    return not (hole and (hole.found or hole.has_default))


def _execute(machine: Machine, call: ShellCall, redirects: tuple[Redirect, ...], *, in_shell: bool) -> None:
    context, name = machine.context, call.name
    if not name and (hole := context.holes.get(call.argv[0])) and hole.has_default:
        return  # `${PYTHON:-python3}` is taken to be its default, or a program like it
    special = _SPECIAL.get(call.argv[0]) if in_shell else None
    plan = special(machine, call) if special else plan_for(call, name, context)
    command = machine.list_command(call, redirects, plan, name)
    if in_shell and (builtin := BUILTINS.get(call.argv[0])):
        builtin(call, machine.scope, context)
    record_files(call, command, context)
    for path in call.argv if machine.readers else ():
        machine.feed(path, call.stdin if name == "tee" else Stream(sources=(command,)))
    if machine.stdout is not None and not (plan.wraps and plan.steps):
        _print(machine, call, command)
    for step in plan.steps:
        outer = machine.assembled
        machine.assembled = isinstance(step, ShellCall) and (outer or call.argv[-len(step.argv) :] != step.argv)
        context.enclosing.append(command)
        _take(machine, step, plan.within, in_shell=bool(special) or (in_shell and name in _IN_THIS_SHELL))
        context.enclosing.pop()
        machine.assembled = outer


def _take(machine: Machine, step: Step, file: ScriptFile | None, *, in_shell: bool) -> None:
    context = machine.context
    outer = context.within, machine.stdout, machine.script_stdout
    if file := (isinstance(step, Script) and step.within) or file:
        context.within, machine.script_stdout = file, machine.stdout
    if (step.call if isinstance(step, Script) else step).captured:
        machine.stdout = []
    if isinstance(step, ShellCall):
        machine.descend()
        if step.argv:
            _execute(machine, step, (), in_shell=in_shell)
        machine.depth -= 1
    elif not in_shell:
        in_new_shell(machine, step)
    elif file:
        sourced(machine, step, file)
    else:
        in_this_shell(machine, step)
    context.within, machine.stdout, machine.script_stdout = outer


def _print(machine: Machine, call: ShellCall, command: Command) -> None:
    if machine.stdout is None or is_silent(command):
        return
    context = machine.context
    stream = output_of(call, context)
    fed_by = list(call.stdin.sources)
    for word in command.words:
        fed_by += word.sources
    if stream.text:
        context.spend(len(stream.text) // 256)
        fed_by += context.holes.sources(stream.text)
    sources = limited([command, *fed_by], context) if fed_by else (command,)
    machine.stdout.append(Stream(stream.text, stream.file, sources, stream.paths))


def _eval(machine: Machine, call: ShellCall) -> Plan:
    return evaluated(" ".join(call.argv[1 + (call.argv[1:2] == ("--",)) :]), call.running(), machine.context)


def _source(machine: Machine, call: ShellCall) -> Plan:
    operands = call.argv[1 + (call.argv[1:2] == ("--",)) :]
    operands = operands or ("-",) * (machine.scope.dialect == "fish")
    return source_file(call.running(*operands), machine.context) if operands else RUNS_NOTHING


def _trap(machine: Machine, call: ShellCall) -> Plan:
    """A trap is followed when its shell ends, by when the variables in it are set."""
    operands = call.argv[1 + (call.argv[1:2] == ("--",)) :]
    if len(operands) < 2 or operands[0].startswith("-"):
        return RUNS_NOTHING
    machine.traps.append(operands[0])
    if "DEBUG" in operands or "ERR" in operands:
        machine.run_traps()
    return Plan()


def _alias(machine: Machine, call: ShellCall) -> Plan:
    if "-g" in call.argv:
        machine.context.doubt("one of zsh's global aliases may stand for any word")
    machine.aliases |= dict(text.split("=", 1) for text in call.argv[1:] if "=" in text)
    return RUNS_NOTHING


def _hash(machine: Machine, call: ShellCall) -> Plan:
    """`hash -p /bin/rm ls` gives a name to another program, as an alias does."""
    if call.argv[1:2] == ("-p",):
        machine.aliases |= dict.fromkeys(call.argv[3:], shlex.join(call.argv[2:3]))
    return RUNS_NOTHING


def _local(machine: Machine, call: ShellCall) -> Plan:
    for text in call.argv[1:] if "-g" not in call.argv else ():
        if (name := text.partition("=")[0]).isidentifier():
            machine.make_local(name)
    return RUNS_NOTHING


def _leave(machine: Machine, call: ShellCall) -> Plan:
    if call.argv[0] in _JUMPS:
        machine.jumps.append(machine.fork())
    machine.scope.left = True
    return RUNS_NOTHING


_SPECIAL: dict[str, Callable[[Machine, ShellCall], Plan]] = {
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("local", "declare", "typeset"), _local),
    **dict.fromkeys(("exit", *_JUMPS), _leave),
    "alias": _alias,
    "eval": _eval,
    "hash": _hash,
    "trap": _trap,
}
_OF_THE_SHELL = frozenset((*_SPECIAL, *BUILTINS, *_IN_THIS_SHELL, "exec"))
