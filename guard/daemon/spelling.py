"""Finds the folders that a payload cannot spell. JSON holds only Unicode, and a name on Linux may be any bytes."""

import os
import re
from dataclasses import replace

from guard.agents.event import Event, Origin
from guard.model import Action, Delete, GuardError, Read, Shell, Write
from guard.project.locate import within

_LOST = re.compile("[\ufffd?]+")
"""What stands for bytes that are not UTF-8: agents write U+FFFD, and a lone surrogate is read as `?`."""
_RAW_OR_LOST = re.compile("[\udc80-\udcff\ufffd?]+")


def as_on_disk(event: Event, origin: Origin) -> Event:
    """`event` with its paths as the disk spells them. Otherwise it would be judged in a project that has no policy."""
    actions = event.use.actions if event.use else ()
    if not any(map(_LOST.search, [event.directory, *map(_place, actions)])):
        return event
    directory = _real(event.directory, origin.cwd)

    def respelled(action: Action) -> Action:
        if isinstance(action, Shell):
            cwd = _real(action.cwd, origin.cwd)
            command = action.command.replace(action.cwd, cwd).replace(event.directory, directory)
            return replace(action, command=command, cwd=cwd, or_cwd=action.or_cwd and _real(action.or_cwd, origin.cwd))
        if isinstance(action, Read | Write | Delete):
            return replace(action, path=_real(action.path, directory))
        return action

    use = event.use and replace(event.use, actions=tuple(map(respelled, actions)))
    return replace(event, directory=directory, use=use)


def _place(action: Action) -> str:
    return action.cwd if isinstance(action, Shell) else action.path if isinstance(action, Read | Write | Delete) else ""


def _real(path: str, known: str) -> str:
    """Where several names fit, `known`, which is spelled right, decides."""
    real = ""
    for name in path.split("/")[1:]:
        fitting = _fitting(real, name) if _LOST.search(name) else []
        fitting = [one for one in fitting if within(known, os.path.realpath(f"{real}/{one}"))] or fitting
        if len(fitting) > 1:
            raise GuardError(f"{real}/{name} may mean any of {len(fitting)} names that are not UTF-8; rename them")
        real += f"/{fitting[0] if fitting else name}"
    return real


def _fitting(folder: str, name: str) -> list[str]:
    """Decoders differ in how many marks they write for a run of bad bytes."""
    try:
        names = os.listdir(folder or "/")
    except (OSError, ValueError):
        return []
    shape = _RAW_OR_LOST.sub("?", name)
    return [one for one in names if one == name or (_is_raw(one) and _RAW_OR_LOST.sub("?", one) == shape)]


def _is_raw(name: str) -> bool:
    return any("\udc80" <= character <= "\udcff" for character in name)
