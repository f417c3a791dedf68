"""The verdict on a change of settings that a running agent is about to take up."""

from pathlib import Path

from guard.agents.registry import AGENTS
from guard.agents.switches import disabling
from guard.model import Action, Caller, Decision, RuleId, Verdict, Write
from guard.project.snapshot import Snapshot


def judge_settings(action: Action, snapshot: Snapshot, caller: Caller) -> Decision:
    how = isinstance(action, Write) and disabling(AGENTS[caller.agent], Path(action.path), snapshot.project)
    if not how:
        return Decision()
    reason = f"this change of settings would switch the guard off: {how}"
    return Decision((snapshot.policy.weigh(RuleId.GUARD_TAMPER, Verdict.DENY, reason),))
