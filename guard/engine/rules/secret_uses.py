"""Follows a secret through a text: is it only handed to a program, or does it come out somewhere?"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename

from guard.engine.rule import ShellText
from guard.model import RuleId
from guard.programs.calls import is_a, is_program
from guard.programs.deeds import Deeds
from guard.programs.spec import Trait
from guard.secrets.names import is_dotenv
from guard.shell.command import Command

_EXPORTERS = frozenset("export env eval source . declare local readonly".split())
_TAKES_LOGIN = frozenset("login --password-stdin --with-token".split())
_LOGIN_OPTIONS = frozenset("--token --access-token --api-key --password --oauth2-bearer".split())
_HEADERS = ("authorization:", "private-token:", "x-api-key:", "x-vault-token:")


def _prints_environment(command: Command) -> bool:
    if command.name in ("env", "printenv"):
        return not command.wraps or len(command.words) == 1
    return command.name in ("set", "export", "declare") and all(word.text in ("-p", "-x") for word in command.args)


def _reads_files(command: Command) -> bool:
    return is_a(command, Trait.FILTER) or is_program(command, "git")


def _only_prints(command: Command) -> bool:
    """Unlike `curl` or `cp`, it puts a secret nowhere but on its output."""
    from_store = any(harm.rule is RuleId.FILES_SECRET for harm in Deeds(command).harms)
    return not command.words or _reads_files(command) or from_store


def _takers(command: Command) -> Iterator[tuple[Command, bool]]:
    """Each command whose output `command` is given, and whether it is used there without being shown."""
    logs_in = any(word.text in _TAKES_LOGIN for word in command.args) and not is_a(command, Trait.FILTER)
    dumps = _prints_environment(command)
    keeps = is_a(command, Trait.DISCREET) or logs_in or (command.name in _EXPORTERS and not dumps)
    yield from ((source, keeps) for source in command.stdin.sources)
    yield from ((source, False) for word in command.words[:1] for source in word.sources)
    yield from ((source, not dumps) for word in command.env.values() for source in word.sources)
    for before, word in pairwise(command.words):
        in_header = is_a(command, Trait.FETCHER) and word.text.lower().startswith(_HEADERS)
        in_option = not is_a(command, Trait.FILTER) and not _LOGIN_OPTIONS.isdisjoint(
            (before.text, word.text.partition("=")[0])
        )
        authorises = in_header or in_option
        # A token is made to be presented like this; a file is not.
        yield from ((source, keeps or (authorises and not _reads_files(source))) for source in word.sources)


def only_used(text: ShellText) -> set[Command]:
    """The commands whose output ends in an environment, a login or a header, at most through filters.

    So `export $(cat .env | xargs)` and `aws ecr get-login-password | docker login --password-stdin` pass.
    """
    if any(map(_prints_environment, text.analysis.commands)):
        return set()
    uses: dict[Command, list[bool]] = defaultdict(list)
    ends_in_use: set[Command] = set()
    unseen: set[Command] = set()
    for command in reversed(text.analysis.commands):
        saves = any(redirect.mode != "read" and redirect.target.text != "/dev/null" for redirect in command.redirects)
        if command in ends_in_use and all(uses[command]) and not saves and _only_prints(command):
            unseen.add(command)
        filters = is_a(command, Trait.FILTER) and not saves
        # An `xargs echo` and the `echo` that it runs are not named as sources of what they pass on.
        relays = command.name == "xargs" or str(command) == "echo {}"
        for source, kept in _takers(command):
            passes_on = filters and (command in uses or (relays and source in ends_in_use))
            uses[source].append(kept or passes_on)
            if kept:
                ends_in_use.add(source)
    return unseen


def printed_environment(text: ShellText) -> Iterator[tuple[Command, str]]:
    """`source .env` shows nothing, until the environment is printed."""
    loaded = False
    for command in text.analysis.commands:
        if loaded and _prints_environment(command):
            yield command, "prints the secrets that were just loaded"
        elif command.name in ("source", ".") and command.script:
            loaded = loaded or is_dotenv(basename(command.script.text).lower())
