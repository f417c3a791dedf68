"""An earlier JSON report, whose findings fail nothing."""

from collections.abc import Iterable

from guard.configs.document import parse
from guard.configs.files import DISK, Tree
from guard.jsonc import table
from guard.model import Finding, GuardError

# Not the line: an edit above a finding does not make it new.
_IDENTITY = ("file", "server", "rule", "message")


def in_baseline(findings: Iterable[Finding], path: str, tree: Tree = DISK) -> frozenset[Finding]:
    if (data := tree.read(path)) is None:
        raise GuardError(f"{path}: no such baseline; write one with `guard audit --format json > {path}`")
    earlier = table(parse(data, path).value).get("findings")
    if not isinstance(earlier, list):
        raise GuardError(f'{path}: has no "findings" list; a baseline is the output of `guard audit --format json`')
    known = {tuple(str(table(entry).get(key)) for key in _IDENTITY) for entry in earlier}
    return frozenset(finding for finding in findings if tuple(getattr(finding, key) for key in _IDENTITY) in known)
