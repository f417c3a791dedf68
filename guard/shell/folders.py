"""`cd` and its kin, and what follows when the folder is not there."""

import posixpath
import re

from guard.shell.call import Context, ShellCall, resolve
from guard.shell.command import Command
from guard.shell.marks import is_literal
from guard.shell.options import Syntax
from guard.shell.scope import FOLDER_STACK, Scope

_FLAGS = Syntax(stop=True)
_MAKE_NO_FOLDER = frozenset("cd pushd ls echo printf cat find grep du stat rm rmdir".split())
_LOOKED_BACK = 128
_MOVES = re.compile(r"(?<![\w-])(?:cd|pushd|sl|set-location|push-location)\s", re.IGNORECASE)


def cd(call: ShellCall, scope: Scope, context: Context) -> None:
    operands = call.parse(_FLAGS).texts
    target = scope.text("OLDPWD") if operands == ("-",) else operands[0] if operands else scope.text("HOME")
    searched = target and "CDPATH" in (*scope.variables, *call.env) and not target.startswith(("/", "."))
    physical = target and "-P" in call.argv and ".." in target.lstrip("./")
    stacked = call.argv[-1][:1] in ("+", "-") and call.argv[-1][1:].isdecimal()  # zsh's `cd -2`
    folder = None if target is None or searched or physical or stacked else resolve(call.cwd, target)
    if len(operands) == 2 and call.cwd and operands[0] in call.cwd and context.as_zsh(scope.dialect):
        folder = resolve("/", call.cwd.replace(*operands, 1))
    scope.move(folder)
    if folder and call.cwd and not (scope.exits_on_error or call.remote) and _is_missing(folder, context):
        context.strays[folder] = context.strays.get(call.cwd, call.cwd)
    elif folder:
        context.strays.pop(folder, None)


def pushd(call: ShellCall, scope: Scope, context: Context) -> None:
    arguments = call.parse(_FLAGS)
    stack = scope.get(FOLDER_STACK) or ()
    if arguments.options or not arguments.texts or arguments.texts[0].startswith("+"):
        scope.forget(FOLDER_STACK)
        if not arguments.has("-n"):
            scope.move(None)
        return
    scope.set(FOLDER_STACK, *stack[-64:], call.cwd or "")
    cd(call, scope, context)


def popd(call: ShellCall, scope: Scope, context: Context) -> None:
    stack = scope.get(FOLDER_STACK) if len(call.argv) == 1 else None
    scope.move(stack[-1] or None if stack else None)
    scope.set(FOLDER_STACK, *(stack or ())[:-1])


def _is_missing(folder: str, context: Context) -> bool:
    """By the disk, unless the text has just made it, tested for it or deleted it."""
    disk = context.disk
    if disk is None or not is_literal(folder) or "XXX" in folder or folder in context.tested:  # `XXX`: from `mktemp`
        return False
    absent: list[str] = []
    path = folder
    while path != "/" and context.afford(1) and not disk.is_folder(path):
        path, name = posixpath.split(path)
        absent.append(name)
    recent = context.commands[-_LOOKED_BACK:]
    context.spend(len(recent) // 16)
    for command in reversed(recent):
        if command.name == "mkdir":
            if any(f"{made}/".startswith(folder + "/") for made in _paths(command)):
                return False
        elif command.name in ("rm", "rmdir") and folder in _paths(command):
            return True
        elif command not in context.enclosing and _may_make(command, absent):
            return False
    return bool(absent)


def _may_make(command: Command, names: list[str]) -> bool:
    """As `git clone` does, or a test. An earlier `sh -c` may name the folder only in a `cd` of its own."""
    if command.name in _MAKE_NO_FOLDER:
        return False
    return any(name in word.text for name in names for word in command.args) and not _MOVES.search(str(command))


def _paths(command: Command) -> list[str | None]:
    return [resolve(command.cwd, word.text) for word in command.args]
