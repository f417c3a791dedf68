"""Shells, and how any interpreter comes by its code."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile

from guard.programs.calls import is_a
from guard.programs.catalogue import lookup
from guard.programs.spec import Program, Trait
from guard.shell.call import NOTHING, RUNS_NOTHING, Call, Context, Plan, file_key, is_stdin, program_name
from guard.shell.grammar.parser import parse
from guard.shell.marks import is_blank_but_for_holes

_LONG_VALUES = frozenset(("--rcfile", "--init-file"))

Reader = Callable[[str, Call], Plan]
"""Plans a piece of code in some language. The call's `argv` is the script's name and arguments."""


def shell(call: Call, context: Context, program: Program) -> Plan:
    flags, operands = _options(call.argv[1:])
    if ("n" in flags and flags.isdisjoint("i+")) or "--help" in flags or "--version" in flags:
        return RUNS_NOTHING
    if "c" in flags or "--command" in flags:
        if not operands:
            return RUNS_NOTHING
        return from_text(operands[0], call.running(*(operands[1:] or call.argv[:1])), read_shell)
    if "s" in flags or not operands:
        return from_stdin(call.running(call.argv[0], *operands), context, read_shell)
    return from_file(call.running(*operands), context, read_shell)


def windows_shell(call: Call, context: Context, program: Program) -> Plan:
    """PowerShell and `cmd` have no parser here, but their plain commands read as bash's do."""
    words = list(dropwhile(lambda word: word.lower() not in ("-c", "-command", "/c", "/k", "-"), call.argv))
    if len(call.argv) == 1 or words[-1:] == ["-"]:
        return from_stdin(call, context, _read_plain)
    return replace(from_text(" ".join(words[1:]), call, _read_plain), wraps=False)


def _read_plain(text: str, call: Call) -> Plan:
    return RUNS_NOTHING if "$" in text or parse(text)[1] else Plan([call.script(text)])


def read_shell(text: str, call: Call) -> Plan:
    return Plan([call.script(text, *call.argv)])


def from_text(text: str, call: Call, read: Reader) -> Plan:
    return Plan(code=text.strip()) if is_blank_but_for_holes(text) else read(text, call)


def from_stdin(call: Call, context: Context, read: Reader) -> Plan:
    stdin = call.stdin
    if stdin.text is None and stdin.file is not None:
        return Plan(wraps=False, script=stdin.file, code=context.read(stdin) if stdin.sources else None)
    if stdin == NOTHING:
        return RUNS_NOTHING
    text = context.holes.unknown("$(…)", stdin.sources) if stdin.text is None else stdin.text
    return from_text(text, replace(call, stdin=NOTHING), read)


def from_file(call: Call, context: Context, read: Reader) -> Plan:
    """A script file is read only if the same text wrote it."""
    path = call.argv[0]
    if path == "-" or is_stdin(path):
        return from_stdin(call, context, read)
    text = context.content(call, path)
    if text is None:
        return Plan(wraps=False, script=path)
    if context.holes.get(path):
        return from_text(text, call, read)
    context.ran.add(file_key(call, path))
    if any(is_a(source, Trait.FETCHER) or is_a(source, Trait.DECODER) for source in context.holes.sources(text)):
        return replace(from_text(text, call, read), wraps=False, script=path)
    return Plan(() if is_blank_but_for_holes(text) else read(text, call).steps, wraps=False, script=path)


def written_program(call: Call, context: Context) -> Plan:
    """A file that the text wrote and now runs."""
    if not context.files or "/" not in call.argv[0] or (text := context.content(call, call.argv[0])) is None:
        return RUNS_NOTHING
    if is_blank_but_for_holes(text) and not call.argv[0].endswith(".sh"):
        return RUNS_NOTHING  # as likely a binary as a script
    shebang = text.partition("\n")[0][2:].split() if text.startswith("#!") else []
    interpreter = lookup(program_name(shebang[0])) if shebang else None
    if shebang and not (interpreter and Trait.SHELL in interpreter.traits):
        return Plan([call.running(*shebang, *call.argv)], wraps=False)
    return replace(from_file(call, context, read_shell), wraps=False)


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
