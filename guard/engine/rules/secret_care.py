"""The careful ways with a file of secrets: showing none of them, using one, or keeping them under such a name."""

import os
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename

from guard.engine.access import Target
from guard.engine.places import Zone
from guard.engine.rule import ShellText
from guard.engine.rules.secret_files import on_disk, secret_kind
from guard.engine.rules.secret_uses import only_used
from guard.engine.rules.secret_views import Given, Views, content_of
from guard.engine.targets import Resolver
from guard.frozen import lazy
from guard.model import RuleId
from guard.policy.layers import Policy
from guard.programs.access import EXPOSING, WRITING, Access, Op
from guard.programs.calls import is_a
from guard.programs.code.filters.marked import Feed, Marked
from guard.programs.code.git.worktrees import added_worktree
from guard.programs.files import redirections
from guard.programs.pipes import Pipes, filtered, saved_to
from guard.programs.spec import Trait
from guard.project.locate import within
from guard.secrets.exposure import NAMELESS_SECRETS
from guard.secrets.names import is_dotenv
from guard.shell.command import Command
from guard.state import STATE

_ALIKE = frozenset(".dev.vars .npmrc .pypirc .my.cnf .s3cfg .databrickscfg credentials".split())
"""They hold a setting on each line, too."""
_MAX_FILES = 32
_MAX_COMMANDS = 64


class Careful:
    """The commands of one text that `files.secret` lets pass. Past any bound, a command is not among them."""

    def __init__(self, text: ShellText) -> None:
        self._text, self._pipes = text, Pipes(text.analysis)
        self._resolver = Resolver(text.places, Policy())
        self._known: dict[Command, bool] = {}

    def __contains__(self, command: object) -> bool:
        if not isinstance(command, Command):
            return False
        if command not in self._known:
            is_followed = len(self._known) < _MAX_COMMANDS
            self._known[command] = command in self._used or (is_followed and self._is_careful(command))
        return self._known[command]

    @lazy
    def _used(self) -> set[Command]:
        return only_used(self._text)

    def _is_careful(self, command: Command) -> bool:
        deeds = self._text.deeds[command]
        if any(harm.rule is RuleId.FILES_SECRET for harm in deeds.harms):
            return False
        accesses = [access for access in (*deeds.accesses, *redirections(command)) if access.op in EXPOSING]
        if not accesses:
            return False
        if Trait.MASKS in deeds.traits:
            return not any(STATE in target.key for target in self._targets(command, accesses))
        if all(access.op is Op.COPY for access in accesses):
            return all(self._is_kept(command, access) for access in accesses)
        return all(access.op in (Op.READ, Op.SEARCH) for access in accesses) and self._shows_nothing(command, accesses)

    def _shows_nothing(self, command: Command, accesses: Iterable[Access]) -> bool:
        found = [(access.word, target) for access in accesses for target in self._targets(command, [access])]
        secrets = [target for _, target in found if secret_kind(target, self._text.places)]
        if len(found) > _MAX_FILES or not all(map(_has_settings, secrets)):
            return False
        if self._ends_in_dotenv(command):
            return True
        # A link and the file that it leads to are one file, which is secret if either is.
        paths = {target.real or target.path for target in secrets}
        files = [Given(word.text, content_of(each), each.path in paths) for word, each in found if not each.real]
        written = [text for _, target in found for text in self._sources(target)]
        # Which of a search's files are given to one run is not known.
        is_loose = command.or_cwd or any(word.found for word, _ in found)
        runs = [files, *([file] for file in files if is_loose and file.is_secret)]
        return all(self._is_discreet(command, Views(command, run, self._pipes), written) for run in runs)

    def _is_discreet(self, command: Command, views: Views, written: Sequence[str | None]) -> bool:
        if None in (seen := list(views.all(written))):
            return False
        left = [(end, printed) for view in seen for end, printed in view or () if printed.leaks]
        if all(self._ends_in_dotenv(end) for end, _ in left):
            return True
        is_by_name = not any(printed.leaks for _, printed in views.of(NAMELESS_SECRETS) or ())
        is_one_value = is_by_name and all(sum(line.leaks for line in printed.lines) == 1 for _, printed in left)
        return is_one_value and command in only_used(self._text, one_value=command)

    def _targets(self, command: Command, accesses: Iterable[Access]) -> Iterator[Target]:
        for access in accesses:
            for cwd in dict.fromkeys((command.cwd, command.or_cwd or command.cwd)):
                yield from self._resolver.targets(access, cwd, remote=command.remote)

    def _is_kept(self, command: Command, copy: Access) -> bool:
        """Whether each dotenv file that is copied arrives under such a name, in the project."""
        taken = list(self._targets(command, [copy]))
        if not (secrets := [target for target in taken if secret_kind(target, self._text.places)]):
            return True
        if not all(is_dotenv(target.name) and on_disk(target) and STATE not in target.key for target in secrets):
            return False
        writes = [access for access in self._text.deeds[command].accesses if access.origin == copy.word]
        # A template that `.env*` takes along keeps its own name.
        templates = {each.name for each in taken if copy.word.pattern and each.name.startswith(".env")}
        arrivals = [
            each for each in self._targets(command, writes) if each.name not in templates or is_dotenv(each.name)
        ]
        return bool(arrivals) and all(map(self._is_protected, arrivals))

    def _ends_in_dotenv(self, command: Command) -> bool:
        """Or nowhere. Only for a command that is known to write no other file."""
        place = saved_to(command)
        if place is None or any(access.op in WRITING for access in self._text.deeds[command].accesses):
            return False
        is_plain = filtered(command, Feed([("", Marked())])) is not None
        targets = list(self._targets(command, [Access(Op.WRITE, place)]))
        return is_plain and (place.text == "/dev/null" or (bool(targets) and all(map(self._is_protected, targets))))

    def _is_protected(self, target: Target) -> bool:
        is_ours = target.zone is Zone.PROJECT or any(within(target.path, tree) for tree in self._new_worktrees)
        # As in `.env.backup.$(date +%s)`.
        unknown = "" if target.start is None else target.path[len(target.start) :].rpartition(")")[2]
        is_named = target.start is None or (is_dotenv(basename(target.start)) and "/" not in unknown)
        return is_ours and target.certain and is_named and is_dotenv(target.name) and not os.path.isdir(target.path)

    @lazy
    def _new_worktrees(self) -> list[str]:
        """Those that the text itself adds to the project."""
        found: list[str] = []
        for command, deeds in self._text.deeds.items():
            if (place := added_worktree(deeds.calls)) and self._text.places.tree_of(command.cwd or "/"):
                found += (each.path for each in self._targets(command, [Access(Op.MKDIR, place)]) if on_disk(each))
        return found

    def _sources(self, file: Target) -> Iterator[str | None]:
        """What the text itself puts into `file`: a copy's content, nothing for an edit, None if that is not known."""
        for command, access, target in self._writes:
            if target.path == file.path:
                if access.origin:
                    yield from map(content_of, self._targets(command, [Access(Op.READ, access.origin)]))
                else:
                    is_literal = all(word.known for word in command.words) and not command.stdin.sources
                    yield "" if is_literal and is_a(command, Trait.FILTER) else None

    @lazy
    def _writes(self) -> list[tuple[Command, Access, Target]]:
        return [
            (command, access, target)
            for command, deeds in self._text.deeds.items()
            for access in (*deeds.accesses, *redirections(command))
            if access.op in WRITING
            for target in self._targets(command, [access])
        ]


def _has_settings(target: Target) -> bool:
    return (is_dotenv(target.name) or target.name in _ALIKE) and STATE not in target.key
