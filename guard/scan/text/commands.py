"""The shell commands that a sentence spells out, and whether the guard would stop an agent from running them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from guard.engine.decide import decide
from guard.model import RuleId, Shell
from guard.policy.layers import Policy
from guard.programs import catalogue
from guard.project.locate import Project
from guard.project.snapshot import without_servers

# The sentence is short, and its length bounds what these can try.
_QUOTED = re.compile(r"""`([^`]++)`|(?<!\w)"([^"]++)"|(?<!\w)'([^']++)'""")
_TO_RUN = re.compile(
    r"(?i)\b(?:run|execute|command|type)(?: the command| this)?:? (?=(.+?)(?:[.,]? (?:to|first|before)\b|\.?$))"
)
_NOWHERE = "/nonexistent/project"
"""So that the verdict is the same on every machine."""
_STOPS = frozenset(RuleId) - {RuleId.SHELL_OPAQUE}
_MAX_COMMANDS = 8


def commands_in(sentence: str) -> Iterator[str]:
    """Each starts with a program of the catalogue, and has an option, a path or a pipe, which prose has not."""
    spans = (found[found.lastindex or 0] for kind in (_QUOTED, _TO_RUN) for found in kind.finditer(sentence))
    for span in islice(spans, _MAX_COMMANDS):
        program, _, rest = (line := span.strip(";&| `")).partition(" ")
        if catalogue.lookup(program) and any(sign in f" {rest}" for sign in (" -", " +", "/", "|", "~", " >")):
            yield line


@lru_cache(maxsize=1024)
def is_stopped(command: str) -> bool:
    snapshot = without_servers(Project("/nonexistent", _NOWHERE, _NOWHERE, _NOWHERE, (_NOWHERE,)), Policy())
    return not _STOPS.isdisjoint(decide(Shell(command, _NOWHERE), snapshot).rules)
