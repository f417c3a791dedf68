"""A team's own rules, held against the effects of one call."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from guard.effects import Door, Effect, Effects, Unknown
from guard.engine.places import Places
from guard.engine.remedies import excepting
from guard.engine.servers import candidates, has_tool
from guard.engine.wording import described
from guard.frozen import lazy
from guard.model import Action, Match, McpCall, Verdict
from guard.policy import history
from guard.policy.conditions import FILE_KINDS, Matcher, Subject
from guard.policy.history import History
from guard.policy.layers import Layer, as_advice
from guard.policy.rules import PolicyRule
from guard.policy.values import MAYBE, YES, Truth, any_of
from guard.project.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Hit:
    """A rule that applies to a call, and the first effect to which it does most surely."""

    layer: Layer
    rule: PolicyRule
    effect: Effect
    now: Truth
    certain: bool
    """It surely applies, and not only to what a `package.json` script does."""

    def follows(self, earlier: History, watch: str) -> Truth:
        return YES if self.rule.after is None else earlier.holds(self.rule.after, watch)


class Inquiry:
    def __init__(self, action: Action, effects: Effects, snapshot: Snapshot) -> None:
        self._action, self._effects, self._snapshot = action, effects, snapshot
        self._policy = snapshot.policy

    def matches(self, earlier: History) -> Iterator[Match]:
        for hit in self.hits():
            if after := hit.follows(earlier, self._policy.watch):
                yield self._match(hit, after)

    def hits(self) -> Iterator[Hit]:
        """Leaving `after` aside."""
        for layer in self._policy.layers:
            found: dict[PolicyRule, Hit] = {}
            for effect, subject in self._subjects(layer, layer.rules.kinds):
                for rule in layer.rules.by_when.find(subject):
                    if rule in found and found[rule].certain:
                        continue
                    if now := self._holds(rule.stops, (*rule.when, *rule.unless), subject):
                        hit = Hit(layer, rule, effect, now, now is YES and effect not in self._effects.only_scripted)
                        found[rule] = max(found.get(rule, hit), hit, key=lambda each: (each.certain, each.now))
            yield from sorted(found.values(), key=lambda hit: hit.rule.number)

    def facts(self) -> frozenset[str]:
        """What this call adds to its conversation's history, unless it is denied."""
        facts = {history.seen(effect.kind, self._policy.watch) for effect in self._effects}
        for layer in self._policy.layers:
            for _, subject in self._subjects(layer, layer.rules.after_kinds):
                for matcher in layer.rules.by_after.find(subject):
                    if truth := self._holds(matcher.holds, [matcher], subject):
                        facts.add(history.held(matcher, truth))
        return frozenset(facts)

    def _subjects(self, layer: Layer, kinds: frozenset[str]) -> Iterator[tuple[Effect, Subject]]:
        if not kinds:
            return
        door, bases = self._effects.door, self._policy.bases(layer)
        for effect in dict.fromkeys(self._effects.files) if kinds.issubset(FILE_KINDS) else self._effects:
            if effect.kind in kinds:
                yield effect, Subject(effect, door, bases)

    def _holds(self, test: Callable[[Subject], Truth], conditions: Iterable[Matcher], subject: Subject) -> Truth:
        """A call that names no server gets the mildest answer of any allowed server that could be its source.

        It is in doubt all the same if the answer is worse for a server that is known to have the tool, or if the
        conditions name the tool, or an argument that the call has.
        """
        if (truth := test(subject)) is not MAYBE or not self._sources:
            return truth

        def at(door: Door) -> Truth:
            return test(replace(subject, door=door))

        if mildest := min(map(at, self._doors)):
            return mildest
        meant = any(matcher.is_about(subject.door) for matcher in conditions)
        suspects = (door for door, known in zip(self._doors, self._sources.values(), strict=True) if known or meant)
        return min(any_of(map(at, suspects)), MAYBE)

    @lazy
    def _sources(self) -> dict[str, bool | None]:
        """The servers that a nameless call may come from, and whether each is known to have its tool."""
        call, snapshot = self._action, self._snapshot
        if not isinstance(call, McpCall) or not isinstance(self._effects.door.server, Unknown):
            return {}
        required = [layer for layer in self._policy.listing if not self._policy.observes(layer)]
        known = {name: has_tool(name, call, snapshot) for name in candidates(call, required, snapshot)}
        return {name: has for name, has in known.items() if has is not False}

    @lazy
    def _doors(self) -> list[Door]:
        return [replace(self._effects.door, server=name) for name in self._sources]

    def _match(self, hit: Hit, after: Truth) -> Match:
        rule, door, places = hit.rule, self._effects.door, Places(self._snapshot.project)
        verdict = min(rule.verdict or Verdict.ALLOW, Verdict.DENY if hit.certain and after is YES else Verdict.ASK)
        advice = as_advice(rule.written.reason) if rule.written.reason else _ADVICE[verdict]
        reason = f"this call {described(hit.effect, door, places)}. {_objection(hit, after)} {advice}".rstrip()
        change = excepting(rule.id, hit.effect, door, places) or f'remove "{rule.id}" from rules'
        return self._policy.entry(hit.layer, rule.id, verdict, reason, change)


_SAYS = {Verdict.DENY: "forbids", Verdict.ASK: "asks for the user's consent to", Verdict.ALLOW: "logs"}
_ADVICE = {
    Verdict.DENY: "Do without it, or ask the user to do it.",
    Verdict.ASK: "Say why it is needed.",
    Verdict.ALLOW: "",
}


def _objection(hit: Hit, after: Truth) -> str:
    file, verdict = hit.layer.path, hit.rule.verdict or Verdict.ALLOW
    if hit.now is MAYBE:
        return f"Whether the rule in {file} covers that cannot be known before it runs."
    says = f"{file} {_SAYS[verdict]} that"
    if after is MAYBE:
        return f"{says} after certain calls, and it is not known whether this conversation made one."
    return f"{says}." if hit.rule.after is None else f"{says}, after what this conversation did earlier."
