"""How each shell reads its arguments."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from guard.programs.code.sources import code_in, from_file, from_stdin, from_text, shell_reader
from guard.programs.spec import Program
from guard.shell.call import RUNS_NOTHING, Context, Plan, ShellCall, program_name
from guard.shell.grammar.parser import parse
from guard.shell.marks import is_blank_but_for_holes, without_marks

_LONG_VALUES = frozenset(("--rcfile", "--init-file"))
_LIKE_BASH = frozenset("sh bash dash ash rbash posh".split())
_POWERSHELL_OPTIONS = (
    "command file encodedcommand workingdirectory executionpolicy windowstyle outputformat inputformat"
    " configurationname settingsfile commandwithargs"
).split()
"""Those that take a value. Any prefix stands for the first that it fits."""
_POWERSHELL_SHORTHANDS = {
    "ec": "encodedcommand",
    "wd": "workingdirectory",
    "cwa": "command",
    "ep": "ex",
    "of": "o",
    "if": "inp",
}


def shell(call: ShellCall, context: Context, program: Program) -> Plan:
    flags, operands = _options(call.argv[1:])
    if ("n" in flags and flags.isdisjoint("i+")) or "--help" in flags or "--version" in flags:
        return RUNS_NOTHING
    stops = "e" in flags and "+" not in flags
    read = shell_reader("bash" if call.name in _LIKE_BASH else "posix", "set -e;" * stops)
    if "c" in flags or "--command" in flags:
        if not operands:
            return RUNS_NOTHING
        return from_text(operands[0], call.running(*(operands[1:] or call.argv[:1])), context, read)
    if "s" in flags or not operands:
        return from_stdin(call.running(call.argv[0], *operands), context, read)
    return from_file(call.running(*operands), context, read)


def fish(call: ShellCall, context: Context, program: Program) -> Plan:
    arguments, read = call.parse(program.leading), shell_reader("fish")
    if arguments.has("-n", "--no-execute", "-h", "--help", "-v", "--version"):
        return RUNS_NOTHING
    inner = call.running("fish", *arguments.texts)
    texts = [word.text for word in (*arguments.values("-C", "--init-command"), *arguments.values("-c", "--command"))]
    if arguments.has("-c", "--command"):
        return from_text("\n".join(texts), inner, context, read)
    plan = (
        from_file(call.running(*arguments.texts), context, read)
        if arguments.texts
        else from_stdin(inner, context, read)
    )
    return replace(plan, steps=[*(inner.running("fish", "-c", text) for text in texts), *plan.steps])


def powershell(call: ShellCall, context: Context, program: Program) -> Plan:
    read, words = shell_reader("powershell"), list(call.argv[1:])
    option = "command" if call.name == "powershell" else "file"
    while words and (name := _powershell_option(words[0])) is not None:
        words.pop(0)
        if name in ("command", "commandwithargs", "file", "encodedcommand"):
            option = name
            break
        if name and words:
            value = words.pop(0)
            call = call.inside(value if name == "workingdirectory" else None)
    if words in ([], ["-"]):
        return from_stdin(call.running("pwsh"), context, read)
    if option == "file":
        return from_file(call.running(words[0].replace("\\", "/"), *words[1:]), context, read)
    text = _decoded(words[0], context) if option == "encodedcommand" else " ".join(words)
    return from_text(text, call.running("pwsh"), context, read)


def _powershell_option(word: str) -> str | None:
    """Empty for a switch, and None for what is no option."""
    name = word.lstrip("-/\u2013\u2014").lower()
    if len(name) == len(word) or not name.isalpha():
        return None
    name = _POWERSHELL_SHORTHANDS.get(name, name)
    found = next((option for option in _POWERSHELL_OPTIONS if option.startswith(name)), "")
    return "" if name in ("i", "in", "s") else found


def _decoded(text: str, context: Context) -> str:
    try:
        return without_marks(base64.b64decode(text).decode("utf-16-le")).replace("\0", "").lstrip("\ufeff")
    except ValueError:
        return context.holes.unknown(text, context.holes.sources(text))


def cmd(call: ShellCall, context: Context, program: Program) -> Plan:
    """It has no parser here, but its plain commands read as bash's do."""
    words = list(dropwhile(lambda word: word.lower() not in ("/c", "/k"), call.argv))
    if len(call.argv) == 1:
        return from_stdin(call, context, _read_plain)
    return replace(from_text(" ".join(words[1:]), call, context, _read_plain), wraps=False)


def unlike_bash(call: ShellCall, context: Context, program: Program) -> Plan:
    """Nushell and its kin have no parser here either."""
    given = call.parse(program.syntax).value("-c", "--commands")
    return _read_plain(given.text, call) if given else RUNS_NOTHING


def _read_plain(text: str, call: ShellCall) -> Plan:
    return RUNS_NOTHING if "$" in text or parse(text)[1] else Plan([call.script(text, dialect="bash")])


def emulate(call: ShellCall, context: Context, program: Program) -> Plan:
    texts = [word.text for word in call.parse(program.syntax).values("-c")]
    return Plan([call.running("zsh", "-c", text) for text in texts]) if texts else RUNS_NOTHING


def by_path(call: ShellCall, context: Context) -> Plan:
    """A file that is run as a program. Without a `#!` line, the shell reads it."""
    if (text := code_in(call.argv[0], call, context)) is None:
        return RUNS_NOTHING
    if is_blank_but_for_holes(text) and not call.argv[0].endswith((".sh", ".ps1")):
        return RUNS_NOTHING  # as likely a binary as a script
    shebang = text.partition("\n")[0][2:].split() if text.startswith("#!") else []
    if shebang and program_name(shebang[0]):
        return Plan([call.acting_as(program_name(shebang[0]), *shebang[1:], *call.argv)], wraps=False)
    return from_file(call, context, shell_reader("powershell" if call.argv[0].endswith(".ps1") else "posix"))


def _options(words: Sequence[str]) -> tuple[set[str], Sequence[str]]:
    """A shell's options start with `+` as well, and `-c` takes the first operand, not the next word."""
    flags: set[str] = set()
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")):
        word = words[at]
        at += 1
        if word in ("-", "--"):
            break
        if word.startswith("--command="):
            return {"c"}, (word.partition("=")[2], *words[at:])
        if word.startswith("--"):
            flags.add(word)
            at += word in _LONG_VALUES
        else:
            flags |= set(word)
            at += word.count("o") + word.count("O")
    return flags, words[at:]
