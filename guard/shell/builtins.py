"""The builtins that change a shell's state."""

from collections.abc import Callable

from guard.shell.call import Context, ShellCall
from guard.shell.expansion import split_at
from guard.shell.folders import cd, popd, pushd
from guard.shell.grammar.simple import DECLARATIONS
from guard.shell.marks import is_known
from guard.shell.options import Syntax
from guard.shell.printing import formatted
from guard.shell.scope import ARGUMENTS, Scope

_FLAGS = Syntax(stop=True)
_READ = Syntax("-a -d -i -n -N -p -t -u", stop=True)
_MAPFILE = Syntax("-d -n -O -s -u -C -c", stop=True)
_PRINTF = Syntax("-v", stop=True)
_SET = Syntax("-o -A", stop=True)


def _declare(call: ShellCall, scope: Scope, context: Context) -> None:
    """The assignments that are written out have been made. This is for the flags and for `export "$pair"`."""
    arguments = call.parse(_FLAGS)
    if arguments.has("-f", "-F", "-p"):
        return
    for text in arguments.texts:
        name, equals, value = text.partition("=")
        if not name.isidentifier():
            continue
        if equals:
            scope.set(name, value)
        if call.name == "readonly" or arguments.has("-r"):
            context.spend(len(scope.unsure) // 16)
            scope.unsure |= {name}
        if call.name != "export" and arguments.has("-n") and value.isidentifier():
            scope.unsure |= {name, value}
            scope.set(value, context.holes.unknown("$" + value))
        if call.name == "export" and arguments.has("-n"):
            scope.exported -= {name}
        elif call.name == "export" or arguments.has("-x"):
            scope.exported |= {name}
        elif arguments.has("-n", "-i", "-l", "-u", "-A"):
            scope.set(name, context.holes.unknown("$" + name))


def _unset(call: ShellCall, scope: Scope, context: Context) -> None:
    arguments = call.parse(_FLAGS)
    for name in arguments.texts:
        if not arguments.has("-v"):
            scope.functions.pop(name, None)
        if name.isidentifier() and not arguments.has("-f"):
            scope.set(name)
        elif name[:1].isalpha():
            scope.forget(name.partition("[")[0])


def _set(call: ShellCall, scope: Scope, context: Context) -> None:
    arguments = call.parse(_SET)
    options = [word.text for word in arguments.values("-o")]
    scope.exports_all |= arguments.has("-a") or "allexport" in options
    scope.exits_on_error |= arguments.has("-e") or "errexit" in options
    if (array := arguments.value("-A")) and array.text.isidentifier():  # zsh's `set -A list a b`
        scope.set(array.text, *arguments.texts)
    elif arguments.texts and arguments.texts[0].startswith("+") and arguments.dashes is None:
        scope.exports_all &= "a" not in arguments.texts[0] and "allexport" not in arguments.texts
        scope.exits_on_error &= "e" not in arguments.texts[0] and "errexit" not in arguments.texts
    elif arguments.dashes is not None or arguments.texts:
        scope.set(ARGUMENTS, scope.text(ARGUMENTS) or "sh", *arguments.texts)


def _setopt(call: ShellCall, scope: Scope, context: Context) -> None:
    options = [text.lower().replace("_", "") for text in call.argv]
    scope.exits_on_error |= "errexit" in options
    context.extended_globs |= "extendedglob" in options


def _shift(call: ShellCall, scope: Scope, context: Context) -> None:
    count = call.argv[1] if len(call.argv) > 1 else "1"
    arguments = scope.get(ARGUMENTS)
    if arguments and count.isdecimal() and len(count) < 9:
        scope.set(ARGUMENTS, arguments[0], *arguments[1 + int(count) :])
    else:
        scope.forget(ARGUMENTS)


def _read(call: ShellCall, scope: Scope, context: Context) -> None:
    """A name may get any line of the input, since a loop comes back for the next."""
    arguments = call.parse(_READ)
    array = next(iter(arguments.operands), None) if arguments.has("-A") else arguments.value("-a")
    names = [array.text] if array else [name for name in arguments.texts if name.isidentifier()] or ["REPLY"]
    text = context.read(call.stdin)
    if arguments.has("-u", "-n", "-N") or (arguments.has("-d") and call.stdin.paths is None):
        text = context.holes.unknown("$" + names[0], call.stdin.sources)
    separators = call.env.get("IFS", scope.text("IFS"))
    rows = [
        [field for field in split_at(line, " \t" if separators is None else separators) if field]
        for line in dict.fromkeys(text.removesuffix("\n").split("\n"))
    ]
    affordable = context.afford(len(rows) * len(names))
    for position, name in enumerate(filter(str.isidentifier, names)):
        unknown = context.holes.unknown("$" + name, call.stdin.sources or context.holes.sources(text))
        if not affordable or (call.stdin.text is None and call.stdin.paths is None):
            scope.set(name, unknown)
            continue
        end = None if position == len(names) - 1 else position + 1
        joiner = (separators or " ")[0]
        values = [
            tuple(row) if array else (joiner.join(row[position:end]) or ("" if all(map(is_known, row)) else unknown),)
            for row in rows
        ]
        scope.variables[name] = tuple(dict.fromkeys(values))
        scope.branched |= len(values) > 1


def _mapfile(call: ShellCall, scope: Scope, context: Context) -> None:
    name = next(filter(str.isidentifier, call.parse(_MAPFILE).texts), "MAPFILE")
    scope.set(name, *context.read(call.stdin).removesuffix("\n").split("\n"))


def _printf(call: ShellCall, scope: Scope, context: Context) -> None:
    arguments = call.parse(_PRINTF)
    if (name := arguments.value("-v")) and name.text.isidentifier():
        text = formatted(arguments.texts, context)
        scope.set(name.text, context.holes.unknown("$" + name.text) if text is None else text)


def _forget_named(call: ShellCall, scope: Scope, context: Context) -> None:
    for text in call.argv[1:]:
        if (name := text.partition("=")[0].rstrip("+- ")).isidentifier():
            scope.forget(name)


BUILTINS: dict[str, Callable[[ShellCall, Scope, Context], None]] = {
    **dict.fromkeys(DECLARATIONS, _declare),
    "cd": cd,
    "chdir": cd,
    "getopts": _forget_named,
    "let": _forget_named,
    "mapfile": _mapfile,
    "popd": popd,
    "printf": _printf,
    "pushd": pushd,
    "read": _read,
    "readarray": _mapfile,
    "set": _set,
    "setopt": _setopt,
    "shift": _shift,
    "unset": _unset,
}
