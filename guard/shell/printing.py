"""What `echo` and `printf` print."""

import re
import shlex
from collections.abc import Sequence

from guard.shell.call import Context
from guard.shell.grammar.escapes import unescape
from guard.shell.marks import inert

_CONVERSION = re.compile(r"(%[-+ #0-9.*]{0,12}+[a-zA-Z%(])")
_NEWLINE = re.compile(r"(?<=[^\s\\])\\n")


def echoed(arguments: Sequence[str]) -> str:
    flags = ""
    count = 0
    for text in arguments:
        if len(text) < 2 or text[0] != "-" or text[1:].strip("neE"):
            break
        flags += text
        count += 1
    line = " ".join(arguments[count:])
    # The `echo` of zsh and dash reads `\n` without being asked, but bash's leaves `\rm` alone.
    text = unescape(line, echo=True) if "e" in flags else _NEWLINE.sub("\n", line)
    return text + ("" if "n" in flags else "\n")


def formatted(arguments: Sequence[str], context: Context) -> str | None:
    """None if the format does more than put its arguments in place."""
    if not arguments:
        return None
    pieces = _CONVERSION.split(inert(arguments[0]))
    conversions = [piece for piece in pieces[1::2] if piece != "%%"]
    if any(conversion not in ("%s", "%b", "%q", "%d") for conversion in conversions):
        return None
    rounds = max(-(-(len(arguments) - 1) // len(conversions)), 1) if conversions else 1
    if not context.afford(rounds * len(arguments[0]) // 4):
        return None
    values = iter(arguments[1:])
    return "".join(
        _converted(piece, "%" if piece == "%%" else next(values, "")) if position % 2 else unescape(piece)
        for _ in range(rounds)
        for position, piece in enumerate(pieces)
    )


def _converted(conversion: str, value: str) -> str:
    return unescape(value, echo=True) if conversion == "%b" else shlex.quote(value) if conversion == "%q" else value
