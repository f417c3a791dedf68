"""The verdict on an action that a person describes, and why."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import zip_longest

from guard.effects import Effect, Extent, Run, Unknown
from guard.engine.decide import decide
from guard.engine.saving import foresee
from guard.jsonc import Json
from guard.model import Action, Caller, GuardError, Match, Shell, Verdict
from guard.policy.history import BLANK, EVERYTHING
from guard.policy.rule_schema import TEAM
from guard.preview.lifting import whole_change
from guard.programs.secrets import redact_command
from guard.project.locate import Project
from guard.project.snapshot import Snapshot
from guard.secrets import MASK, redact
from guard.shell.analysis import analyse
from guard.shell.command import Command, Word

_UNASKED = ("kind", "args", "loses", "alias", "origin", "to")
"""The parts of an effect that no condition asks about."""
_ARROWS = {"read": "<", "write": ">", "append": ">>"}


@dataclass(frozen=True)
class Reason:
    rule: str
    verdict: str
    would: str
    reason: str
    file: str | None
    """The policy file that decided; None for a built-in default."""
    change: str | None
    """The policy line that would change the verdict."""
    locked_by: str | None
    """The file that keeps that line from counting in a project's policy."""


@dataclass(frozen=True)
class Explanation:
    verdict: str
    would: str
    rules: list[str]
    matches: list[Reason]
    commands: list[str]
    policy_files: list[str]
    locked_by: str | None
    effects: list[dict[str, Json]]
    """Under the names that conditions use. A value that cannot be known is `{"unknown": TEXT}`."""
    later: list[Reason]
    """The rules that would apply once their `after` holds."""


def explain(action: Action, snapshot: Snapshot, caller: Caller | None = None) -> Explanation:
    """As the first call of a conversation."""
    policy = snapshot.policy
    decision = foresee(decide(action, snapshot, caller, BLANK), snapshot)
    matches = sorted(dict.fromkeys(decision.matches), key=lambda match: match.strictness, reverse=True)
    later = decide(action, snapshot, caller, EVERYTHING).matches if policy.watch else ()

    def reason(match: Match) -> Reason:
        change = None
        if match.change and match.would is not Verdict.ALLOW:
            change = whole_change(
                match, snapshot, lambda tried: foresee(decide(action, tried, caller, EVERYTHING), tried)
            )
        lock = policy.locker_of(match.rule) if change and not match.rule.startswith(TEAM) else None
        return Reason(str(match.rule), str(match.verdict), str(match.would), match.reason, match.file, change, lock)

    return Explanation(
        verdict=str(decision.verdict),
        would=str(decision.would),
        rules=decision.rules,
        matches=[reason(match) for match in matches],
        commands=_commands(action, snapshot.project) if isinstance(action, Shell) else [],
        policy_files=[layer.path for layer in policy.layers],
        locked_by=policy.locked_by or next(filter(None, map(policy.locker_of, decision.rules)), None),
        effects=[dict(_fields(effect)) for effect in decision.effects],
        later=[reason(match) for match in later if match not in matches],
    )


def _fields(effect: Effect) -> Iterator[tuple[str, Json]]:
    yield "effect", effect.kind
    for field in fields(effect):
        value = getattr(effect, field.name)
        if isinstance(effect, Run) and field.name in ("words", "options"):
            continue
        if isinstance(value, Extent):
            yield from [("extent", value.name.lower())] if value is not Extent.ONE else ()
        elif isinstance(value, tuple) and field.name not in _UNASKED:
            yield from [(field.name, [*map(_shown, value)])] if value else ()
        elif field.name not in _UNASKED and value is not None:
            yield field.name, _shown(value)
    if isinstance(effect, Run):
        # What marks a word as a secret is often its neighbour, so only what the whole line still shows is repeated.
        words = tuple(Word(str(word)) for word in (effect.alias or effect.program, *effect.args))
        line = redact_command(shlex.join(word.text for word in words), [Command(words, str(effect.program), None)])

        def kept(text: str | Unknown) -> Json:
            return _shown(text) if str(text) in line or shlex.quote(str(text)) in line else MASK

        yield "words", [kept(word) for word in effect.words]
        yield "options", {redact(name): True if value is None else kept(value) for name, value in effect.options}


def _shown(value: str | bool | Unknown) -> Json:
    if isinstance(value, Unknown):
        return {"unknown": redact(value.written)}
    return redact(value) if isinstance(value, str) else value


def _commands(shell: Shell, project: Project) -> list[str]:
    try:
        analysis = analyse(shell.command, cwd=shell.cwd, home=project.home, root=project.root, dialect=shell.dialect)
    except GuardError:  # The verdict names the limit.
        return []
    # A secret may be given to one command by the one before it.
    pairs = zip_longest(analysis.commands, analysis.commands[1:])
    return [redact_command(_written(own, shell.cwd), filter(None, (own, after))) for own, after in pairs]


def _written(command: Command, cwd: str) -> str:
    redirects = (f"{_ARROWS[redirect.mode]} {_quoted(redirect.target)}" for redirect in command.redirects)
    text = " ".join((*map(_quoted, command.words), *redirects))
    if command.remote:
        return f"{text}  # on another host, or in a container"
    folder = command.cwd.removeprefix(f"{cwd}/") if command.cwd else "an unknown folder"
    return text if command.cwd == cwd else f"{text}  # in {folder}"


def _quoted(word: Word) -> str:
    """A glob or an unknown part stays bare, since quotes would make it look literal."""
    return shlex.quote(word.text) if word.known and word.pattern is None else word.text
