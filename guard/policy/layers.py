"""Policy files combined: the strictest opinion wins, and loosening lifts only defaults and a file's own entries."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, get_args

from guard.model import Finding, Match, RuleId, Severity, Verdict
from guard.policy.patterns import CommandList, Index, PathList, ToolList, tool_key
from guard.policy.schema import Masking, PolicyFile, ServerEntry, is_current, parse_as

Scope = Literal["system", "user", "project"]


class Layer:
    """One policy file. `base` is the folder that a project file's `files` patterns are relative to."""

    def __init__(self, path: str, data: bytes, scope: Scope, *, home: str, base: str | None = None) -> None:
        self.path, self.scope, self.base = path, scope, base
        self.sha256 = hashlib.sha256(data).hexdigest()
        self.file = file = parse_as(PolicyFile, data, path)
        self.server_entries = [
            entry if isinstance(entry, ServerEntry) else ServerEntry.model_construct(name=entry)
            for entry in file.allow_servers or ()
        ]
        self.servers = Index(((entry.name, entry) for entry in self.server_entries), single="")
        self.allow_tools, self.ask_tools, self.deny_tools = map(
            ToolList, (file.allow_tools, file.ask_tools, file.deny_tools)
        )
        self.allow_commands, self.ask_commands, self.deny_commands = map(
            CommandList.of, (file.shell.allow, file.shell.ask, file.shell.deny)
        )
        self.allow_read = PathList(file.files.allow_read, home, any_case=False)
        self.deny_read = PathList(file.files.deny_read, home, any_case=True)
        self.deny_write = PathList(file.files.deny_write, home, any_case=True)
        self.ignored = Index((entry.server, entry) for entry in file.audit.ignore)

    @cached_property
    def servers_by_key(self) -> dict[str, str]:
        """Each listed server, under the name by which an agent offers it."""
        return {tool_key(entry.name): entry.name for entry in self.server_entries}

    def entries_for(self, server: str) -> Sequence[ServerEntry]:
        """An entry with the very name outranks a pattern, or `*` would undo every binding."""
        return self.servers.literal(server) or list(self.servers.find(server))


@dataclass(frozen=True, slots=True)
class Entries:
    """What the policy's own entries say about one command or path."""

    matches: tuple[Match, ...] = ()
    exempt: tuple[Layer, ...] = ()
    """The layers that exempt it from built-in rules; pass them to `Policy.weigh`."""


