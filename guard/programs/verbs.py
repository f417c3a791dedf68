"""What a subcommand says that it does, in the words that most programs share. There is no end to services' clients,
and none to the programs that are in no entry.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from guard.model import RuleId
from guard.programs.harms import Harm
from guard.programs.patterns import OTHER_VERBS, CommandLine, enabled
from guard.shell.command import Command
from guard.shell.options import Syntax

_DESTROYS = frozenset(
    """decommission delete deleteall deprovision destroy erase expunge nuke obliterate purge teardown terminate truncate
    undeploy wipe""".split()
)
_REMOVES = frozenset("del drop rb remove rm rmdir rmr".split())
_SETTLES = OTHER_VERBS | {"find", "logs", "new", "produce", "publish", "query", "search", "send", "status", "trigger"}
_STARTS = frozenset(
    """apply build check connect deploy dev edit g generate init pause pub push run serve shell sub submit test up
    watch""".split()
)
"""Also the names of things that can be deleted: `run delete 7`, but `run delete-user.py`."""
_OWN_SETTINGS = frozenset(
    """alias auth autocomplete cache completion config configure context contexts ctx extension extensions login logout
    plugin plugins preferences profile profiles remote settings""".split()
)
_TRIFLES = frozenset("annotation comment kubeconfig label lock".split())
_RESOURCES = frozenset(
    """account app application backup bucket cluster collection container database dataset db deployment disk domain
    droplet env environment index indices instance key keyspace peer tag user machine namespace node org organization
    pipeline pool project queue realm repo repository sandbox schema secret server service site snapshot stack table
    tenant topic vault vm volume workspace zone""".split()
)
_DRY_RUN = "--dry-run --dryrun -dry-run --preview --what-if --noop -output-curl-string -output-policy"
_MAX_DEPTH = 6
_MAX_LENGTH = 64
_NOT_IN_SUBCOMMANDS = frozenset("/= ")
_PART = re.compile(r"[A-Z]?[a-z0-9]++|(?>(?:[A-Z](?![a-z]))+)")
_SYNTAX = Syntax("--name --title --message --type --description --filter --query --tag", clusters=False)
_TOOL_ENDINGS = ("ctl", "cli", "adm", "admin", "ctl.sh", "cli.sh", "admin.sh")
_DESTROYING_NAMES = ("-destroy", "-nuke", "ldapdelete")
_TAKES_DOWN = frozenset(("down", "flush", "reset", "uninstall"))
_WHOLES = ("cluster", "database", "db")
_TASKS = frozenset("db:drop db:reset db:wipe migrate:fresh migrate:reset migration:fresh schema:drop".split())
_ROLLBACKS = ("migrate:down", "migrate:rollback", "migration:down", "rollback")
READS = frozenset("cat count describe explain find get inspect list ls read search show tail validate view".split())
REPORTS = frozenset("diff help history info log logs preview stat stats status top version whoami".split())
"""These read too, unless they are the thing that another verb acts on."""
_CHANGES = (
    (_DESTROYS | _REMOVES | _SETTLES | {"cancel", "mv", "patch", "rename", "scale", "stop", "sync"}) - READS - REPORTS
)
_DELETES = Harm(RuleId.INFRA_DESTROY, "deletes a service's resource or its data")


def line_of(command: Command) -> CommandLine | None:
    """None for a call that does nothing by itself."""
    line = CommandLine(command.args, _SYNTAX.parse(command.args))
    return None if command.wraps or line.idle(_DRY_RUN) else line


def service_harms(line: CommandLine) -> Iterator[Harm]:
    if _destroying_subcommand(line):
        yield _DELETES
    yield from _publishing(line)


def guessed_harms(name: str, line: CommandLine) -> Iterator[Harm]:
    """Of a program that may be anything, only the plainest words are believed."""
    if name.endswith(_DESTROYING_NAMES) or _by_subcommand(name, line):
        yield _DELETES
    yield from _publishing(line)


def only_reads(line: CommandLine, *, grouped: bool) -> bool:
    """Whether its verb is a plain reading one. In a `grouped` program, `run` or `deploy` may name a service."""
    subcommands = list(_subcommands(line))
    sure = [parts for parts, may_be_value in subcommands if not may_be_value]
    if any(parts[0] in _DESTROYS for parts, _ in subcommands):
        return False
    for parts, may_be_value in subcommands:
        ends = {parts[0], parts[-1]}
        if parts[0] in _CHANGES or (not grouped and ends & _STARTS):
            return False
        if not may_be_value and (parts[0] in READS or (parts is sure[-1] and parts[-1] in READS | REPORTS)):
            return parts != ["search"] or not grouped or parts is sure[-1]
    return False


def _publishing(line: CommandLine) -> Iterator[Harm]:
    """`publish` with little after it. A message broker's is followed by a topic and a message."""
    match line.arguments.texts:
        case ("publish" | "unpublish",) | ("publish" | "unpublish", _) | ("pkg" | "package", "publish", *_):
            yield Harm(RuleId.RELEASE_PUBLISH, "publishes or withdraws a package")


