"""A broken policy denies every call, except those that it takes to see what is wrong and to mend it."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from guard.effects import FileEffect, ToolCall
from guard.engine import protected
from guard.model import Action, Decision, Fetch, GuardError, Match, RuleId, Shell, Verdict, WebSearch, Write, refusal
from guard.policy.admission import NOT_APPROVED
from guard.policy.layers import Layer, Policy
from guard.policy.lookup import load_layers, policy_sources
from guard.programs.code.git.losses import SEQUENCES
from guard.project.snapshot import Snapshot
from guard.shell.analysis import analyse
from guard.shell.command import Command

BROKEN_POLICY = "policy.broken"

_ABOUT_THE_FILE = (RuleId.GUARD_TAMPER, RuleId.FS_OUTSIDE)
"""The rules that would stop a change to a policy file for what it is."""
_BIN_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_HARMLESS = frozenset("cd pwd echo printf true : cat head tail nl wc grep jq".split())
_PAGERS = ("less", "more", "bat")
_EDITORS = frozenset("sed perl tee cp mv".split())
_PRINTS_LINES = re.compile(r"\d+(,(\d+|\$))?p")
_ASSIGNMENT = re.compile(r"(?:^|[\s;&|(])\w+\+?=|\bPATH\b")
_RECURSIVE = re.compile(r"-[^-]*[rRd].*|--(rec|der|dir).*")
_GUARD_COMMANDS = ("doctor", "status", "explain", "test")
_RESTORE_OPTIONS = re.compile(r"--(ours|theirs|staged|worktree|quiet|source=.*)?|-[SWqs]+")
_DIFF_OPTIONS = re.compile(
    r"--(cached|staged|ours|theirs|base|cc|check|stat|name-only|name-status|word-diff|color(=\w+)?|no-color"
    r"|no-ext-diff|unified=\d+)?|-U\d+|-[pwb123]"
)


def decide_while_broken(action: Action, snapshot: Snapshot, decide: Callable[[Action, Snapshot], Decision]) -> Decision:
    """`decide` gives the verdict of the built-in rules and the valid files, which still judge what is let through."""
    hint = "(Until that file is mended, all is denied but reading or editing it, git status, and guard test.)"
    refused = refusal(BROKEN_POLICY, f"{snapshot.problem} {hint}")
    valid, broken = _sorted_out(snapshot)
    if not broken or isinstance(action, Fetch | WebSearch):
        return refused
    rest = replace(snapshot, policy=Policy(tuple(valid), snapshot.project.worktrees), problem=None)
    decision = decide(action, rest)
    files = decision.effects.files
    touches = _shell_verdict(action, files, broken, snapshot) if isinstance(action, Shell) else _tool(decision, broken)
    if touches is Verdict.DENY or (decision.verdict is Verdict.DENY and NOT_APPROVED in decision.rules):
        return refused  # the broken file may be the one that lists the server
    if touches is Verdict.ALLOW:
        return decision
    # A link could pass another protected file off as the policy.
    linked = (path for path in broken if os.path.basename(path) != protected.POLICY_NAME)
    lifted = () if any(_is_guarded(path, rest, decide) for path in linked) else _ABOUT_THE_FILE
    asking = Match(BROKEN_POLICY, Verdict.ASK, Verdict.ASK, f"this call may mend the policy: {snapshot.problem}")
    return replace(decision, matches=(asking, *(match for match in decision.matches if match.rule not in lifted)))


def _sorted_out(snapshot: Snapshot) -> tuple[list[Layer], set[str]]:
    """The layers that can be read, and where the others really are."""
    project = snapshot.project
    valid: list[Layer] = []
    broken = set()
    for source in policy_sources(project.home, project.policy_folders):
        try:
            valid += load_layers([source], project.home)
        except GuardError:
            broken.add(os.path.realpath(source.path))
    return valid, broken


def _is_guarded(path: str, rest: Snapshot, decide: Callable[[Action, Snapshot], Decision]) -> bool:
    return RuleId.GUARD_TAMPER in decide(Write(path), replace(rest, policy=Policy())).rules


def _is_in(effect: FileEffect, broken: Collection[str]) -> bool:
    return isinstance(effect.path, str) and "\0" not in effect.path and os.path.realpath(effect.path) in broken


def _tool(decision: Decision, broken: Collection[str]) -> Verdict:
    effects = [effect for effect in decision.effects if not isinstance(effect, ToolCall)]
    if not effects or not all(isinstance(e, FileEffect) and e.kind != "delete" and _is_in(e, broken) for e in effects):
        return Verdict.DENY
    changes = any(effect.kind == "write" or effect == ToolCall(changes=True) for effect in decision.effects)
    return Verdict.ASK if changes else Verdict.ALLOW


def _shell_verdict(action: Shell, files: Sequence[FileEffect], broken: Collection[str], snapshot: Snapshot) -> Verdict:
    project = snapshot.project
    try:
        analysis = analyse(action.command, cwd=action.cwd, home=project.home, root=project.root, dialect=action.dialect)
    except GuardError:
        return Verdict.DENY
    if _only_aborts(analysis.commands):  # that rewrites each file of the merge
        files = [effect for effect in files if effect.kind == "read"]
    edits = any(effect.kind == "write" and _is_in(effect, broken) for effect in files)
    others = [effect for effect in files if not _is_in(effect, broken) and not _is_idle_read(effect, edits=edits)]
    moves = edits and [command.name for command in analysis.commands] == ["mv"]
    # An assignment is no command, but one to `PATH` changes what the commands are.
    if analysis.unreadable or (not edits and _ASSIGNMENT.search(action.command)):
        return Verdict.DENY
    if any(effect.kind == "delete" and _is_in(effect, broken) for effect in files):
        return Verdict.DENY
    if any(not (moves and effect.kind == "delete") for effect in others):
        return Verdict.DENY
    verdicts = (_command_verdict(command, broken, edits=edits) for command in analysis.commands)
    verdict = max(verdicts, default=Verdict.DENY)
    to_the_point = any(_is_in(effect, broken) for effect in files) or any(
        command.name in ("git", "guard") for command in analysis.commands
    )
    return max(verdict, Verdict.ASK if edits else Verdict.ALLOW) if to_the_point else Verdict.DENY


def _only_aborts(commands: Sequence[Command]) -> bool:
    """Where nothing is edited, no other command that gets through writes, except by a redirection."""
    aborts = any(each.name == "git" and each.words[-1].text == "--abort" for each in commands)
    return aborts and all(to.mode == "read" or to.target.text == os.devnull for c in commands for to in c.redirects)


def _is_idle_read(effect: FileEffect, *, edits: bool) -> bool:
    """An edit may take its text from another file, and a revision looks like a file that is not there."""
    return effect.kind == "read" and (edits or (isinstance(effect.path, str) and not os.path.lexists(effect.path)))


def _command_verdict(command: Command, broken: Collection[str], *, edits: bool) -> Verdict:
    if not command.words:
        return Verdict.ALLOW
    program, *args = (word.text for word in command.words)
    is_installed = os.path.dirname(program) in _BIN_FOLDERS or os.path.realpath(program) in protected.GUARD_IN_SYSTEM
    if not is_installed or command.env or command.remote or not all(word.known for word in command.words):
        return Verdict.DENY
    if command.name == "git":
        return _git_verdict(args, command.cwd, broken)
    if command.name == "grep" and any(map(_RECURSIVE.fullmatch, args)):
        return Verdict.DENY
    if command.name == "guard":
        return Verdict.ALLOW if args and args[0] in _GUARD_COMMANDS else Verdict.DENY
    prints_lines = (
        command.name == "sed" and len(args) in (2, 3) and args[0] == "-n" and _PRINTS_LINES.fullmatch(args[1])
    )
    pages = command.name in _PAGERS and not any(arg.startswith(("-", "+")) for arg in args)
    if command.name in _HARMLESS or pages or (prints_lines and not args[-1].startswith("-")):
        return Verdict.ALLOW
    return Verdict.ASK if edits and command.name in _EDITORS else Verdict.DENY


def _git_verdict(args: list[str], cwd: str | None, broken: Collection[str]) -> Verdict:
    while args[:1] in (["--no-pager"], ["-P"], ["-C"]):
        if args[0] == "-C":
            cwd, args = cwd and os.path.join(cwd, *args[1:2]), args[1:]
        args = args[1:]
    verb, *rest = args or [""]
    if verb == "status":
        return Verdict.ALLOW
    if verb in SEQUENCES and rest == ["--abort"]:
        return Verdict.ASK
    if cwd is None:
        return Verdict.DENY
    options = [word for word in rest if word.startswith("-")]
    operands = [word for word in rest if not word.startswith("-")]
    if verb == "show" and len(rest) == 1 and ":" in rest[0] and not options:
        return (
            Verdict.ALLOW if any(path.endswith(f"/{rest[0].rpartition(':')[2]}") for path in broken) else Verdict.DENY
        )
    paths = rest[rest.index("--") + 1 :] if "--" in rest else operands[-1:]
    revisions = operands[: len(operands) - len(paths)]
    if not paths or any(os.path.realpath(os.path.join(cwd, path)) not in broken for path in paths):
        return Verdict.DENY
    if any(set(word) & set("*?[:") or os.path.lexists(os.path.join(cwd, word)) for word in revisions):
        return Verdict.DENY
    if verb == "diff" and all(map(_DIFF_OPTIONS.fullmatch, options)):
        return Verdict.ALLOW
    restores = verb in ("checkout", "restore") and all(map(_RESTORE_OPTIONS.fullmatch, options))
    return Verdict.ASK if restores else Verdict.DENY
