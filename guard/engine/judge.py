"""Collects the matches of one call: path rules and `files` entries, weighed by the policy and put into words."""

import json
import os
import shlex
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass

from guard.effects import Effects, FileEffect
from guard.engine.access import EXPOSING, Access, Extent, Op, Target
from guard.engine.places import Places, Zone
from guard.engine.rule import Rule
from guard.engine.rules import RULES
from guard.engine.targets import Resolver
from guard.model import Decision, Match, RuleId, Verdict
from guard.policy.layers import Layer, Policy
from guard.project.locate import Project
from guard.secrets import redact
from guard.shell.command import Analysis, Command
from guard.text import printable, shorten

_PATH_CHECKS = {op: [(rule, rule.paths[op]) for rule in RULES.values() if op in rule.paths] for op in Op}
_NOWHERE = (Zone.REMOTE, Zone.UNKNOWN)
_WIDTH = 120
# Far more than is shown, so that a credential which starts in the part shown is recognised whole.
_REDACTED_WIDTH = 4096


@dataclass(frozen=True, slots=True)
class Redirection:
    command: Command

    def __str__(self) -> str:
        return "a redirection"


Subject = Command | Redirection | str
"""Who acts: a command, the shell on its behalf, or words for something else."""


class Judge:
    def __init__(self, project: Project, policy: Policy, analysis: Analysis | None = None) -> None:
        self.places, self.policy, self._analysis = Places(project), policy, analysis
        self._excused: dict[RuleId, Container[Command]] = {}
        self.resolver = Resolver(self.places, policy, lambda: self.decision.verdict is Verdict.DENY)
        # One match of each kind says all there is to say, and keeps a long command's cost linear.
        self._matches: dict[object, Match] = {}
        self._files: list[FileEffect] = []

    @property
    def decision(self) -> Decision:
        return Decision(tuple(self._matches.values()), Effects(files=self._files))

    def add_entries(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self._matches.setdefault((match.rule, match.file), match)

    def add(self, rule: Rule, subject: Subject, phrase: str, exempt: Collection[Layer] = (), change: str = "") -> None:
        """Note that a built-in rule applied."""
        if self._is_news(rule, subject, exempt):
            who = f'"{shown(str(subject))}"' if isinstance(subject, Command) else str(subject)
            reason = f"{who} {shown(phrase, 2 * _WIDTH)}. {rule.remedy}"
            change = change or (_allowing_command(subject) if isinstance(subject, Command) else "")
            self._matches[rule.id, *exempt] = self.policy.weigh(rule.id, rule.default, reason, change, exempt)

    def access(self, access: Access, command: Command, subject: Subject, exempt: Collection[Layer] = ()) -> None:
        for target in self.resolver.targets(access, command.cwd, remote=command.remote):
            self.target(target, subject, exempt)

    def target(self, target: Target, subject: Subject, exempt: Collection[Layer] = ()) -> None:
        if effect := target.effect:
            self._files.append(effect)
        if target.op in self.resolver.listed and target.zone is not Zone.REMOTE:
            exempt = self._consult_entries(target, exempt)
        for rule, check in _PATH_CHECKS[target.op]:
            if what := check(target, self.places):
                self.add_path(rule, target, subject, what, exempt)

    def add_path(self, rule: Rule, target: Target, subject: Subject, what: str, exempt: Collection[Layer]) -> None:
        if self._is_news(rule, subject, exempt):
            path = target.path if target.zone in _NOWHERE else self.places.show(target.path)
            part = {Extent.CONTENTS: "everything in ", Extent.PART: "files in "}.get(target.extent, "")
            phrase = f"{target.op.value} {part}{shown(path)}, {what}"
            self.add(rule, subject, phrase, exempt, self._allowing_read(target))

    def _is_news(self, rule: Rule, subject: Subject, exempt: Collection[Layer]) -> bool:
        if (rule.id, *exempt) in self._matches:
            return False
        if rule.excuses is None or self._analysis is None:
            return True
        if rule.id not in self._excused:
            self._excused[rule.id] = rule.excuses(self._analysis)
        return (subject.command if isinstance(subject, Redirection) else subject) not in self._excused[rule.id]

    def _consult_entries(self, target: Target, exempt: Collection[Layer]) -> Collection[Layer]:
        """Note the `files` entries that stop `target`, and return all the layers that exempt it."""
        path = target.path
        if target.zone is Zone.UNKNOWN:
            path = os.path.join(self.places.project.directory, path)
        is_dir = target.op is Op.MKDIR or os.path.isdir(path)
        consult = self.policy.on_read if target.op in EXPOSING else self.policy.on_write
        entries = consult(path, is_dir=is_dir)
        exempt = (*exempt, *entries.exempt, *(consult(target.real, is_dir=is_dir).exempt if target.real else ()))
        lifted = {layer.path for layer in exempt}
        self.add_entries(match for match in entries.matches if match.file not in lifted)
        return tuple(dict.fromkeys(exempt))

    def _allowing_read(self, target: Target) -> str:
        if target.op not in EXPOSING or target.zone in _NOWHERE:
            return ""
        path = self.places.show(target.real or target.path)
        entry = path if path.startswith(("/", "~/")) or "/" in path else f"/{path}"
        return _line("files", "allow_read", entry) if path != "~" and _fits(entry) else ""


def shown(text: str, width: int = _WIDTH) -> str:
    """Outside text as a reason may quote it."""
    return shorten(printable(redact(text[:_REDACTED_WIDTH])), width)


def _fits(entry: str) -> bool:
    """Whether an entry can be offered as it is: short, and with nothing to hide."""
    return shown(entry) == entry


def _allowing_command(command: Command) -> str:
    """An entry is a prefix with wildcards, so one is offered only where it would lift little more than this command."""
    words = [word.text for word in command.words]
    entry = shlex.join(words)
    narrow = len(words) > 1 and "*" not in entry and all(word.known and not word.found for word in command.words)
    return _line("shell", "allow", entry) if narrow and _fits(entry) else ""


def _line(section: str, key: str, entry: str) -> str:
    return f'"{section}": {json.dumps({key: [entry]}, ensure_ascii=False)}'
