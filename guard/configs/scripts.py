"""The commands in a script that a config holds, as written. Fingerprints rest on just how it is cut up.

It may be meant for cmd or PowerShell, so the shell's parser reads only its quotes: all other syntax is hidden from it.
"""

import re
from itertools import dropwhile, groupby

from guard.configs.variables import REFERENCE
from guard.programs.starts import LaunchScript
from guard.shell.grammar.parser import parse
from guard.shell.grammar.simple import unquoted
from guard.shell.grammar.tree import Simple

_OPERATORS = ";&|<>()\n"
_HIDDEN = {ord(c): 0xFDD0 + at for at, c in enumerate(f"{_OPERATORS}\r$`#")}  # no text holds these code points
_SHOWN = {hidden: shown for shown, hidden in _HIDDEN.items()}
_BREAK = re.compile(f"([{_OPERATORS.translate(_HIDDEN)}]++|{chr(_HIDDEN[13])})")


def commands_in(script: LaunchScript) -> tuple[list[tuple[str, ...]], bool]:
    """The runs of words between operators, and whether that is one command of which all can be read."""
    words = list(script.words) or _words(script.text.strip().removesuffix(" 2>/dev/null"))
    runs = groupby(words, key=lambda word: bool(word) and not word.strip(_OPERATORS) and not script.words)
    commands = [tuple(run) for is_operator, run in runs if not is_operator]
    program = next(dropwhile(lambda word: word == "exec" or "=" in word, words), "")
    is_named = program not in ("", "eval") and not REFERENCE.search(program.rpartition("/")[2])
    is_single = commands == [tuple(words)] and "$(" not in script.text and "`" not in script.text
    return commands, script.alone and is_single and is_named


def _words(text: str) -> list[str]:
    """With the operators among them. Empty if a quote is left open."""
    block, error = parse(f": {text.translate(_HIDDEN)} :")
    if error or text != text.translate(_SHOWN) or not isinstance(simple := block.statements[0], Simple):
        return []
    words: list[str | None] = []
    for token in simple.words[1:-1]:
        words.append(None)
        for part in token if isinstance(token, tuple) else ():
            for at, piece in enumerate(_BREAK.split(part) if isinstance(part, str) else [unquoted((part,))]):
                if at % 2:
                    words += [piece.translate(_SHOWN).strip("\r") or None, None]
                elif piece or not isinstance(part, str):
                    words[-1] = (words[-1] or "") + piece.translate(_SHOWN)
    return [word for word in words if word is not None] if simple.words[-1] == (":",) else []
