"""Tells a login on another host from a container, by the variables that ssh itself sets there."""

from guard.shell.command import Command

_CONNECTION, _USER = "SSH_CONNECTION", "LOGNAME"


def session(host: str, user: str) -> dict[str, str]:
    return {_CONNECTION: host} | ({_USER: user} if user else {})


def over_ssh(command: Command) -> bool:
    return command.remote and _CONNECTION in command.env


def as_root_over_ssh(command: Command) -> bool:
    return over_ssh(command) and _USER in command.env and command.env[_USER].text == "root"
