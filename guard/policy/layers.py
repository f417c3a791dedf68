"""Policy files combined: the strictest opinion wins, and loosening lifts only defaults and a file's own entries."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import get_args

from guard.effects import Door, Effect, EffectKind
from guard.frozen import lazy
from guard.model import Finding, Match, RuleId, Severity, Verdict
from guard.policy.conditions import FILE_KINDS, Subject
from guard.policy.layer import Layer as Layer
from guard.policy.patterns import PathList, remembering
from guard.policy.schema import Masking, is_current
from guard.policy.values import MAYBE, YES
from guard.text import printable, shorten

_MAX_REASON = 1000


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

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(" ".join(layer.sha256 for layer in self.layers).encode()).hexdigest()[:16]

    @lazy
    def locked_by(self) -> str | None:
        """The system or user file, if any, that makes all loosening in a project's file useless."""
        return next((layer.path for layer in self._outer if layer.file.locked is True), None)

    def locker_of(self, rule: str) -> str | None:
        """The system or user file, if any, that keeps a project's file from loosening this rule."""
        return self.locked_by or self._locked_rules.get(rule)

    @lazy
    def _locked_rules(self) -> dict[str, str]:
        lists = ((layer, layer.file.locked) for layer in reversed(self._outer))
        return {rule: layer.path for layer, rules in lists if isinstance(rules, tuple) for rule in rules}

    @lazy
    def _outer(self) -> tuple[Layer, ...]:
        return tuple(layer for layer in self.layers if layer.scope != "project")

    @lazy
    def looseners(self) -> tuple[Layer, ...]:
        """The layers whose loosening counts, unless it is of a rule that is locked by name."""
        return self._outer if self.locked_by else self.layers

    def looseners_of(self, rule: str) -> tuple[Layer, ...]:
        return self._outer if self.locker_of(rule) else self.layers

    @lazy
    def observer(self) -> Layer | None:
        """The file that puts the built-in defaults in observe mode, unless another one says `enforce`."""
        if any(layer.file.mode == "enforce" for layer in self.layers):
            return None
        return next(filter(self.observes, self.layers), None)

    def observes(self, layer: Layer, rule: str = "") -> bool:
        return layer.file.mode == "observe" and layer in self.looseners_of(rule)

    @lazy
    def listing(self) -> tuple[Layer, ...]:
        """The layers that have `allow_servers`."""
        return tuple(layer for layer in self.layers if layer.file.allow_servers is not None)

    @lazy
    def cursor_prompts(self) -> bool:
        wanted = any(layer.file.cursor_ask == "prompt" for layer in self.looseners)
        return wanted and not any(layer.file.cursor_ask == "hold" for layer in self.layers)

    @lazy
    def hashes_commands(self) -> bool:
        return any(layer.file.log.commands == "hash" for layer in self.layers)

    @lazy
    def logged_args(self) -> tuple[str, ...]:
        """The MCP arguments that some file wants in the log."""
        return tuple(dict.fromkeys(name for layer in self.layers for name in layer.file.log.args))

    @lazy
    def undo(self) -> bool:
        off = any(layer.file.undo is False for layer in self.looseners_of(RuleId.FS_UNSAVED))
        return not off or any(layer.file.undo for layer in self.layers)

    @lazy
    def result_secrets(self) -> Masking:
        """What is done with a credential in a result. Observe mode only logs."""
        opinions = [(wish, self.observes(layer)) for layer in self.layers if (wish := layer.file.results.secrets)]
        if not any(layer.file.results.secrets for layer in self.looseners):
            opinions.append(("mask", bool(self.observer)))
        done: list[Masking] = ["log" if observed and wish == "mask" else wish for wish, observed in opinions]
        return max(done, key=get_args(Masking).index)

    @lazy
    def programs(self) -> Mapping[str, str]:
        """What each declared name stands for: a program, or `WRAPPER`. The outermost file has the last word."""
        return {name: meant for layer in reversed(self.layers) for name, meant in layer.file.programs.items()}

    def sets(self, rule: RuleId) -> bool:
        """Whether some file sets this rule's verdict, other than to lower it where it is locked."""
        return any(
            verdict is not Verdict.ALLOW or layer in self.looseners_of(rule)
            for layer, verdict in self._set(rule).items()
        )

    def _set(self, rule: RuleId) -> dict[Layer, Verdict]:
        said = ((layer, layer.rules.by_id.get(rule)) for layer in self.layers)
        return {layer: own.verdict for layer, own in said if own and own.verdict is not None}

    @lazy
    def excepted(self) -> frozenset[RuleId]:
        """The built-in rules with an `unless`. Each effect that one of them stops must be weighed by itself."""
        return frozenset(
            rule
            for rule in RuleId
            for layer in self.looseners_of(rule)
            if (own := layer.rules.by_id.get(rule)) and own.unless
        )

    @lazy
    def watch(self) -> str:
        """Names the set of `after` conditions. Empty if there are none."""
        digests = sorted({digest for layer in self.layers for digest in layer.rules.afters})
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:12] if digests else ""

    @lazy
    def path_kinds(self) -> frozenset[EffectKind]:
        """The effects whose path some entry or rule asks about, so that what lies in a folder matters."""
        reads = any(layer.allow_read or layer.deny_read or layer.ruled_read for layer in self.layers)
        writes = any(layer.deny_write or layer.ruled_write for layer in self.layers)
        return frozenset(kind for kind in FILE_KINDS if (reads if kind == "read" else writes))

    @lazy
    def path_names(self) -> frozenset[str]:
        """In lower case, each name in a pattern that may stop a call."""
        lists = ((layer.deny_read, layer.deny_write, layer.ruled_read, layer.ruled_write) for layer in self.layers)
        return frozenset(name for each in chain(*lists) for text in each.patterns for name in text.lower().split("/"))

    def minds(self, path: str, *, reading: bool, is_dir: bool) -> bool:
        """Whether an entry or a team rule may stop a reading, or else a change, of the absolute `path`."""
        return any(
            self._find(layer, patterns, path, is_dir)
            for layer in self.layers
            for patterns in ((layer.deny_read, layer.ruled_read) if reading else (layer.deny_write, layer.ruled_write))
        )

    def weigh(
        self,
        rule: RuleId,
        default: Verdict,
        reason: str,
        change: str = "",
        exempt: Collection[Layer] = (),
        effect: Effect | None = None,
        door: Door | None = None,
    ) -> Match:
        """The match for a built-in rule that stopped `effect`, after every layer has had its say."""
        said = {layer: own for layer in self.layers if (own := layer.rules.by_id.get(rule))}
        excusing = {
            layer: own.excuses(Subject(effect, door or Door(), self.bases(layer)))
            for layer, own in said.items()
            if own.unless
        }
        exempt = [*exempt, *(layer for layer, truth in excusing.items() if truth is YES)]
        verdict, would, file = self._weighed(rule, default, exempt)
        if unsure := [layer for layer, truth in excusing.items() if truth is MAYBE]:
            at_best, would_at_best, _ = self._weighed(rule, default, [*exempt, *unsure])
            verdict, would = min(verdict, max(at_best, Verdict.ASK)), min(would, max(would_at_best, Verdict.ASK))
        advice = dict.fromkeys(as_advice(own.written.reason) for own in said.values() if own.written.reason)
        change = change or f'"rules": {{"{rule}": "allow"}}'
        return Match(rule, verdict, would, " ".join((reason, *advice)), file, change)

    def _weighed(
        self, rule: RuleId, default: Verdict, exempt: Collection[Layer]
    ) -> tuple[Verdict, Verdict, str | None]:
        """The verdict, the same without observe mode, and the file that decided."""
        set_by, looseners = self._set(rule), self.looseners_of(rule)
        lifting = [layer for layer in looseners if layer in exempt]
        opinions = [
            self.entry(layer, rule, Verdict.ALLOW if layer in lifting else verdict, "")
            for layer, verdict in set_by.items()
        ]
        if lifting:
            opinions.append(self.entry(lifting[0], rule, Verdict.ALLOW, ""))
        else:
            # A file in observe mode that tightens a rule must not switch off the default that another file enforces.
            replacing = [verdict for layer, verdict in set_by.items() if layer in looseners]
            opinions.append(self.default(rule, min([default, *replacing]), ""))
        strictest = max(opinions, key=lambda match: match.strictness)
        return strictest.verdict, max(match.would for match in opinions), strictest.file

    def default(self, rule: str, verdict: Verdict, reason: str, change: str = "") -> Match:
        """The match for something that the guard stops with no file saying so."""
        if self.observer and self.observes(self.observer, rule):
            return Match(rule, Verdict.ALLOW, verdict, reason, self.observer.path, change)
        return Match(rule, verdict, verdict, reason, None, change)

    def entry(self, layer: Layer, rule: str, verdict: Verdict, reason: str, change: str = "") -> Match:
        """The match for one of `layer`'s own entries."""
        enforced = Verdict.ALLOW if self.observes(layer, rule) else verdict
        return Match(rule, enforced, verdict, reason, layer.path, change)

    @lazy
    def has_team_rules(self) -> bool:
        return any(layer.rules.team for layer in self.layers)

    @lazy
    def lists_program(self) -> Callable[[str], bool]:
        """Whether any `shell` entry is about commands that start with a word."""
        own = ((layer.allow_commands, layer.ask_commands, layer.deny_commands) for layer in self.layers)
        lists = list(filter(None, chain.from_iterable(own)))
        return remembering(lambda word: any(entries.may_find(word) for entries in lists))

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
        return patterns.find(path, self.bases(layer), is_dir=is_dir, anywhere=layer.scope != "project")

    def listed(self, layer: Layer, key: str, verdict: Verdict, text: str, subject: str) -> Match:
        """The match for the entry `text` in the list `key`."""
        quoted = json.dumps(text, ensure_ascii=False)
        says = "forbids" if verdict is Verdict.DENY else "asks for the user's consent to"
        instead = "Do without it, or ask the user to do it." if verdict is Verdict.DENY else "Say why it is needed."
        reason = f"the entry {quoted} in {layer.path} {says} {subject}. {instead}"
        return self.entry(layer, key, verdict, reason, f"remove {quoted} from {key}")

    def bases(self, layer: Layer) -> Sequence[str]:
        """What its path patterns are relative to: a project file's folder, and the same in each other work tree."""
        if layer.base is None or layer.base in self.roots:
            return self.roots
        if not self.roots:
            return [layer.base]
        inside = max(
            (root for root in self.roots if f"{layer.base}/".startswith(f"{root}/")), key=len, default=layer.base
        )
        return [root + layer.base[len(inside) :] for root in self.roots]

    def ignoring(self, finding: Finding, today: date) -> tuple[Layer, ...]:
        """The layers with a current `audit.ignore` entry for `finding`."""
        return tuple(
            layer
            for layer in self.looseners_of(finding.rule)
            for entry in layer.ignored.find(finding.server)
            if entry.covers(finding) and is_current(entry.expires, today)
        )

    def blocking(self, finding: Finding, today: date) -> Iterator[Match]:
        """A match for each opinion by which `finding` stops calls to its server."""
        reason = printable(
            f'server "{finding.server}" in {finding.file}: {finding.message.rstrip(".")}. {finding.remedy}'
        )
        ignore = json.dumps({"rule": finding.rule, "server": finding.server, "reason": "…"}, ensure_ascii=False)
        change = f'"audit": {{"ignore": [{ignore}]}}'
        waivers = self.ignoring(finding, today)
        levels = {layer: level for layer in self.layers if (level := layer.file.audit.block_on)}
        for layer, level in levels.items():
            if level != "never" and finding.severity >= Severity[level.upper()] and layer not in waivers:
                yield self.entry(layer, finding.rule, Verdict.DENY, reason, change)
        lifted = waivers or any(levels.get(layer) == "never" for layer in self.looseners_of(finding.rule))
        if finding.severity is Severity.HIGH and not lifted:
            yield self.default(finding.rule, Verdict.DENY, reason, change)


def as_advice(reason: str) -> str:
    """A policy's `reason`, as one line that is safe to show."""
    return shorten(printable(" ".join(reason.split())), _MAX_REASON)
