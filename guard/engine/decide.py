"""The engine's one door."""

from guard.engine.doors import judge
from guard.model import Action, Caller, Decision, GuardError, refusal
from guard.project.snapshot import Snapshot

BROKEN_POLICY, LIMIT = "policy.broken", "guard.limit"


def decide(action: Action, snapshot: Snapshot, caller: Caller | None = None) -> Decision:
    if snapshot.problem:
        return refusal(BROKEN_POLICY, f"{snapshot.problem} (Every call is denied until the user mends that file.)")
    try:
        return judge(action, snapshot, caller or Caller())
    except GuardError as error:
        return refusal(LIMIT, str(error))
