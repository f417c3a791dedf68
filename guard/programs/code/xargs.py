"""`xargs` and `parallel`: commands whose arguments come from their input."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product
from math import prod

from guard.programs.spec import Program
from guard.shell.call import NOTHING, RUNS_NOTHING, Context, Plan, ShellCall, Step
from guard.shell.grammar.escapes import unescape

_PLACEHOLDER = re.compile(r"\{([0-9]?)([./#%]{0,2})\}")
_ITEM = re.compile(r"""(?>(?:[^\s'"\\]++|'[^'\n]*+'|"[^"\n]*+"|\\.)+)""")
_QUOTING = re.compile(r"""'([^']*+)'|"([^"]*+)"|\\(.)""")


def xargs(call: ShellCall, context: Context, program: Program) -> Plan:
    arguments = call.parse(program.leading)
    if arguments.has("--help", "--version"):
        return RUNS_NOTHING
    if not arguments.texts and call.stdin.text is None and call.stdin.paths is None:
        return RUNS_NOTHING  # it is only a filter
    words = arguments.texts or ("echo",)
    given = arguments.value("-I", "-J", "-i", "--replace")
    placeholder = given.text if given else "{}" if arguments.has("-i", "--replace") else ""
    delimiter = arguments.value("-d", "--delimiter")
    separator = "\0" if arguments.has("-0", "--null") else unescape(delimiter.text) if delimiter else None
    inner = replace(call, stdin=NOTHING)
    items = _items(inner if arguments.has("-a", "--arg-file") else call, context, separator or (placeholder and "\n"))
    count = arguments.value("-n", "--max-args", "-L")
    if not placeholder and not (count and count.text == "1" and items):
        return Plan([inner.running(*words, *items)])
    if not context.afford(len(items) * _weight(words, items)):
        items = [context.holes.unknown("{}")]
    if not placeholder:
        return Plan([inner.running(*words, item) for item in items])
    return Plan([inner.running(*(word.replace(placeholder, item) for word in words)) for item in items or [""]])


def parallel(call: ShellCall, context: Context, program: Program) -> Plan:
    arguments = call.parse(program.leading)
    if arguments.has("--help", "--version", "-V", "--dry-run", "--dryrun"):
        return RUNS_NOTHING
    template, lists = _template_and_lists(arguments.texts, context)
    if arguments.has("-q", "--quote"):
        template = [shlex.quote(word) if not _PLACEHOLDER.fullmatch(word) else word for word in template]
    text = " ".join(template)
    if (placeholder := arguments.value("-I")) and placeholder.text:
        text = text.replace(placeholder.text, "{}")
    lists = lists or [_items(call, context, "\n")]
    inner = replace(call.elsewhere() if arguments.has("-S", "--sshlogin") else call, stdin=NOTHING)
    if not context.afford(prod(map(len, lists)) * _weight([text], [item for items in lists for item in items])):
        lists = [[context.holes.unknown("{}")]]
    steps: list[Step] = [inner.script(_filled(text, row, context)) for row in product(*lists)]
    return Plan(steps)


def _weight(words: Sequence[str], items: Sequence[str]) -> int:
    """An upper bound on the cost of one command, in which an item may be put many times."""
    return len(words) + sum(map(len, words)) * (1 + max(map(len, items), default=0) // 16) // 16


def _items(call: ShellCall, context: Context, separator: str | None) -> Sequence[str]:
    stdin = call.stdin
    if stdin.paths is not None:
        return stdin.paths
    if stdin.text is None:
        return [context.holes.unknown("{}", stdin.sources)]
    if separator:
        return [item for piece in stdin.text.split(separator) if (item := piece.strip())]
    return [_QUOTING.sub(lambda quoted: quoted[quoted.lastindex or 0], item) for item in _ITEM.findall(stdin.text)]


def _template_and_lists(words: Sequence[str], context: Context) -> tuple[list[str], list[Sequence[str]]]:
    template: list[str] = []
    lists: list[Sequence[str]] = []
    opener = ""
    for is_opener, group in groupby(words, lambda word: word.startswith(":::")):
        if is_opener:
            opener = next(group)
        elif not opener:
            template += group
        else:
            lists.append([context.holes.unknown("{}")] if opener.startswith("::::") else list(group))
    return template, lists


def _filled(text: str, row: Sequence[str], context: Context) -> str:
    def value(placeholder: re.Match[str]) -> str:
        position = int(placeholder[1] or 0)
        if placeholder[2] or position > len(row):
            return context.holes.unknown(placeholder[0])
        return shlex.join(row[position - 1 : position] if position else row)

    if not text:
        return " ".join(row)
    return _PLACEHOLDER.sub(value, text if _PLACEHOLDER.search(text) else text + " {}")
