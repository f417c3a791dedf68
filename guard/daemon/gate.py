"""A call that has yet to run: judges it, carries out what the verdict needs, and logs it."""

from functools import partial
from pathlib import Path

from guard.agents.dispatch import reply_to
from guard.agents.event import Asking, Event, Phase, Reply, Use
from guard.daemon import recording
from guard.daemon.calls import Correlator
from guard.daemon.conversations import Conversations
from guard.daemon.holds import Holds
from guard.daemon.keeper import Keeper
from guard.daemon.results import screen_read
from guard.engine.decide import decide
from guard.engine.settings import judge_settings
from guard.journal.writer import Journal
from guard.model import Decision, Verdict
from guard.project.snapshot import Snapshot
from guard.text import printable, shorten

MAX_SAID = 2000


class Gate:
    def __init__(self, home: Path, journal: Journal, calls: Correlator, holds: Holds, keeper: Keeper) -> None:
        self._journal, self._calls, self._holds, self._keeper = journal, calls, holds, keeper
        self._conversations = Conversations(home)

    def answer(self, event: Event, use: Use, snapshot: Snapshot) -> Reply:
        call = self._calls.identify(event)
        turn = self._conversations.recall(event, call.id, snapshot)
        if event.phase is Phase.SETTINGS:
            judged = [(action, judge_settings(action, snapshot, event.caller)) for action in use.actions]
        else:
            judged = [(action, decide(action, snapshot, event.caller, turn.earlier)) for action in use.actions]
        action, decision = max(judged, key=lambda pair: pair[1].strictness)
        if event.phase is Phase.SETTINGS and not decision.matches:
            return reply_to(event)
        record_of = partial(recording.verdict_record, event, use, action, call.id, snapshot=snapshot)
        record, judged_as, saved = record_of(decision), decision, None
        self._keeper.checkpoint(snapshot, event.conversation)
        if files := [effect for _, each in judged for effect in each.effects.files]:
            decision, saved = self._keeper.save(decision, files, snapshot, call.id, recording.summary(record))
        asking = self._asking(event, snapshot) if decision.verdict is Verdict.ASK else None
        if asking is Asking.PROMPTS_LATER:
            decision = Decision(effects=decision.effects)
        if decision is not judged_as:
            record = record_of(decision)
        if saved:
            record["saved"] = saved
        verdict, reason = decision.verdict, sayable(decision.reason)
        if asking is Asking.RUNS:
            hold = self._holds.settle(event, use, action, call, recording.summary(record), decision, snapshot)
            if hold.approved:
                record.update({"approved": True, "approval": hold.code, "decision": "allow"})
                verdict = Verdict.ALLOW
            else:
                record["held"] = hold.code
                verdict, reason = Verdict.DENY, f"{reason} {hold.instructions()}"
        if verdict is not Verdict.DENY:
            self._conversations.note(turn, judged, snapshot)
        self._journal.write(snapshot.project.main, "verdict", record)
        if verdict is not Verdict.DENY and (found := screen_read(action, event.caller, snapshot)) and found.leaked:
            self._journal.write(
                snapshot.project.main, "result", recording.result_record(event, call.id, found, snapshot)
            )
        return reply_to(event, verdict, reason)

    def _asking(self, event: Event, snapshot: Snapshot) -> Asking:
        """Who asks the user: the agent now, the agent at the call's next event, or nobody unless the guard does."""
        trusted = snapshot.policy.cursor_prompts
        if event.asking is Asking.PROMPTS or (trusted and event.asking is Asking.MAY_PROMPT):
            return Asking.PROMPTS
        if trusted and event.asking is Asking.PROMPTS_LATER and self._calls.names_servers(event.conversation):
            return Asking.PROMPTS_LATER
        return Asking.RUNS


def sayable(text: str) -> str:
    return shorten(printable(text[: MAX_SAID + 1]), MAX_SAID)