def _subcommands(line: CommandLine) -> Iterator[tuple[list[str], bool]]:
    """Each in its parts, as `apps:destroy` and `DeleteInstance` have two, and whether it may be an option's value."""
    depth = 0
    for word, (_, may_be_value) in zip(line.arguments.operands[: line.arguments.dashes], line.operands, strict=False):
        depth += not may_be_value
        if depth > _MAX_DEPTH:
            return
        if len(word.text) <= _MAX_LENGTH and _NOT_IN_SUBCOMMANDS.isdisjoint(word.text):
            yield [part.lower() for part in _PART.findall(word.text)] or [""], may_be_value


def _destroying_subcommand(line: CommandLine) -> Sequence[str]:
    """Its parts, or none. Further along, `delete-user` is more often a thing's name than a subcommand."""
    first, started = True, False
    for parts, may_be_value in _subcommands(line):
        if len(parts) == 1 and parts[0] in _DESTROYS:
            return parts
        if may_be_value and not first and len(parts) > 1:
            continue
        if not may_be_value and ((first and parts[0] in _OWN_SETTINGS) or not _TRIFLES.isdisjoint(parts)):
            break
        has_verb = any(part in _DESTROYS or part in _REMOVES for part in (parts[0], parts[-1]))
        if has_verb and not started and (first or len(parts) == 1 or parts[-1] in _DESTROYS or _names_resource(parts)):
            return parts
        if not may_be_value:
            if parts[-1] in _SETTLES:
                break
            first, started = False, started or parts[-1] in _STARTS or (parts[0] in _SETTLES and parts[0] != "ssh")
    return ()


def _names_resource(words: Iterable[str]) -> bool:
    return any(word in _RESOURCES or word.removesuffix("s") in _RESOURCES for word in words)


def _by_subcommand(name: str, line: CommandLine) -> bool:
    leading = [text for text, _ in line.operands[:3]]
    if all(may_be_value for _, may_be_value in line.operands):
        return False
    if leading[0] in _TASKS or (leading[0] in _ROLLBACKS and enabled(line.arguments, "--all")):
        return True
    if leading[0] in _WHOLES and not _TAKES_DOWN.isdisjoint(leading[1:2]):
        return True
    if name.endswith(_TOOL_ENDINGS):
        return leading[0] in _TAKES_DOWN or bool(_destroying_subcommand(line))
    parts = _destroying_subcommand(line)
    if not parts or _names_resource((*parts, *leading[:2])):
        return bool(parts)
    insists = enabled(line.arguments, "--all", "--yes", "-y", "--force")
    # With no resource named, only a strong verb will do. A last word, as in `check delete`, is more often a name.
    return (
        len(parts) == 1
        and parts[0] in _DESTROYS
        and (parts[0] == leading[0] or parts[0] != line.operands[-1][0] or insists)
    )
