"""What the earlier calls of a conversation did, as far as the policy's `after` conditions care."""

from collections.abc import Iterable
from dataclasses import dataclass

from guard.effects import EffectKind
from guard.policy.conditions import Matcher
from guard.policy.values import MAYBE, NO, YES, Truth

LOST = "lost"
"""The fact that some facts were not kept."""
_ASSUMED = "assumed"


@dataclass(frozen=True, slots=True)
class History:
    """Facts only accumulate, so two histories merge by union. They hold digests of conditions, and no value."""

    facts: frozenset[str] = frozenset()

    def holds(self, after: Iterable[Matcher], watch: str) -> Truth:
        """`watch` names the set of `after` conditions that is in force."""
        return max((self._holds(matcher, watch) for matcher in after), default=NO)

    def _holds(self, matcher: Matcher, watch: str) -> Truth:
        if _ASSUMED in self.facts or held(matcher, YES) in self.facts:
            return YES
        # Under an earlier policy this condition may not have been looked for, and only the kind of effect is known.
        kinds = {"call"} if matcher.needs_server else matcher.kinds
        seen = (fact.partition("@") for fact in self.facts)
        if any(under and under != watch and kind in kinds for kind, _, under in seen):
            return YES if matcher.fields.keys() <= {"effect"} else MAYBE
        return MAYBE if LOST in self.facts or held(matcher, MAYBE) in self.facts else NO


BLANK = History()
UNKNOWN = History(frozenset({LOST}))
EVERYTHING = History(frozenset({_ASSUMED}))
"""For trying a rule out: every `after` holds."""


def held(matcher: Matcher, truth: Truth) -> str:
    return f"{truth.name.lower()}:{matcher.digest}"


def seen(kind: EffectKind, watch: str) -> str:
    return f"{kind}@{watch or '0' * 12}"
