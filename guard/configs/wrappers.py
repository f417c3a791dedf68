"""Programs that only pass a command on: shells, `cmd /c`, `env` and their like."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, takewhile

from guard.configs.runners import RUNNERS, SHELLS, Runner
from guard.configs.variables import REFERENCE

POWERSHELLS = frozenset({"powershell", "pwsh"})

# How each wrapper reads its options, and how many operands of its own stand before the command.
_PREFIXES = {
    "env": (Runner("command", "-i --ignore-environment", "-u --unset"), 0),
    "exec": (Runner("command"), 0),
    "nohup": (Runner("command"), 0),
    "nice": (Runner("command", values="-n --adjustment"), 0),
    "stdbuf": (Runner("command", values="-i -o -e"), 0),
    "timeout": (Runner("command", "--foreground", "-s --signal -k --kill-after"), 1),
}
_GUARD_LAUNCH = Runner("command", values="--allow-arg --allow-env --pinned --lock")
NAMES = frozenset({"cmd", *POWERSHELLS, *SHELLS, *_PREFIXES})

_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "c:/windows/system32")
_OPERATORS = ";&|<>()\n"


@dataclass(frozen=True)
class Script:
    commands: tuple[tuple[str, ...], ...]
    plain: bool
    """It is one command, and all of it can be read."""


def program_name(command: str) -> str:
    """`C:\\nodejs\\NPX.cmd` is `npx`, and `python3.12` is `python`."""
    name = command.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    return unversioned if (unversioned := name.rstrip("0123456789.")) in ("python", "pypy") else name


def is_system_program(command: str) -> bool:
    folder, slash, _ = command.replace("\\", "/").rpartition("/")
    return (folder.lower() if ":" in folder else folder or slash) in _SYSTEM_FOLDERS


def behind(command: str, args: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]] | None:
    """The variables that a wrapper sets, and the command that it runs."""
    name = program_name(command)
    if name == "guard" and args[:1] == ("launch",):
        syntax, own, args = _GUARD_LAUNCH, 0, args[1:]
    elif name in _PREFIXES:
        syntax, own = _PREFIXES[name]
    else:
        return None
    options, operands = syntax.parse(args)
    settings = list(takewhile(lambda word: "=" in word[1:], operands)) if name == "env" else []
    words = operands[own + len(settings) :]
    if not words or any(option not in syntax.neutral for option, _ in options):
        return None
    return assignments(settings), words


def assignments(words: Iterable[str]) -> dict[str, str]:
    return {name: value for name, equals, value in (word.partition("=") for word in words) if equals}


def script_of(command: str, args: Sequence[str]) -> Script | None:
    """The script that a shell is given in its arguments."""
    name = program_name(command)
    if name == "cmd":
        return _cmd_script(args)
    if name in POWERSHELLS:
        return _powershell_script(name, args)
    if name == "env" and args and args[0] in ("-S", "--split-string"):
        return read_script(" ".join(args[1:]))
    if name not in SHELLS:
        return None
    options, operands = RUNNERS[name].parse(args)
    given = {option for option, _ in options}
    if not given & {"-c", "--command"}:
        return None
    script = read_script(operands[0] if operands else "")
    return Script(script.commands, script.plain and len(operands) == 1 and given <= {"-c", *RUNNERS[name].neutral})


def read_script(text: str) -> Script:
    """Splits at the shell's operators. That is enough to tell one plain command from anything more."""
    lexer = shlex.shlex(text.strip().removesuffix(" 2>/dev/null"), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return Script((), plain=False)
    runs = groupby(words, key=lambda word: bool(word) and not word.strip(_OPERATORS))
    commands = tuple(tuple(run) for is_operator, run in runs if not is_operator)
    single = len(commands) == 1 and len(commands[0]) == len(words)
    return Script(commands, single and "$(" not in text and "`" not in text and _is_named(commands[0]))


def _is_named(words: Sequence[str]) -> bool:
    """Whether the program is spelled out, not left to a variable or to `eval`."""
    program = next(dropwhile(lambda word: word == "exec" or "=" in word, words), "")
    return program not in ("", "eval") and not REFERENCE.search(program.rpartition("/")[2])


def _cmd_script(args: Sequence[str]) -> Script | None:
    start = next((at for at, word in enumerate(args) if word.lower().lstrip("/")[:1] in "ck" and word[:1] == "/"), None)
    if start is None:
        return None
    words = [word for word in (args[start].lstrip("/")[1:].strip(), *args[start + 1 :]) if word]
    if len(words) == 1:
        return read_script(words[0].replace("\\", "\\\\"))
    # A word with a space in it reaches cmd in quotes, unless a quote of its own ends them. Parentheses are harmless.
    if not words or any(c in word for word in words if " " not in word or '"' in word for c in "&|<>"):
        return Script(read_script(" ".join(words)).commands, plain=False)
    return Script((tuple(words),), _is_named(words))


def _powershell_script(name: str, args: Sequence[str]) -> Script | None:
    """PowerShell takes any prefix of an option's name, in any letter case."""
    words = iter(args)
    for word in words:
        option = word.lower().lstrip("-/") if word[:1] in "-/" and word.count("/") < 2 else ""
        if not option:
            is_file = name == "pwsh" or word.lower().endswith(".ps1")
            return None if is_file else read_script(" ".join((word, *words)).replace("\\", "\\\\"))
        if "command".startswith(option) or option in ("cwa", "commandwithargs"):
            return read_script(" ".join(words).replace("\\", "\\\\"))
        if "encodedcommand".startswith(option) or option == "ec":
            return Script((), plain=False)
        if "file".startswith(option):
            return None
        if option.startswith(("ex", "ep", "w", "inp", "o", "v", "conf", "set")):
            next(words, None)
    return None
