"""The built-in rules' and the policy lists' verdict on a call, through whichever door it comes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from guard.effects import Door, Effect, Effects, Unknown
from guard.engine.files import judge_accesses, judge_file
from guard.engine.judge import THIS_CALL, Actor, Judge, capped, shown
from guard.engine.mask_writes import written_mask
from guard.engine.mcp import judge_mcp, tool_deeds
from guard.engine.naming import identify
from guard.engine.rules import RULES
from guard.engine.rules.secret_sending import sent_secret
from guard.engine.shell import ShellJudge
from guard.engine.team import Inquiry
from guard.engine.wrapped import MAX_TRIED, spelt_out
from guard.model import Action, Caller, Decision, Fetch, McpCall, RuleId, Shell, Verdict, WebSearch
from guard.policy.history import BLANK
from guard.programs.apis import request_effects, request_harm
from guard.programs.requests import HttpRequest
from guard.programs.sql.queries import Query
from guard.project.snapshot import Snapshot
from guard.shell.command import Word

Later = Callable[[], Iterable[Effect]]
"""The effects that are not on files."""


def judge(action: Action, snapshot: Snapshot, caller: Caller) -> Decision:
    if isinstance(action, Shell) and action.or_cwd is not None:
        here, there = (replace(action, cwd=cwd, or_cwd=None) for cwd in (action.cwd, action.or_cwd))
        return _either(judge(here, snapshot, caller), judge(there, snapshot, caller), action.or_cwd)
    decision = _judge(action, snapshot, caller)
    masked = written_mask(action, decision.effects, snapshot.project, snapshot.policy)
    return replace(decision, matches=(*decision.matches, masked)) if masked else decision


def _judge(action: Action, snapshot: Snapshot, caller: Caller) -> Decision:
    if isinstance(action, McpCall):
        action = identify(action, snapshot)
        door = Door(caller.agent, action.server or Unknown(), action.tool, action.arguments)
    else:
        door = Door(caller.agent)
    judge = Judge(snapshot.project, snapshot.policy, caller, door)
    later: Later = tuple
    if isinstance(action, Shell):
        later = _shell(action, judge, snapshot)
    elif isinstance(action, McpCall):
        later = _tool(action, judge, snapshot)
    elif isinstance(action, Fetch):
        later = _requests([HttpRequest(Word("GET"), Word(action.url))], judge)
    elif not isinstance(action, WebSearch):
        judge_file(action, judge)
    if phrase := sent_secret(action, snapshot.project):
        judge.add(RULES[RuleId.SECRET_SEND], THIS_CALL, phrase, lambda: list(later())[:1])
    return Decision(judge.matches, Effects(door, judge.files, later, judge.scripted))


def _shell(action: Shell, judge: Judge, snapshot: Snapshot) -> Later:
    text = ShellJudge(action, judge)
    text.run()
    for count, (command, inner) in enumerate(spelt_out(text.text)):
        if count == MAX_TRIED:
            text.stop(RuleId.SHELL_OPAQUE, command, "names more programs than can be tried as its command")
            break
        if rule := _stopping(inner, snapshot, judge.caller):
            phrase = f'is not known, and may run "{shown(inner.command, 60)}", which {rule} stops'
            text.stop(
                RuleId.SHELL_OPAQUE, command, phrase, "Run that by itself, or say what this program does with it."
            )
            break
    return text.effects


def _stopping(action: Shell, snapshot: Snapshot, caller: Caller) -> str | None:
    """The rule that would stop a command that is only guessed at."""
    judge = Judge(snapshot.project, snapshot.policy, replace(caller, unseen_input=False))
    text = ShellJudge(action, judge)
    text.run()
    own = Inquiry(action, Effects(judge.door, judge.files, text.effects), snapshot).matches(BLANK)
    return next((match.rule for match in chain(judge.matches, own) if match.would), None)


def _requests(requests: Iterable[HttpRequest], judge: Judge) -> Later:
    effects: list[Effect] = []
    for request in requests:
        effects += (own := request_effects(request))
        if harm := request_harm(request):
            judge.add(RULES[harm.rule], THIS_CALL, harm.says, own[-1:].copy, remedy=harm.remedy)
    return effects.copy


def _tool(call: McpCall, judge: Judge, snapshot: Snapshot) -> Later:
    """Listing a tool excuses its name. What its arguments would do is judged as through any other door."""
    deeds, itself = tool_deeds(call, snapshot)
    judge.add_entries(judge_mcp(call, itself, deeds.destroys, snapshot, judge.door).matches)
    later: list[Later] = [[itself].copy]
    if deeds.has_any:
        later += _requests(deeds.requests, judge), lambda: deeds.pushes, _queries(deeds.queries, judge)
    if harm := deeds.release:
        judge.add(RULES[harm.rule], THIS_CALL, harm.says, [itself].copy)
    for folder in deeds.folders if deeds.has_any else ():
        judge_accesses(deeds.accesses, folder, judge)
        later += (_tool_command(text, folder, sure, judge, snapshot) for text, sure in deeds.commands)
    return lambda: [effect for effects in later for effect in effects()]


def _queries(queries: Sequence[Query], judge: Judge) -> Later:
    actor = Actor(lambda: f'the tool "{shown(judge.door.tool or "")}"')
    for query in queries:
        if phrase := query.harm:
            judge.add(RULES[RuleId.MCP_DESTRUCTIVE], actor, f"is given SQL that {phrase}", list(query.stopped).copy)
    return lambda: (effect for query in queries for effect in query.effects)


def _tool_command(text: str, folder: str, sure: bool, judge: Judge, snapshot: Snapshot) -> Later:
    """Text that may be in another language is not faulted for being no shell's."""
    if sure:
        return _shell(Shell(text, folder), judge, snapshot)
    own = Judge(snapshot.project, snapshot.policy, judge.caller, judge.door)
    own.files, own.scripted = judge.files, judge.scripted
    later = _shell(Shell(text, folder), own, snapshot)
    judge.add_entries(match for match in own.matches if match.rule != RuleId.SHELL_OPAQUE)
    return later


def _either(here: Decision, there: Decision, folder: str) -> Decision:
    """Where the verdict depends on a directory that the agent does not tell, the user is asked."""
    stricter, milder = sorted((here, there), key=lambda decision: decision.strictness, reverse=True)
    matches = stricter.matches
    if stricter.would is not milder.would:
        where = f"in {shown(folder)}" if folder else "elsewhere"
        doubt = f" (That depends on whether the shell is still {where}; start the command with a cd.)"
        matches = tuple(replace(capped(match, Verdict.ASK), reason=match.reason + doubt) for match in matches)
    return Decision(matches, here.effects | there.effects)
