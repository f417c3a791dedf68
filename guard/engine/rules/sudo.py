"""Running as another user. The command behind the wrapper is judged by itself."""

from collections.abc import Container
from itertools import pairwise

from guard.engine.rule import Rule, ShellText
from guard.model import RuleId, Verdict
from guard.programs.effects import changes
from guard.programs.hosts import as_root_over_ssh
from guard.shell.command import Command


def _gains_nothing(text: ShellText) -> Container[Command]:
    """Where the login is root already, `sudo` before a command that only reads just picks an account."""
    return {
        command
        for (command, _), (inner, deeds) in pairwise(text.deeds.items())
        if command.wraps and as_root_over_ssh(command) and not inner.wraps and not changes(deeds)
    }


RULES = (
    Rule(
        RuleId.SYSTEM_SUDO,
        Verdict.ASK,
        stops="`sudo`, `doas`, `su` and their kin; the command behind them is judged too.",
        remedy="Do it without privileges if you can, or say why they are needed.",
        matches=("sudo apt-get install jq", "doas pkg_add jq", "su - postgres"),
        passes=("command -v sudo", "sudo --version", "grep sudo /etc/group"),
        excuses=_gains_nothing,
    ),
)
