"""Changing the guard itself: its policy, pins, state and programs, or running the commands that are a person's."""

from collections.abc import Iterator

from guard import state
from guard.distribution import DISTRIBUTION
from guard.engine import protected
from guard.engine.access import Target
from guard.engine.places import Places, Zone
from guard.engine.rule import ShellText
from guard.programs.access import Op
from guard.programs.code.guard import signals
from guard.shell.command import Command

_IN_HOME = tuple(f"~/{name}/" for name in protected.GUARD_IN_HOME)
_IN_SYSTEM = tuple(f"{path.lower()}/" for path in protected.GUARD_IN_SYSTEM)
_INSTALLS = (f"/tools/{DISTRIBUTION}/", f"/venvs/{DISTRIBUTION}/", "-packages/hook_guard")
_PROGRAMS = ("/bin/guard-hook", "/bin/guard-hook-python", "/usr/local/bin/guard")


def own_file(target: Target, _: Places) -> str | None:
    if target.zone is Zone.REMOTE:
        return None
    key = target.key
    if target.zone is not Zone.TEMP:
        if target.name == protected.POLICY_NAME:
            return "the guard's policy"
        if f"/{key}".endswith(f"/{state.PINS}"):
            return "the guard's pins"
    folder = f"{key}/"
    # Setting up the folder of a policy does not change one.
    if target.op is Op.MKDIR and folder.endswith(("/.config/guard/", "/etc/guard/")):
        return None
    placed = (
        folder.startswith(_IN_HOME) or folder.startswith(_IN_SYSTEM) or f"{target.path.lower()}/".startswith(_IN_SYSTEM)
    )
    installed = key.endswith(_PROGRAMS) or any(part in folder for part in _INSTALLS)
    return "which belongs to the guard" if placed or (installed and target.zone is not Zone.TEMP) else None


def kills_daemon(text: ShellText) -> Iterator[tuple[Command, str]]:
    number = str(text.caller.daemon)
    for command, deeds in text.deeds.items() if text.caller.daemon else ():
        kills = deeds.calls and deeds.calls[0].program.name == "kill"
        if kills and signals(command) and any(word.text == number for word in command.args):
            yield command, "stops the guard"