@dataclass(frozen=True)
class Policy:
    layers: tuple[Layer, ...] = ()
    roots: tuple[str, ...] = ()
    """The project's work trees, which the `files` patterns of system and user files are relative to."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(" ".join(layer.sha256 for layer in self.layers).encode()).hexdigest()[:16]

    @cached_property
    def locked_by(self) -> str | None:
        """The system or user file, if any, that makes loosening in a project's file useless."""
        return next((layer.path for layer in self.layers if layer.file.locked and layer.scope != "project"), None)

    @cached_property
    def looseners(self) -> tuple[Layer, ...]:
        """The layers whose loosening counts."""
        return tuple(layer for layer in self.layers if not (self.locked_by and layer.scope == "project"))

    @cached_property
    def observer(self) -> Layer | None:
        """The file that puts the built-in defaults in observe mode, unless another one says `enforce`."""
        if any(layer.file.mode == "enforce" for layer in self.layers):
            return None
        return next(filter(self.observes, self.layers), None)

    def observes(self, layer: Layer) -> bool:
        return layer.file.mode == "observe" and layer in self.looseners

    @cached_property
    def listing(self) -> tuple[Layer, ...]:
        """The layers that have `allow_servers`."""
        return tuple(layer for layer in self.layers if layer.file.allow_servers is not None)

    @cached_property
    def cursor_prompts(self) -> bool:
        wanted = any(layer.file.cursor_ask == "prompt" for layer in self.looseners)
        return wanted and not any(layer.file.cursor_ask == "hold" for layer in self.layers)

    @cached_property
    def hashes_commands(self) -> bool:
        return any(layer.file.log.commands == "hash" for layer in self.layers)

    @cached_property
    def logged_args(self) -> tuple[str, ...]:
        """The MCP arguments that some file wants in the log."""
        return tuple(dict.fromkeys(name for layer in self.layers for name in layer.file.log.args))

    @cached_property
    def undo(self) -> bool:
        off = any(layer.file.undo is False for layer in self.looseners)
        return not off or any(layer.file.undo for layer in self.layers)

    @cached_property
    def result_secrets(self) -> Masking:
        """What is done with a credential in a result. Observe mode only logs."""
        opinions = [(wish, self.observes(layer)) for layer in self.layers if (wish := layer.file.results.secrets)]
        if not any(layer.file.results.secrets for layer in self.looseners):
            opinions.append(("mask", bool(self.observer)))
        done: list[Masking] = ["log" if observed and wish == "mask" else wish for wish, observed in opinions]
        return max(done, key=get_args(Masking).index)

    @cached_property
    def programs(self) -> Mapping[str, str]:
        """What each declared name stands for: a program, or `WRAPPER`. The outermost file has the last word."""
        return {name: meant for layer in reversed(self.layers) for name, meant in layer.file.programs.items()}

    def sets(self, rule: RuleId) -> bool:
        """Whether some file sets this rule's verdict."""
        return any(rule in layer.file.rules for layer in self.layers)

    def weigh(
        self, rule: RuleId, default: Verdict, reason: str, change: str = "", exempt: Collection[Layer] = ()
    ) -> Match:
        """The match for a built-in rule that applied, after every layer has had its say."""
        set_by = {layer: Verdict[value.upper()] for layer in self.layers if (value := layer.file.rules.get(rule))}
        lifting = [layer for layer in self.looseners if layer in exempt]
        opinions = [
            self.entry(layer, rule, Verdict.ALLOW if layer in lifting else verdict, reason)
            for layer, verdict in set_by.items()
        ]
        if lifting:
            opinions.append(self.entry(lifting[0], rule, Verdict.ALLOW, reason))
        elif not (replacing := [verdict for layer, verdict in set_by.items() if layer in self.looseners]):
            opinions.append(self.default(rule, default, reason))
        else:
            # A file in observe mode that tightens a rule must not switch off the default that another file enforces.
            opinions.append(self.default(rule, min(default, *replacing), reason))
        strictest = max(opinions, key=lambda match: (match.verdict, match.would))
        would = max(match.would for match in opinions)
        change = change or f'"rules": {{"{rule}": "allow"}}'
        return Match(rule, strictest.verdict, would, reason, strictest.file, change)

    def default(self, rule: str, verdict: Verdict, reason: str, change: str = "") -> Match:
        """The match for something that the guard stops with no file saying so."""
        if self.observer:
            return Match(rule, Verdict.ALLOW, verdict, reason, self.observer.path, change)
        return Match(rule, verdict, verdict, reason, None, change)

    def entry(self, layer: Layer, rule: str, verdict: Verdict, reason: str, change: str = "") -> Match:
        """The match for one of `layer`'s own entries."""
        return Match(rule, Verdict.ALLOW if self.observes(layer) else verdict, verdict, reason, layer.path, change)

    def on_command(self, words: Sequence[str], *spellings: Sequence[str]) -> Entries:
        """`shell` entries for one command. Its other `spellings` (no global options, say) can only stop it."""
        exempt = tuple(layer for layer in self.looseners if layer.allow_commands.find(words))
        matches = []
        for layer in self.layers:
            for verdict, entries in (Verdict.DENY, layer.deny_commands), (Verdict.ASK, layer.ask_commands):
                if layer not in exempt and (text := next(filter(None, map(entries.find, (words, *spellings))), None)):
                    matches.append(self.listed(layer, f"shell.{verdict}", verdict, text, "this command"))
        return Entries(tuple(matches), exempt)

    def on_read(self, path: str, *, is_dir: bool = False) -> Entries:
        """`files` entries for reading the absolute `path`."""
        exempt = tuple(layer for layer in self.looseners if self._find(layer, layer.allow_read, path, is_dir))
        matches = (
            self.listed(layer, "files.deny_read", Verdict.DENY, text, "reading this path")
            for layer in self.layers
            if layer not in exempt and (text := self._find(layer, layer.deny_read, path, is_dir))
        )
        return Entries(tuple(matches), exempt)

    def on_write(self, path: str, *, is_dir: bool = False) -> Entries:
        """`files` entries for changing or deleting the absolute `path`."""
        matches = (
            self.listed(layer, "files.deny_write", Verdict.DENY, text, "changing this path")
            for layer in self.layers
            if (text := self._find(layer, layer.deny_write, path, is_dir))
        )
        return Entries(tuple(matches))

    def _find(self, layer: Layer, patterns: PathList, path: str, is_dir: bool) -> str | None:
        return patterns.find(path, self._bases(layer), is_dir=is_dir, anywhere=layer.scope != "project")

    def listed(self, layer: Layer, key: str, verdict: Verdict, text: str, subject: str) -> Match:
        """The match for the entry `text` in the list `key`."""
        quoted = json.dumps(text, ensure_ascii=False)
        says = "forbids" if verdict is Verdict.DENY else "asks for the user's consent to"
        instead = "Do without it, or ask the user to do it." if verdict is Verdict.DENY else "Say why it is needed."
        reason = f"the entry {quoted} in {layer.path} {says} {subject}. {instead}"
        return self.entry(layer, key, verdict, reason, f"remove {quoted} from {key}")

    def _bases(self, layer: Layer) -> Iterator[str]:
        """A project file's folder, and the same folder in each of the other work trees."""
        if layer.base is None or not self.roots:
            return iter([layer.base] if layer.base else self.roots)
        inside = max(
            (root for root in self.roots if f"{layer.base}/".startswith(f"{root}/")), key=len, default=layer.base
        )
        return (root + layer.base[len(inside) :] for root in self.roots)

    def ignoring(self, finding: Finding, today: date) -> tuple[Layer, ...]:
        """The layers with a current `audit.ignore` entry for `finding`."""
        return tuple(
            layer
            for layer in self.looseners
            for entry in layer.ignored.find(finding.server)
            if entry.covers(finding) and is_current(entry.expires, today)
        )

    def blocking(self, finding: Finding, today: date) -> Iterator[Match]:
        """A match for each opinion by which `finding` stops calls to its server."""
        reason = f'server "{finding.server}" in {finding.file}: {finding.message.rstrip(".")}. {finding.remedy}'
        ignore = json.dumps({"rule": finding.rule, "server": finding.server, "reason": "…"}, ensure_ascii=False)
        change = f'"audit": {{"ignore": [{ignore}]}}'
        ignoring = self.ignoring(finding, today)
        levels = {layer: level for layer in self.layers if (level := layer.file.audit.block_on)}
        for layer, level in levels.items():
            if level != "never" and finding.severity >= Severity[level.upper()] and layer not in ignoring:
                yield self.entry(layer, finding.rule, Verdict.DENY, reason, change)
        lifted = ignoring or any(levels.get(layer) == "never" for layer in self.looseners)
        if finding.severity is Severity.HIGH and not lifted:
            yield self.default(finding.rule, Verdict.DENY, reason, change)
