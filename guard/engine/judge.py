"""Collects the matches of one call: built-in rules and `files` entries, weighed by the policy and put into words."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence

from guard.effects import Door, Effect, Extent, FileEffect
from guard.engine.access import Target
from guard.engine.places import Places, Zone
from guard.engine.prompts import declaring
from guard.engine.remedies import lifting
from guard.engine.rule import Rule
from guard.engine.rules import RULES
from guard.engine.targets import Resolver
from guard.frozen import frozen, lazy
from guard.model import Caller, Match, RuleId, Verdict, Write
from guard.policy.layers import Layer, Policy
from guard.programs.access import EXPOSING, Op
from guard.programs.secrets import redact_command
from guard.project.locate import Project
from guard.shell.command import Command
from guard.text import printable, shorten

_PATH_CHECKS = {op: [(rule, rule.paths[op]) for rule in RULES.values() if op in rule.paths] for op in Op}
_NOWHERE = (Zone.REMOTE, Zone.UNKNOWN)
PARTS = {Extent.CONTENTS: "everything in ", Extent.PART: "files in "}
_WIDTH = 120
# Far more than is shown, so that a credential which starts in the part shown is recognised whole.
_REDACTED_WIDTH = 4096


@frozen()
class Actor:
    """Who acts: a command, the shell on its behalf, or a tool."""

    name: Callable[[], str]
    exempt: Collection[Layer] = ()
    """The layers whose `shell.allow` lifts the built-in rules from it."""
    excused: Callable[[Rule], bool] = lambda _: False
    at_most: Verdict = Verdict.DENY
    writer: Command | Write | None = None
    """Where to look for the text that it writes."""


THIS_CALL = Actor(lambda: "this call")


class Judge:
    def __init__(self, project: Project, policy: Policy, caller: Caller, door: Door | None = None) -> None:
        self.places, self.policy, self.caller = Places(project), policy, caller
        self.door = door or Door(caller.agent)
        self.files: list[FileEffect] = []
        self.scripted: list[Effect] = []
        # One match of each kind says all there is to say, and keeps a long command's cost linear.
        self._matches: dict[object, Match] = {}

    @lazy
    def resolver(self) -> Resolver:
        matches = self._matches.values()  # not through `self`, which only a collection could then free
        return Resolver(self.places, self.policy, lambda: any(match.verdict is Verdict.DENY for match in matches))

    @property
    def matches(self) -> tuple[Match, ...]:
        return tuple(self._matches.values())

    def add_entries(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self._keep((match.rule, match.file), match)

    def add(
        self,
        rule: Rule,
        actor: Actor,
        phrase: str,
        stopped: Callable[[], Sequence[Effect]] = tuple,
        *,
        remedy: str = "",
        exempt: Collection[Layer] = (),
    ) -> None:
        """Note that a built-in rule applied. An `unless` is tested on each effect that it `stopped`."""
        exempt = tuple(dict.fromkeys((*actor.exempt, *exempt)))
        key, conditional = (rule.id, actor.at_most, *exempt), rule.id in self.policy.excepted
        if (key in self._matches and not conditional) or actor.excused(rule):
            return
        reason = f"{actor.name()} {shown(phrase, 2 * _WIDTH)}. {remedy or rule.remedy}"
        advises = self.caller.wants_advice
        effects: Sequence[Effect | None] = (stopped() if conditional or advises else ()) or [None]
        for effect in effects if conditional else effects[:1]:
            change = lifting(rule.id, effect, self.door, self.places) if advises else ""
            match = self.policy.weigh(rule.id, rule.default, reason, change, exempt, effect, self.door)
            self._keep(key, capped(match, actor.at_most))

    def _keep(self, key: object, match: Match) -> None:
        kept = self._matches.get(key)
        if kept is None or match.strictness > kept.strictness:
            self._matches[key] = match

    def target(self, target: Target, actor: Actor) -> None:
        if effect := target.effect:
            self.files.append(effect)
            if actor.at_most is Verdict.ASK:
                self.scripted.append(effect)
        exempt: Collection[Layer] = ()
        if target.op in self.resolver.listed and target.zone is not Zone.REMOTE:
            exempt = self._consult_entries(target, actor.exempt)
        for rule, check in _PATH_CHECKS[target.op]:
            if what := check(target, self.places):
                self.add_path(rule, target, actor, what, exempt)
        if what := declaring(target, actor.writer or self.door, self.places.project.directory):
            self.add_path(RULES[RuleId.AGENT_CONFIG], target, actor, what, exempt)

    def add_path(self, rule: Rule, target: Target, actor: Actor, what: str, exempt: Collection[Layer]) -> None:
        if rule.id in self.policy.excepted or (rule.id, actor.at_most, *actor.exempt, *exempt) not in self._matches:
            path = (self.places.from_home if target.zone in _NOWHERE else self.places.show)(target.path)
            phrase = f"{target.op.value} {PARTS.get(target.extent, '')}{shown(path)}, {what}"
            self.add(rule, actor, phrase, lambda: list(filter(None, [target.effect])), exempt=exempt)

    def _consult_entries(self, target: Target, exempt: Collection[Layer]) -> Collection[Layer]:
        """Note the `files` entries that stop `target`, and return the layers whose entries exempt it."""
        path = target.path
        if target.zone is Zone.UNKNOWN:
            path = os.path.join(self.places.project.directory, path)
        is_dir = target.op is Op.MKDIR or os.path.isdir(path)
        consult = self.policy.on_read if target.op in EXPOSING else self.policy.on_write
        entries = consult(path, is_dir=is_dir)
        own = (*entries.exempt, *(consult(target.real, is_dir=is_dir).exempt if target.real else ()))
        lifted = {layer.path for layer in (*exempt, *own)}
        self.add_entries(match for match in entries.matches if match.file not in lifted)
        return own


def capped(match: Match, most: Verdict) -> Match:
    verdict, would = min(match.verdict, most), min(match.would, most)
    return Match(match.rule, verdict, would, match.reason, match.file, match.change)


def shown(text: str, width: int = _WIDTH, commands: Iterable[Command] = ()) -> str:
    """Outside text as a reason may quote it. `commands` are those that it spells."""
    return shorten(printable(redact_command(text[:_REDACTED_WIDTH], commands)), width)
