"""What a program prints or saves, as far as its arguments and input tell."""

import os
import posixpath
from dataclasses import replace

from guard.programs.spec import Program
from guard.shell.call import Context, ShellCall, Stream, resolve
from guard.shell.command import Command, Found
from guard.shell.marks import STAR, Hole, is_known, is_literal, without_marks
from guard.shell.operators import without_suffix
from guard.shell.printing import echoed, formatted
from guard.shell.saving import copy, save

_ONLY_NAMES = frozenset("-1 -a -A -d -t -r -S".split())
"""With these options, `ls` prints nothing else."""


def tee_saves(call: ShellCall, context: Context, program: Program, command: Command) -> None:
    arguments = call.parse(program.syntax)
    for path in arguments.texts:
        save(call, path, context.read(call.stdin), context, append=arguments.has("-a", "--append"))


def copy_saves(call: ShellCall, context: Context, program: Program, command: Command) -> None:
    paths = call.parse(program.syntax).texts
    if len(paths) == 2:
        copy(call, paths[0], paths[1], context)
        copy(call, paths[0], posixpath.join(paths[1], posixpath.basename(paths[0])), context)


def echo(call: ShellCall, context: Context, program: Program) -> str:
    return echoed(call.argv[1:])


def zsh_print(call: ShellCall, context: Context, program: Program) -> str | None:
    arguments = call.parse(program.syntax)
    return None if arguments.has("-f") else ("\n" if arguments.has("-l") else " ").join(arguments.texts) + "\n"


def printf(call: ShellCall, context: Context, program: Program) -> str | None:
    return formatted(call.argv[1 + (call.argv[1:2] == ("--",)) :], context)


def pwd(call: ShellCall, context: Context, program: Program) -> str | None:
    return call.cwd and call.cwd + "\n"


def tee(call: ShellCall, context: Context, program: Program) -> Stream:
    return call.stdin


def yes(call: ShellCall, context: Context, program: Program) -> str:
    return (" ".join(call.argv[1:]) or "y") + "\n"


def cat(call: ShellCall, context: Context, program: Program) -> Stream | None:
    arguments = call.parse(program.syntax)
    if arguments.options:
        return None
    if arguments.texts in ((), ("-",), ("/dev/stdin",)):
        return call.stdin
    texts = [call.stdin.text if path == "-" else context.content(call, path) for path in arguments.texts]
    if all(text is None for text in texts):
        return Stream(file=arguments.texts[0]) if len(texts) == 1 else None
    return Stream("".join(context.holes.unknown("$(cat …)") + "\n" if text is None else text for text in texts))


def mktemp(call: ShellCall, context: Context, program: Program) -> str:
    arguments = call.parse(program.syntax)
    template = arguments.texts[0] if arguments.texts else "tmp.XXXXXXXXXX"
    template += str(context.temp_names or "")  # two files must not be taken for one
    context.temp_names += 1
    if folder := arguments.value("-p", "--tmpdir"):
        return f"{folder.text}/{template}\n"
    in_temp = not arguments.texts or arguments.has("-t", "--tmpdir")
    return f"{call.env.get('TMPDIR', '/tmp')}/{template}\n" if in_temp else template + "\n"


def git(call: ShellCall, context: Context, program: Program) -> str | None:
    root = context.root
    if not root or call.remote or not f"{call.cwd}/".startswith(root + "/"):
        return None
    if call.argv[1:] == ("rev-parse", "--show-toplevel"):
        return root + "\n"
    git_folders = ("--git-dir", "--absolute-git-dir", "--git-common-dir")
    return (
        root + "/.git\n"
        if len(call.argv) == 3 and call.argv[1] == "rev-parse" and call.argv[2] in git_folders
        else None
    )


def dirname(call: ShellCall, context: Context, program: Program) -> str | None:
    paths = call.parse(program.syntax).texts
    if len(paths) != 1 or not is_known(posixpath.basename(path := paths[0].rstrip("/") or "/")):
        return None
    return (posixpath.dirname(path) or ".") + "\n"


def basename(call: ShellCall, context: Context, program: Program) -> str | None:
    arguments = call.parse(program.syntax)
    if arguments.options or not arguments.texts:
        return None
    name = posixpath.basename(arguments.texts[0].rstrip("/"))
    stem = without_suffix(name, "".join(arguments.texts[1:2])) if is_known(name) else None
    return stem and stem + "\n"


def realpath(call: ShellCall, context: Context, program: Program) -> str | None:
    arguments = call.parse(program.syntax)
    resolves = program.name == "realpath" or arguments.has("-f", "-e", "-m")
    if not resolves or len(arguments.texts) != 1 or arguments.has("--relative-to", "--relative-base"):
        return None
    path = resolve(call.cwd, arguments.texts[0])
    if path and is_literal(path) and path.isprintable() and not call.remote and context.afford(path.count("/")):
        path = without_marks(os.path.realpath(path))
    return path and path + "\n"


def which(call: ShellCall, context: Context, program: Program) -> str | None:
    arguments = call.parse(program.syntax)
    if len(arguments.texts) != 1 or (call.name != "which" and not arguments.has("-v", "-p", "-P")):
        return None
    name = arguments.texts[0]
    return (name if "/" in name else f"{context.holes.unknown('$PATH')}/{name}") + "\n"


def ls(call: ShellCall, context: Context, program: Program) -> Stream | None:
    arguments = call.parse(program.syntax)
    paths, options = arguments.texts, dict(arguments.options).keys()
    if not options <= _ONLY_NAMES:
        return None
    if "-d" in options:
        return Stream(paths=paths)
    if paths in ((), (".",)):
        return Stream(paths=(STAR,))
    return Stream(paths=paths) if not any(map(is_literal, paths)) and all(map(is_known, paths)) else None


def reordered(call: ShellCall, context: Context, program: Program) -> Stream | None:
    return None if call.parse(program.syntax).texts else Stream(paths=call.stdin.paths)


def narrowed(call: ShellCall, context: Context, program: Program) -> Stream | None:
    """Some of a listing's lines."""
    if call.stdin.paths is None or len((arguments := call.parse(program.syntax)).texts) > program.name.endswith(
        ("grep", "rg")
    ):
        return None
    if arguments.has("-v", "--invert-match"):
        return Stream(paths=call.stdin.paths)  # sparing a few still takes the rest
    paths = []
    for path in call.stdin.paths:
        if (hole := context.holes.get(path)) and hole.found:
            paths.append(context.holes.mark(replace(hole, found=Found(True, hole.found.names))))
        elif posixpath.basename(path.rstrip("/")) == STAR:
            root = posixpath.dirname(path.rstrip("/")) or "."
            paths.append(context.holes.mark(Hole(root, found=Found(filtered=True))))
        else:
            paths.append(path)
    return Stream(paths=tuple(paths))


def user(call: ShellCall, context: Context, program: Program) -> str | None:
    asks_name = call.argv[1:] in (((),) if call.name == "whoami" else (("-un",), ("-nu",)))
    return posixpath.basename(context.home) + "\n" if asks_name and not call.remote else None
