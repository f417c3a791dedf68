"""Judges logged calls again, as far as the log allows."""

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from guard.effects import Effect, Effects, FileEffect
from guard.engine import mask_writes
from guard.engine.decide import decide
from guard.engine.team import Hit, Inquiry
from guard.journal.actions import hidden_effects, logged_action, logged_arguments
from guard.journal.entries import VerdictEntry
from guard.model import Action, Caller, Decision, Match, McpCall, Read, RuleId, Verdict, Write
from guard.policy.history import LOST, History
from guard.policy.layers import Policy
from guard.policy.rule_schema import TEAM
from guard.policy.values import MAYBE, YES
from guard.project.locate import Project, find_project, within
from guard.project.snapshot import Snapshot, load_snapshot

_REMEMBERED_CALLS = 20_000
_BUILT_IN = frozenset((*RuleId, mask_writes.RULE))


@dataclass(frozen=True, slots=True)
class _Logged:
    """All that a record says of a call. Calls that are alike in this are judged once."""

    action: Action
    place: tuple[str | None, str | None]
    agent: str
    hidden: tuple[Effect, ...]
    hidden_surely: bool
    args_text: str
    args: object = field(compare=False)


@dataclass(frozen=True, slots=True)
class _Judged:
    matches: tuple[Match, ...]
    """Without the team's rules."""
    hits: tuple[Hit, ...] = ()
    facts: frozenset[str] = frozenset()


class Rejudge:
    """Judges a record as a call in this project, with its files and MCP configs as they are now.

    Give it the records in their order, since a rule with `after` depends on the earlier ones.
    """

    def __init__(self, project: Project, policy: Policy) -> None:
        self._project, self._policy = project, policy
        self._place = cache(self._find_place)
        self._judged = lru_cache(_REMEMBERED_CALLS)(self._judge)
        self._facts = defaultdict[str, dict[str, str]](dict)
        """By conversation, each with the call that first had it."""
        lists_commands = any((s := layer.file.shell).allow or s.ask or s.deny for layer in policy.layers)
        self._listed_kinds = {*policy.path_kinds, *["run"] * lists_commands}

    def again(self, entry: VerdictEntry) -> Decision | None:
        """None if the record holds too little."""
        place = entry.get("project"), entry.get("directory")
        snapshot, elsewhere = self._place(*place)
        if (action := logged_action(entry, snapshot, elsewhere)) is None:
            self._note(entry, frozenset({LOST}))
            return None
        args, hidden = logged_arguments(entry) if isinstance(action, McpCall) else None, hidden_effects(entry)
        judged = self._judged(
            _Logged(action, place, entry["agent"], hidden, "effects" in entry, repr((type(args), args)), args)
        )
        decision, at_worst = self._with_team_rules(judged, entry)
        is_partial = entry.get("partial") and not isinstance(action, McpCall | Read)
        if decision.would is not Verdict.DENY:
            self._note(entry, judged.facts | {LOST} if is_partial else judged.facts)
        if _denied_by_entry(decision):
            return decision
        unlisted = "effects" in entry and any(effect.kind in self._listed_kinds for effect in hidden)
        return None if at_worst > decision.would or unlisted or _rested_on_more(entry, action, snapshot) else decision

    def _judge(self, call: _Logged) -> _Judged:
        snapshot = self._place(*call.place)[0]
        decision = decide(call.action, snapshot, Caller(call.agent))
        matches = tuple(match for match in decision.matches if not match.rule.startswith(TEAM))
        if not any(layer.rules.team for layer in self._policy.layers):
            return _Judged(matches)
        door = replace(decision.effects.door, args=call.args)
        seen = [*decision.effects, *(call.hidden if call.hidden_surely else ())]
        inquiry = Inquiry(
            call.action, Effects(door, [e for e in seen if isinstance(e, FileEffect)], lambda: seen), snapshot
        )
        hits, facts = [*inquiry.hits()], inquiry.facts()
        if call.hidden and not call.hidden_surely:
            files = [effect for effect in call.hidden if isinstance(effect, FileEffect)]
            guesses = Inquiry(call.action, Effects(door, files, lambda: call.hidden), snapshot)
            hits += (replace(hit, now=MAYBE) for hit in guesses.hits())
            facts |= {LOST} if any(":" in fact for fact in guesses.facts()) else set()
        return _Judged(matches, tuple(hits), facts)

    def _with_team_rules(self, judged: _Judged, entry: VerdictEntry) -> tuple[Decision, Verdict]:
        """The decision by what is sure, and the verdict if all that the log leaves open went against the call."""
        matches, at_worst = [*judged.matches], Verdict.ALLOW
        for hit in judged.hits:
            if not (after := hit.follows(self._earlier(entry), self._policy.watch)):
                continue
            verdict = hit.rule.verdict or Verdict.ALLOW
            # What a command leaves unknown was unknown to the hook too, and asks.
            if after is not YES or (hit.now is not YES and entry["kind"] == "mcp"):
                at_worst = max(at_worst, verdict)
            else:
                verdict = verdict if hit.now is YES else min(verdict, Verdict.ASK)
                matches.append(self._policy.entry(hit.layer, hit.rule.id, verdict, ""))
        return Decision(tuple(matches)), at_worst

    def _earlier(self, entry: VerdictEntry) -> History:
        if not (conversation := entry.get("conversation")):
            return History(frozenset({LOST}))
        facts = self._facts.get(conversation, {})
        return History(frozenset(fact for fact, call in facts.items() if call != entry["tool_use_id"]))

    def _note(self, entry: VerdictEntry, facts: frozenset[str]) -> None:
        if self._policy.watch and (conversation := entry.get("conversation")):
            for fact in facts:
                self._facts[conversation].setdefault(fact, entry["tool_use_id"])

    def _find_place(self, project: str | None, directory: str | None) -> tuple[Snapshot, str | None]:
        """With the work tree that the record's paths start with, if that is on another machine or was removed."""
        here, elsewhere = self._project, None
        if directory and os.path.isdir(directory) and (found := find_project(directory, here.home)).main == here.main:
            here = found
        elif project and directory:
            elsewhere = project if within(directory, project) else directory
        return load_snapshot(here, self._policy), elsewhere


def _rested_on_more(entry: VerdictEntry, action: Action, snapshot: Snapshot) -> bool:
    """Whether a built-in rule may have judged content, arguments or unsaved work that the log does not have."""
    stopped, is_partial = _BUILT_IN.intersection(entry.get("rules", ())), entry.get("partial", False)
    if RuleId.FS_UNSAVED in stopped or (is_partial and not isinstance(action, Read)):
        return True
    if not is_partial and not (stopped and isinstance(action, McpCall | Write)):
        return False
    # Every read that `files.secret` stopped is marked partial, also one whose name was enough.
    by_name = decide(action, replace(snapshot, policy=Policy())).rules
    return not (stopped and stopped.issubset(by_name))


def _denied_by_entry(decision: Decision) -> bool:
    """Whatever the log left out, a policy entry that denies the rest denies the whole."""
    return any(one.would is Verdict.DENY and one.file and one.rule not in _BUILT_IN for one in decision.matches)
