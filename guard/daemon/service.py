"""One payload in, one reply out, with the log written in between."""

import traceback
from contextlib import nullcontext, suppress
from pathlib import Path

import orjson

from guard.agents.dispatch import read_event, reply_to, reply_to_result
from guard.agents.event import Event, Origin, Phase, Reply
from guard.daemon.calls import Correlator
from guard.daemon.directories import follow
from guard.daemon.gate import Gate, sayable
from guard.daemon.holds import Holds
from guard.daemon.keeper import Keeper
from guard.daemon.notice import session_notice
from guard.daemon.recording import result_record
from guard.daemon.results import Screened, screen
from guard.daemon.snapshots import Snapshots
from guard.daemon.spelling import as_on_disk
from guard.hook.entry import failure_reply
from guard.journal.writer import Journal
from guard.model import GuardError, McpCall
from guard.project.locate import find_project
from guard.project.snapshot import Snapshot, without_servers


class Service:
    def __init__(self, home: Path, journal: Journal) -> None:
        self.home, self._journal = str(home), journal
        self.snapshots = Snapshots(self.home, journal)
        self.holds = Holds(home)
        self._calls = Correlator()
        self._keeper = Keeper(home)
        self._gate = Gate(home, journal, self._calls, self.holds, self._keeper)

    def answer(self, payload: bytes | bytearray, origin: Origin) -> bytes:
        """The daemon's one error boundary: whatever goes wrong, the agent gets a deny."""
        try:
            reply = self._reply(follow(as_on_disk(read_event(payload, origin), origin), self.home))
            return b"%b\n%b\n" % (orjson.dumps(reply.stdout), reply.stderr.encode())
        except GuardError as error:
            return self.fail(str(error), origin)
        except Exception as error:
            # The exception's text might quote the payload, so only its place is told.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            return self.fail(f"internal error ({type(error).__name__} at {place}); please report it", origin)

    def fail(self, cause: str, origin: Origin) -> bytes:
        cause = sayable(cause)
        with suppress(GuardError, OSError):
            directory = origin.claude_project or origin.cursor_project or origin.cwd or self.home
            self._journal.write(find_project(directory, self.home).main, "failure", {"cause": cause})
        return failure_reply(cause)

    def _reply(self, event: Event) -> Reply:
        if event.phase is Phase.SESSION:
            return self._session(event)
        if event.phase is Phase.RESULT:
            return self._result(event)
        return self._gate.answer(event, event.use, self._snapshot(event)) if event.use else reply_to(event)

    def _session(self, event: Event) -> Reply:
        snapshot = self.snapshots.get(event.directory, servers=True)
        self._journal.write(
            snapshot.project.main, "session", {"agent": event.agent, "conversation": event.conversation}
        )
        self._keeper.checkpoint(snapshot, event.conversation, starts=True)
        return reply_to(event, reason=session_notice(event.agent, snapshot))

    def _result(self, event: Event) -> Reply:
        """After a failure most agents hand the model the original, so none may come before a masked result."""
        try:
            snapshot = self._snapshot(event)
        except GuardError:
            snapshot = without_servers(find_project(event.directory, self.home))
        found = screen(event.result.value, event.result.replaceable, snapshot) if event.result else Screened()
        if event.use or found.masked or found.leaked:
            with nullcontext() if found.replacement is None else suppress(Exception):
                call = self._calls.identify(event)
                self.holds.finish(call)
                self._journal.write(snapshot.project.main, "result", result_record(event, call.id, found, snapshot))
        return reply_to_result(event, found.replacement, found.note)

    def _snapshot(self, event: Event) -> Snapshot:
        for action in event.use.actions if event.use else ():
            if isinstance(action, McpCall):
                return self.snapshots.get(event.directory, servers=True, client=action.client)
        return self.snapshots.get(event.directory, servers=False)
