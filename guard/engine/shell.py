"""The verdict on shell text: every command that would run, and every file that it would touch."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace

from guard.effects import Effect, Unknown
from guard.engine.judge import Actor, Judge, capped, shown
from guard.engine.places import Zone
from guard.engine.rule import Rule, ShellText
from guard.engine.rules import RULES
from guard.engine.scripts import Leniency, ScriptReader
from guard.engine.stakes import Stakes
from guard.engine.undoing import judge_undos
from guard.frozen import lazy
from guard.model import RuleId, Shell, Verdict
from guard.policy.layers import Entries, Layer, Policy
from guard.programs.access import EXPOSING, REMOVING, Access
from guard.programs.apis import request_harm
from guard.programs.deeds import Deeds
from guard.programs.effects import Session, effects
from guard.programs.files import redirections
from guard.programs.hosts import over_ssh
from guard.shell.analysis import analyse
from guard.shell.command import Command

_MAX_GLOBAL_WORDS = 16
_TEXT_CHECKS = [(rule, rule.text) for rule in RULES.values() if rule.text]


class ShellJudge:
    """Puts one text before a `Judge`."""

    def __init__(self, action: Shell, judge: Judge) -> None:
        project, self._judge = judge.places.project, judge
        analysis = analyse(
            action.command,
            cwd=action.cwd,
            home=project.home,
            root=project.root,
            dialect=action.dialect,
            disk=ScriptReader(judge.places),
            declared=judge.policy.programs,
        )
        deeds = {command: Deeds(command) for command in analysis.commands}
        uncertain = [one for one in deeds if one.code or one.script or not one.name or "/" in one.words[0].text]
        self.text = ShellText(analysis, deeds, judge.caller, judge.places, uncertain)
        self._stakes = Stakes(judge)
        self._excused: dict[RuleId, Container[Command]] = {}
        self._exempt: dict[Command, tuple[Layer, ...]] = {}

    def run(self) -> None:
        judge = self._judge
        listed = set(filter(judge.policy.lists_program, _first_words(self.text.deeds)))
        for command, deeds in self.text.deeds.items():
            if listed and command.words and (command.name in listed or command.words[0].text in listed):
                entries = _entries(command, judge.policy)
                judge.add_entries(capped(match, _at_most(command)) for match in entries.matches)
                self._exempt[command] = entries.exempt
            self._command(command, deeds)
        judge_undos(self.text, judge, self._actor)
        for rule, check in _TEXT_CHECKS:
            for culprit, phrase in check(self.text):
                self.stop(rule.id, culprit, phrase)

    def stop(self, rule: RuleId, command: Command | None, phrase: str, remedy: str = "") -> None:
        if command is None:
            self._judge.add(RULES[rule], Actor(lambda: "this text"), phrase)
        else:
            self._judge.add(RULES[rule], self._actor(command), phrase, lambda: self._stopped(command), remedy=remedy)

    def _command(self, command: Command, deeds: Deeds) -> None:
        for harm in self._stakes.harms(deeds):
            self.stop(harm.rule, command, harm.says, harm.remedy)
        for query in deeds.queries:
            if phrase := query.harm:
                stopped = list(query.stopped)
                self._judge.add(RULES[RuleId.DB_DESTROY], self._actor(command), phrase, stopped.copy)
        for request in deeds.requests:
            if sent := request_harm(request):
                self.stop(sent.rule, command, sent.says, sent.remedy)
        if deeds.accesses:
            self._touch(deeds.accesses, command, self._actor(command))
        if command.redirects:
            self._touch(redirections(command), command, self._actor(command, redirecting=True))

    def _touch(self, accesses: Iterable[Access], command: Command, actor: Actor) -> None:
        for access in accesses:
            self._touch_from(command.cwd, access, command, actor)
            if command.or_cwd and access.op in REMOVING and not access.word.text.startswith("/"):
                stray = replace(actor, name=lambda: f"{actor.name()}, after a cd to a folder that is not there,")
                self._touch_from(command.or_cwd, access, command, stray)

    def _touch_from(self, cwd: str | None, access: Access, command: Command, actor: Actor) -> None:
        judge = self._judge
        for target in judge.resolver.targets(access, cwd, remote=command.remote):
            is_unknown = target.zone is Zone.UNKNOWN or access.word.unknown_from == 0
            if command.within and is_unknown and access.op not in EXPOSING:
                continue
            target.login = access.remote or over_ssh(command)
            judge.target(target, actor)

    def _actor(self, command: Command, *, redirecting: bool = False) -> Actor:
        def excused(rule: Rule) -> bool:
            if command.within and self._leniency.spares(rule.id, command):
                return True
            if rule.excuses and rule.id not in self._excused:
                self._excused[rule.id] = rule.excuses(self.text)
            return command in self._excused.get(rule.id, ())

        def name() -> str:
            return "a redirection" + self._where(command) if redirecting else self._name(command)

        exempt = () if redirecting else self._exempt.get(command, ())
        return Actor(name, exempt, excused, _at_most(command), writer=command)

    def _name(self, command: Command) -> str:
        """A reason is logged, so of a file's content it shows no more than a program's name."""
        if command.within is None:
            return f'"{shown(command.typed or command.origin or str(command), commands=[command])}"'
        return (f'"{shown(command.name)}"' if command.name and not command.typed else "code") + self._where(command)

    def _where(self, command: Command) -> str:
        if not (file := command.within):
            return ""
        path = shown(self.text.places.show(file.path))
        return f' in the script "{shown(file.entry, 40)}" of {path}' if file.entry else f" in {path}"

    @lazy
    def _leniency(self) -> Leniency:
        return Leniency(self.text)

    @lazy
    def _effects(self) -> dict[Command, list[Effect]]:
        session = Session(self.text.places.home, self.text.caller.env, self.text.analysis.followed_by)
        found = {
            command: [each for each in effects(deeds, session) if not command.within or _is_known(each)]
            for command, deeds in self.text.deeds.items()
        }
        self._judge.scripted += (
            each for command in found if _at_most(command) is Verdict.ASK for each in found[command]
        )
        return found

    def effects(self) -> Iterator[Effect]:
        return (effect for own in self._effects.values() for effect in own)

    def _stopped(self, command: Command) -> Sequence[Effect]:
        """What it pushes, or else the innermost program that it runs."""
        own = self._effects.get(command, [])
        return [each for each in own if each.kind == "push"] or [each for each in own if each.kind == "run"][-1:]


def _at_most(command: Command) -> Verdict:
    """A `package.json` script is the project's own way to do a thing, so the user may approve it."""
    return Verdict.ASK if command.within and any(file.entry for file in command.within.chain) else Verdict.DENY


def _is_known(effect: Effect) -> bool:
    return not any(
        isinstance(getattr(effect, name, ""), Unknown) for name in ("program", "host", "package", "statement")
    )


def _first_words(commands: Collection[Command]) -> set[str]:
    """Each program, by its name and as it was written."""
    return {word for command in commands if command.words for word in (command.name, command.words[0].text)}


def _entries(command: Command, policy: Policy) -> Entries:
    words = [word.text for word in command.words]
    return policy.on_command(words, *_spellings(command.name or words[0], words[1:]))


def _spellings(name: str, args: list[str]) -> Iterator[list[str]]:
    """The command without its program's folder, and without its global options.

    Whether an option takes the next word is not known for every program, so both readings are given. Past a bound, only
    the reading without any of them is.
    """
    yield [name, *args]
    after_option, count = False, 0
    for count, word in enumerate(args):
        is_option = word.startswith(("-", "+"))
        if not is_option and not after_option:
            break
        after_option = is_option and "=" not in word
        if count < _MAX_GLOBAL_WORDS:
            yield [name, *args[count + 1 :]]
    if count >= _MAX_GLOBAL_WORDS:
        yield from ([name, *args[start:]] for start in (count - 1, count))
