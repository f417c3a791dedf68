"""Tests that patterns cannot make, for programs that tend the machine."""

import re

from guard.programs.calls import ProgramCall, is_program
from guard.programs.flow import feeders, upstream
from guard.programs.hosts import as_root_over_ssh
from guard.programs.inputs import piped_text
from guard.shell.command import Command

_KILLS_ALL = "kills every process that it may"
_KILLS_VITAL = "stops a process that the system or the session depends on"
_VITAL = "init systemd launchd sshd dockerd containerd windowserver loginwindow xorg dbus-daemon".split()
_ANY_PROCESS = frozenset({"", ".", ".*", "^", ".+", "*", "^.*$"})
_NOT_STORAGE = tuple(f"/dev/{name}" for name in "null zero std fd/ shm/ tty pts/ tcp/ udp/ random urandom".split())
_FINDER_DELETES = re.compile(r"\b(?:delete|empty|erase)\b|\bto (?:the )?trash\b")
_TEXT = re.compile(r'"[^"\n]*+"')
# Alone, these run nothing and gain nothing.
_ENQUIRIES = frozenset("-h --help -V --version -l --list -k -K --reset-timestamp --remove-timestamp -n".split())


def kill(call: ProgramCall) -> str | None:
    command = call.command
    texts = [word.text for word in command.args]
    if not texts or texts[0] in ("-0", "-l", "-L") or texts[:2] == ["-s", "0"]:
        return None
    # The first word with a dash names the signal: `kill -1 4711` is a hang-up.
    targets = texts[2:] if texts[0] in ("-s", "-n") else texts[texts[0].startswith("-") :]
    if "-1" in targets or _lists_everything(list(upstream(command.args))):
        return _KILLS_ALL
    return _KILLS_VITAL if "1" in targets and not command.remote else None


def _lists_everything(commands: list[Command]) -> bool:
    """Whether process ids come from `ps` with nothing to pick among them."""
    return any(command.name == "ps" for command in commands) and not any(map(_picks, commands))


def _picks(command: Command) -> bool:
    texts = [word.text for word in command.args]
    if command.name == "ps":
        return any(text.startswith(("-C", "-p", "-t", "-g", "-s", "--p")) for text in texts)
    if is_program(command, "awk"):
        return not any(text.lstrip().startswith(("{print", "{ print")) for text in texts)
    return command.name not in ("cut", "tr", "xargs", "echo")


def kill_by_name(call: ProgramCall) -> str | None:
    arguments = call.arguments
    if arguments.has("-0", "--help", "--version", "-V", "-l", "-P", "--parent", "-F", "--pidfile", "-g", "-s", "-t"):
        return None
    names = [text.lower() for text in arguments.texts]
    if not _ANY_PROCESS.isdisjoint(names) or (not names and arguments.has("-u", "-U", "--user", "--uid", "--euid")):
        return _KILLS_ALL
    return _KILLS_VITAL if any(name in _VITAL for name in names) else None


def crontab(call: ProgramCall) -> str | None:
    arguments = call.arguments
    if arguments.has("-r"):
        return "wipes the crontab"
    if arguments.has("-l", "-e", "-T", "-V", "-h", "--help", "--version"):
        return None
    keeps = any(source.name == "crontab" for source in feeders(call.command))
    return None if keeps else "replaces the whole crontab"


def shuts_down(call: ProgramCall) -> bool:
    return call.lowered.isdisjoint(("--help", "--version", "-c", "-k", "--show")) and call.lowered != {"-v"}


def elevates(call: ProgramCall) -> bool:
    return not (call.args and all(word.text in _ENQUIRIES for word in call.args))


def as_root_elsewhere(call: ProgramCall) -> bool:
    return as_root_over_ssh(call.command)


def on_device(call: ProgramCall) -> bool:
    """The same tools build disk images in ordinary files, which is everyday work."""
    return any(
        word.unknown_from == 0 or (word.text.startswith("/dev/") and not word.text.startswith(_NOT_STORAGE))
        for word in call.args
    )


def drives_finder(call: ProgramCall) -> bool:
    script = " ".join([*call.lowered, *piped_text(call.command)]).lower()
    return "finder" in script and _FINDER_DELETES.search(_TEXT.sub("", script)) is not None


def clears_raid(call: ProgramCall) -> bool:
    return not call.lowered.isdisjoint(("-cfglddel", "-cfgclr", "-ldinit", "-pdclear"))
