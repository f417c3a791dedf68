"""What a policy's lists say about a command, a path or a tool."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from guard.model import Match, Verdict
from guard.policy.layers import Layer, Policy
from guard.policy.patterns import PathList


@dataclass(frozen=True, slots=True)
class Entries:
    """What the policy's own entries say about one command or path."""

    matches: tuple[Match, ...] = ()
    exempt: tuple[Layer, ...] = ()
    """The layers that exempt it from built-in rules; pass them to `Policy.weigh`."""


def lists_program(policy: Policy, word: str) -> bool:
    """Whether any `shell` entry is about commands that start with `word`."""
    return any(entries.may_find(word) for entries in policy._command_lists)


def on_command(policy: Policy, words: Sequence[str], *spellings: Sequence[str]) -> Entries:
    """`shell` entries for one command. Its other `spellings` (no global options, say) can only stop it."""
    exempt = tuple(layer for layer in policy.looseners if layer.allow_commands.find(words))
    matches = []
    for layer in policy.layers:
        for verdict, entries in (Verdict.DENY, layer.deny_commands), (Verdict.ASK, layer.ask_commands):
            if layer not in exempt and (text := next(filter(None, map(entries.find, (words, *spellings))), None)):
                matches.append(listed(policy, layer, f"shell.{verdict}", verdict, text, "this command"))
    return Entries(tuple(matches), exempt)


def on_read(policy: Policy, path: str, *, is_dir: bool = False) -> Entries:
    """`files` entries for reading the absolute `path`."""
    exempt = tuple(layer for layer in policy.looseners if _find(policy, layer, layer.allow_read, path, is_dir))
    matches = (
        listed(policy, layer, "files.deny_read", Verdict.DENY, text, "reading this path")
        for layer in policy.layers
        if layer not in exempt and (text := _find(policy, layer, layer.deny_read, path, is_dir))
    )
    return Entries(tuple(matches), exempt)


def on_write(policy: Policy, path: str, *, is_dir: bool = False) -> Entries:
    """`files` entries for changing or deleting the absolute `path`."""
    matches = (
        listed(policy, layer, "files.deny_write", Verdict.DENY, text, "changing this path")
        for layer in policy.layers
        if (text := _find(policy, layer, layer.deny_write, path, is_dir))
    )
    return Entries(tuple(matches))


def minds(policy: Policy, path: str, *, reading: bool, is_dir: bool) -> bool:
    """Whether an entry or a team rule may stop a reading, or else a change, of the absolute `path`."""
    return any(
        _find(policy, layer, patterns, path, is_dir)
        for layer in policy.layers
        for patterns in ((layer.deny_read, layer.ruled_read) if reading else (layer.deny_write, layer.ruled_write))
    )


def _find(policy: Policy, layer: Layer, patterns: PathList, path: str, is_dir: bool) -> str | None:
    return patterns.find(path, policy.bases(layer), is_dir=is_dir, anywhere=layer.scope != "project")


def listed(policy: Policy, layer: Layer, key: str, verdict: Verdict, text: str, subject: str) -> Match:
    """The match for the entry `text` in the list `key`."""
    quoted = json.dumps(text, ensure_ascii=False)
    says = "forbids" if verdict is Verdict.DENY else "asks for the user's consent to"
    instead = "Do without it, or ask the user to do it." if verdict is Verdict.DENY else "Say why it is needed."
    reason = f"the entry {quoted} in {layer.path} {says} {subject}. {instead}"
    return policy.entry(layer, key, verdict, reason, f"remove {quoted} from {key}")
