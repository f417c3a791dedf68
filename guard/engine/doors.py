"""The built-in rules' and the policy lists' verdict on a call, through whichever door it comes."""

from guard.effects import Door, Effects, Request, ToolCall, Unknown
from guard.engine.files import judge_file
from guard.engine.mcp import identify, judge_mcp
from guard.engine.shell import judge_shell
from guard.model import Action, Caller, Decision, Fetch, McpCall, Shell, WebSearch
from guard.project.snapshot import Snapshot
from guard.urls import host_of


def judge(action: Action, snapshot: Snapshot, caller: Caller) -> Decision:
    door = Door(caller.agent)
    if isinstance(action, McpCall):
        call = identify(action, snapshot)
        door = Door(caller.agent, call.server or Unknown(), call.tool, call.arguments)
        return Decision(judge_mcp(call, snapshot).matches, Effects(door, (), lambda: [ToolCall()]))
    if isinstance(action, Fetch):
        return Decision((), Effects(door, (), lambda: [Request(host_of(action.url), action.url)]))
    if isinstance(action, WebSearch):
        return Decision((), Effects(door))
    if isinstance(action, Shell):
        decision = judge_shell(action, snapshot.project, snapshot.policy)
    else:
        decision = judge_file(action, snapshot.project, snapshot.policy)
    decision.effects.door = door
    return decision
