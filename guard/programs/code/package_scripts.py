"""The scripts of a `package.json` that a package manager or a task runner would start."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from guard.programs.code.manifests import Manifest, members, nearest
from guard.programs.spec import Program
from guard.shell.call import Context, Script, ShellCall, resolve
from guard.shell.files import entered
from guard.shell.marks import inert, is_known, is_literal
from guard.shell.options import Arguments

_RUN = ("run", "run-script", "rum", "urn")
_INSTALL = ("install", "i", "ci")
_ON_INSTALL = ("install", "prepare")
_NPM_SHORTCUTS = {"t": "test", "tst": "test"} | {name: name for name in ("test", "start", "stop", "restart")}
_OWN_COMMANDS = frozenset("add remove exec dlx x link why outdated audit init create config info list ls".split())
_BUNS_OWN = frozenset(("test", "build"))
_EVERY_PACKAGE = ("-r", "--recursive", "--workspaces", "--ws", "-A", "--all")
_LETTERS = re.compile(r"[\w:]*+")


@dataclass(frozen=True, slots=True)
class _Wanted:
    names: Sequence[str]
    """Globs."""
    arguments: Sequence[str] = ()
    packages: Sequence[str] = ()
    """Picks packages of the workspace. Without any, the nearest is meant."""
    hooks: bool = True
    """The `pre` and `post` scripts run too."""


def npm(call: ShellCall, context: Context, program: Program) -> list[Script]:
    """npm takes its own options anywhere before a `--`."""
    words = ["--ws" if word == "-ws" else word for word in call.argv]
    arguments = call.running(*words).parse(program.syntax)
    command, *rest = arguments.texts or ("",)
    call = call.inside(arguments.value(*program.folder.split()))
    if command in _INSTALL and not rest:
        return _on_install(call, context, arguments)
    words = rest if command in _RUN else [_NPM_SHORTCUTS[command], *rest] if command in _NPM_SHORTCUTS else []
    packages = _packages(arguments, "-w", "--workspace")
    return _scripts(call, context, _Wanted(words[:1], words[1:], packages, not arguments.has("--ignore-scripts")))


def by_name(call: ShellCall, context: Context, program: Program) -> list[Script]:
    """pnpm, Yarn and Bun need no `run`, and give the script all that follows its name."""
    packages: list[str] = []
    explicit = False
    while True:
        arguments = call.parse(program.leading)
        call = call.inside(arguments.value("--cwd", "-C", "--dir", "--prefix"))
        packages += _packages(arguments, "-F", "--filter")
        command, *rest = arguments.texts or ("install" if program.name == "yarn" else "",)
        if explicit or command not in (*_RUN, "workspace", "workspaces", "foreach", "recursive"):
            break
        if command == "workspace":
            packages, rest = rest[:1], rest[1:]
        elif command not in _RUN:
            packages = packages or ["*"]
        explicit, call = command in _RUN, call.running(command, *rest)
    if not explicit and command in _INSTALL:
        return _on_install(call, context, call.parse(program.syntax))
    if not explicit and (command in _OWN_COMMANDS or (program.name == "bun" and command in _BUNS_OWN)):
        return []
    if len(command) > 2 and command[0] == "/" == command[-1]:  # pnpm's regular expression, read loosely
        command = "*" if "|" in command else f"*{max(_LETTERS.findall(command), key=len)[:-1]}*"
    name = command if explicit else _NPM_SHORTCUTS.get(command, command)
    return _scripts(call, context, _Wanted([name], rest[rest[:1] == ["--"] :], packages))


def node(call: ShellCall, context: Context, program: Program) -> list[Script]:
    if not any(word.startswith("--run") for word in call.argv):
        return []
    arguments = call.parse(program.syntax_with("--run", stop=True))
    return _scripts(
        call, context, _Wanted([word.text for word in arguments.values("--run")], arguments.texts, hooks=False)
    )


def several(call: ShellCall, context: Context, program: Program) -> list[Script]:
    """As `run-s lint 'build:*'`, or `concurrently npm:lint`."""
    texts = call.parse(program.syntax).texts
    if program.name == "concurrently":
        texts = tuple(text.partition(":")[2] for text in texts if text.startswith(("npm:", "pnpm:", "yarn:", "bun:")))
    return _scripts(call, context, _Wanted([text.partition(" ")[0] for text in texts]))


def across(call: ShellCall, context: Context, program: Program) -> list[Script]:
    """As `turbo run build` and `lerna run build`, in each package of the workspace."""
    arguments = call.parse(program.syntax_with("-F --filter --scope"))
    if any(name.startswith("--dry") for name, _ in arguments.options) or not (
        program.name == "turbo" or arguments.texts[:1] == ("run",)
    ):
        return []
    names = [text.rpartition("#")[2] for text in arguments.texts[: arguments.dashes] if text != "run"]
    return _scripts(call, context, _Wanted(names, packages=_packages(arguments, "-F", "--filter", "--scope") or ["*"]))


def _packages(arguments: Arguments, *options: str) -> list[str]:
    return [word.text for word in arguments.values(*options)] or ["*"] * arguments.has(*_EVERY_PACKAGE)


def _on_install(call: ShellCall, context: Context, arguments: Arguments) -> list[Script]:
    """An install is nobody's request for these scripts, so they count only if their file was changed."""
    manifest = None if arguments.has("--ignore-scripts", "-g", "--global") else nearest(call, context)
    return _scripts(call, context, _Wanted(_ON_INSTALL)) if manifest and manifest.is_changed(call, context) else []


def _scripts(call: ShellCall, context: Context, wanted: _Wanted) -> list[Script]:
    if not wanted.names or not (manifest := nearest(call, context)):
        return []
    manifests = [manifest]
    if wanted.packages:
        manifests = [each for each in members(manifest, call, context) if _is_picked(each, wanted.packages, call)]
    return [script for each in manifests for script in _in_package(each, call, context, wanted)]


def _is_picked(manifest: Manifest, selectors: Sequence[str], call: ShellCall) -> bool:
    """A selector that reaches along dependencies or history may pick any package."""
    for selector in map(inert, selectors):
        if not is_known(selector) or "..." in selector or not set(selector).isdisjoint("[{!"):
            return True
        folder = resolve(call.cwd, selector) or ""
        if fnmatchcase(manifest.name, selector) or fnmatchcase(posixpath.basename(manifest.name), selector):
            return True
        if fnmatchcase(manifest.folder, folder) or manifest.folder.startswith(folder + "/"):
            return True
    return False


def _in_package(manifest: Manifest, call: ShellCall, context: Context, wanted: _Wanted) -> Iterator[Script]:
    given = "".join(" " + (shlex.quote(word) if is_literal(word) else f'"{word}"') for word in wanted.arguments)
    for glob in map(inert, wanted.names):
        context.spend(len(manifest.scripts) // 16)
        for name in [name for name in manifest.scripts if fnmatchcase(name, glob)] or [glob] * (glob in _ON_INSTALL):
            for entry in ("pre" + name, name, "post" + name) if wanted.hooks else (name,):
                text = entry in manifest.scripts and manifest.scripts[entry] + given * (entry == name)
                if text and (within := entered(call.running(), manifest.path, text, context, entry)):
                    yield replace(call.inside(manifest.folder).script(text, dialect="bash"), within=within)
