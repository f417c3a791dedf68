"""What a git command line configures, and which of git's settings make it run a program."""

import os
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from guard.programs.calls import ProgramCall
from guard.shell.command import Word

CONFIG_READS = "-l --list --get --get-all --get-regexp --get-urlmatch --unset --unset-all".split()
_COMMAND_KEYS = (
    "core.pager core.editor sequence.editor pager.* *.sshcommand *.askpass *.fsmonitor *.gitproxy *.external *.command"
    " *.textconv *.cmd *.driver *.clean *.smudge *.process *.program *.uploadpack *.receivepack credential.helper"
    " credential.*.helper interactive.difffilter"
).split()
_EVERYDAY_COMMANDS = ("core.pager", "core.editor", "sequence.editor", "pager.", "interactive.difffilter")
_REDIRECTING = (".hookspath", ".templatedir", ".insteadof", ".pushinsteadof")


def holds_command(key: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in _COMMAND_KEYS)


def is_potent(key: str, value: str) -> bool:
    """Whether it makes git run a program or trust another host. The rest, such as `user.name`, is everyday work."""
    if key.endswith(".helper"):
        return value.startswith(("!", "/", "."))
    if key.startswith(_EVERYDAY_COMMANDS):
        return any(character in value for character in "!;|&$`/")
    return value[:1] == "!" or holds_command(key) or key.endswith(_REDIRECTING) or key.startswith("include")


def given(options: Iterable[tuple[str, Word | None]], env: Mapping[str, str], unset: str = "") -> dict[str, str]:
    """What one call alone configures, by lower-case key. `unset` stands for a variable that the text does not set."""

    def pairs() -> Iterator[tuple[str, str]]:
        for name, key in env.items():
            if name.startswith("GIT_CONFIG_KEY_"):
                yield key, env.get(name.replace("KEY", "VALUE"), "")
        for pair in env.get("GIT_CONFIG_PARAMETERS", "").replace("' '", "\n").replace("'", "").splitlines():
            yield pair.partition("=")[::2]
        for option, word in options:
            if word and option in ("-c", "--config-env"):
                key, equals, value = word.text.partition("=")
                yield key, env.get(value, unset) if option == "--config-env" else value if equals else "true"

    return {key.lower(): value for key, value in pairs()}


def settings_of(call: ProgramCall) -> dict[str, str]:
    """For the call of a subcommand."""
    env = {name: word.text for name, word in call.command.env.items()}
    return given(call.parent.leading.options if call.parent else (), env)


def folder_of(call: ProgramCall) -> str | None:
    """Where git would run, if that is a known place on this machine."""
    command, moves = call.command, call.folders
    if command.remote or command.cwd is None or not all(word.known for word in moves):
        return None
    return os.path.join(command.cwd, *(word.text for word in moves))
