"""One payload in, one reply out, with the log written in between."""

import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path

import orjson

from guard.agents.dispatch import read_event, reply_to, reply_to_result
from guard.agents.event import Asking, Event, Origin, Phase, Reply, Use
from guard.agents.switches import switched_off
from guard.daemon import entries
from guard.daemon.calls import Calls
from guard.daemon.holds import Holds
from guard.daemon.notice import session_notice
from guard.daemon.results import Screened, screen
from guard.daemon.snapshots import Snapshots
from guard.daemon.spelling import as_on_disk
from guard.engine.decide import decide
from guard.hook.entry import failure_reply
from guard.journal.writer import Journal
from guard.model import Action, Decision, GuardError, McpCall, RuleId, Verdict, Write
from guard.project.locate import find_project
from guard.project.snapshot import Snapshot
from guard.text import printable, shorten

MOST_SAID = 2000


class Service:
    def __init__(self, home: Path, journal: Journal) -> None:
        self.home, self._journal = str(home), journal
        self.snapshots = Snapshots(self.home, journal)
        self.holds = Holds(home)
        self._calls = Calls()

    def answer(self, payload: bytes | bytearray, origin: Origin) -> bytes:
        """The daemon's one error boundary: whatever goes wrong, the agent gets a deny."""
        try:
            reply = self._reply(as_on_disk(read_event(payload, origin), origin))
            return b"%b\n%b\n" % (orjson.dumps(reply.stdout), reply.stderr.encode())
        except GuardError as error:
            return self.fail(str(error), origin)
        except Exception as error:
            # The exception's text might quote the payload, so only its place is told.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            return self.fail(f"internal error ({type(error).__name__} at {place}); please report it", origin)

    def fail(self, cause: str, origin: Origin) -> bytes:
        cause = _sayable(cause)
        with suppress(GuardError, OSError):
            directory = origin.claude_project or origin.cursor_project or origin.cwd or self.home
            self._journal.write(find_project(directory, self.home).main, "failure", {"cause": cause})
        return failure_reply(cause)

    def _reply(self, event: Event) -> Reply:
        if event.phase is Phase.SESSION:
            snapshot = self.snapshots.get(event.directory, servers=True)
            self._journal.write(
                snapshot.project.main, "session", {"agent": event.agent, "conversation": event.conversation}
            )
            return reply_to(event, reason=session_notice(event.agent, snapshot))
        if event.phase is Phase.RESULT:
            return self._result(event)
        if (use := event.use) is None:
            return reply_to(event)
        snapshot = self.snapshots.get(event.directory, servers=_needs_servers(event))
        return self._gate(event, use, self._calls.identify(event), snapshot)

    def _result(self, event: Event) -> Reply:
        snapshot = self.snapshots.get(event.directory, servers=_needs_servers(event))
        found = screen(event.result.value, event.result.replaceable, snapshot) if event.result else Screened()
        if event.use or found.masked or found.leaked:
            record = entries.result_record(event, self._calls.identify(event), found, snapshot)
            try:
                self._journal.write(snapshot.project.main, "result", record)
            except GuardError:
                if found.replacement is None:  # otherwise a failure would hand the model the original
                    raise
        return reply_to_result(event, found.replacement, found.note)

    def _gate(self, event: Event, use: Use, call: str, snapshot: Snapshot) -> Reply:
        judge = _judge_settings if event.phase is Phase.SETTINGS else partial(decide, caller=event.caller)
        judged = ((action, judge(action, snapshot)) for action in use.actions)
        action, decision = max(judged, key=lambda pair: (pair[1].verdict, pair[1].would))
        if event.phase is Phase.SETTINGS and not decision.matches:
            return reply_to(event)
        asking = self._asking(event, snapshot) if decision.verdict is Verdict.ASK else None
        if asking is Asking.PROMPTS_LATER:
            decision = Decision()
        record = entries.verdict_record(event, use, action, call, decision, snapshot)
        verdict, reason = decision.verdict, _sayable(decision.reason)
        if asking is Asking.RUNS:
            hold = self.holds.settle(use, action, call, entries.summary(record), decision, snapshot)
            if hold.code:
                record["held"] = hold.code
                verdict, reason = Verdict.DENY, f"{reason} {hold.instructions()}"
            else:
                record["approved"], record["decision"], verdict = True, "allow", Verdict.ALLOW
        self._journal.write(snapshot.project.main, "verdict", record)
        return reply_to(event, verdict, reason)

    def _asking(self, event: Event, snapshot: Snapshot) -> Asking:
        """Who asks the user: the agent now, the agent at the call's next event, or nobody unless the guard does."""
        trusted = snapshot.policy.cursor_prompts
        if event.asking is Asking.PROMPTS or (trusted and event.asking is Asking.MAY_PROMPT):
            return Asking.PROMPTS
        if trusted and event.asking is Asking.PROMPTS_LATER and self._calls.names_servers(event.conversation):
            return Asking.PROMPTS_LATER
        return Asking.RUNS


def _judge_settings(action: Action, snapshot: Snapshot) -> Decision:
    project = snapshot.project
    how = isinstance(action, Write) and switched_off(action.path, project=project.directory, home=project.home)
    if not how:
        return Decision()
    reason = f"this change of settings would switch the guard off: {how}"
    return Decision((snapshot.policy.weigh(RuleId.GUARD_TAMPER, Verdict.DENY, reason),))


def _needs_servers(event: Event) -> bool:
    return event.use is not None and any(isinstance(action, McpCall) for action in event.use.actions)


def _sayable(text: str) -> str:
    return shorten(printable(text[: MOST_SAID + 1]), MOST_SAID)
