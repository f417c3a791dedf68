"""One file's `rules`, ready to be held against effects."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from guard.effects import EffectKind, Run
from guard.frozen import lazy
from guard.model import RuleId, Verdict
from guard.policy.condition_index import ConditionIndex
from guard.policy.conditions import Matcher, Subject
from guard.policy.rule_schema import BuiltInRule, Condition, TeamRule
from guard.policy.values import Truth, any_of


class PolicyRule:
    """A team's rule, or what a file says about a built-in one."""

    def __init__(self, name: str, number: int, written: BuiltInRule, home: str, *, anywhere: bool) -> None:
        def matchers(conditions: Iterable[Condition] | None, *, exempting: bool = False) -> list[Matcher]:
            return [Matcher(each, home, anywhere=anywhere, exempting=exempting) for each in conditions or ()]

        self.id, self.number, self.written = name, number, written
        self.verdict = Verdict[written.verdict.upper()] if written.verdict else None
        self.unless = matchers(written.unless, exempting=True)
        team = written if isinstance(written, TeamRule) else None
        self.is_teams = team is not None
        self.when = matchers(team.when if team else ())
        self.after = matchers(team.after) if team and team.after is not None else None

    def excuses(self, subject: Subject) -> Truth:
        subjects = [subject]
        if self.id == RuleId.SYSTEM_SUDO and isinstance(subject.effect, Run) and subject.effect.words:
            subjects.append(replace(subject, effect=_behind(subject.effect)))
        return any_of(matcher.holds(each) for matcher in self.unless for each in subjects)

    def stops(self, subject: Subject) -> Truth:
        """Leaving `after` aside."""
        applies = any_of(matcher.holds(subject) for matcher in self.when)
        return applies and min(applies, self.excuses(subject).negated)


def _behind(sudo: Run) -> Run:
    """`sudo apt-get update` is as much a run of `apt-get` as of `sudo`, and an exception may name either."""
    program = sudo.words[0]
    args = sudo.args[sudo.args.index(program) + 1 :] if program in sudo.args else ()
    return Run(program, args, tuple(arg for arg in args if not str(arg).startswith("-")))


class Rules:
    def __init__(self, written: Mapping[str, BuiltInRule], home: str, *, anywhere: bool) -> None:
        self.by_id = {
            name: PolicyRule(name, number, each, home, anywhere=anywhere)
            for number, (name, each) in enumerate(written.items())
        }
        self.team = [rule for rule in self.by_id.values() if rule.is_teams]
        self.afters = {matcher.digest: matcher for rule in self.team for matcher in rule.after or ()}

    @lazy
    def kinds(self) -> frozenset[EffectKind]:
        """The effects that some team rule may stop."""
        return frozenset(kind for rule in self.team for matcher in rule.when for kind in matcher.kinds)

    @lazy
    def after_kinds(self) -> frozenset[EffectKind]:
        return frozenset(kind for matcher in self.afters.values() for kind in matcher.kinds)

    def patterns(self, *, reading: bool) -> list[str]:
        """The paths whose reading, or else whose changing, some team rule asks about."""
        kinds = {"read"} if reading else {"write", "delete"}
        matchers = (matcher for rule in self.team for matcher in (*rule.when, *(rule.after or ())))
        paths = (path for matcher in matchers if matcher.kinds & kinds for path in matcher.condition.path or ())
        return [path for path in paths if not path.startswith("!")]

    @lazy
    def by_when(self) -> ConditionIndex[PolicyRule]:
        return ConditionIndex.of((matcher, rule) for rule in self.team for matcher in rule.when)

    @lazy
    def by_after(self) -> ConditionIndex[Matcher]:
        return ConditionIndex.of((matcher, matcher) for matcher in self.afters.values())
