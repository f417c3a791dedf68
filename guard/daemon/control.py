"""Looks at the running daemons, or stops them, from outside. Never starts one."""

import os
import re
import signal
import socket
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

from guard import state
from guard.hook.entry import BUILD, NAME, is_own, peer_pid

CONTROL = b"guard-control/1"
"""A request is this, NUL, and a held call's key. The reply is a newline and what the daemon has to show for the key."""
PATIENCE_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Contact:
    pid: int
    name: str
    shown: str | None
    """None if the daemon did not answer."""


def name_of(build: str) -> str:
    return NAME.replace(BUILD, build)


def own_build() -> str | None:
    """The build of this installation's hook, which is written into it when it is installed."""
    for folder in (os.path.dirname(os.path.realpath(sys.argv[0])), sysconfig.get_path("scripts")):
        with suppress(OSError):
            if found := re.search(rb'^BUILD = "(.+)"$', Path(folder, "guard-hook-python").read_bytes(), re.MULTILINE):
                return found[1].decode()
    return None


def contacts(home: Path, key: str = "") -> Iterator[Contact]:
    """The daemon of each build that has one running, this installation's first."""
    own = name_of(own_build() or "")
    for file in sorted((home / state.STATE).glob("daemon*.sock"), key=lambda file: (file.stem != own, file)):
        if found := _contact(file, key):
            yield found


def _contact(file: Path, key: str) -> Contact | None:
    with socket.socket(socket.AF_UNIX) as link:
        link.settimeout(PATIENCE_SECONDS)
        try:
            with chdir(file.parent):  # a socket's path may hold only about 100 bytes
                link.connect(file.name)
            if not is_own(link):
                return None
        except OSError:
            return None
        pid, reply = peer_pid(link), b""
        with suppress(OSError), link.makefile("rb") as stream:
            link.sendall(CONTROL + b"\0" + key.encode())
            link.shutdown(socket.SHUT_WR)
            reply = stream.read()
        _, answered, shown = reply.partition(b"\n")
        return Contact(pid, file.stem, shown.decode(errors="replace") if answered else None)


def stop(home: Path) -> list[int]:
    """End every build's daemon and wait until it is gone. Returns their pids."""
    running = [found for found in contacts(home) if found.pid > 0]
    for found in running:
        for ending in (signal.SIGKILL,) if found.shown is None else (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + PATIENCE_SECONDS
            with suppress(ProcessLookupError):
                os.kill(found.pid, ending)
            while is_alive(found.pid) and time.monotonic() < deadline:
                time.sleep(0.005)
            if not is_alive(found.pid):
                break
    return [found.pid for found in running]


def is_alive(pid: int) -> bool:
    """In a container whose first process reaps nothing, an ended daemon stays listed as a zombie."""
    try:
        os.kill(pid, 0)
        return not os.path.isdir("/proc/self") or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False
