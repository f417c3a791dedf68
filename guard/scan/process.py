"""Starts a server's process so that nothing of it outlives the scan."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from guard.model import GuardError
from guard.scan.endpoint import Stdio

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_KILL_SECONDS, _STOP_SECONDS = 5, 60


@contextmanager
def running(command: Stdio) -> Iterator["subprocess.Popen[bytes]"]:
    """The process, with three pipes. On Linux, whatever it forks falls to this one, even from a new session."""
    earlier = _children()
    _prctl(_SET_CHILD_SUBREAPER, 1)
    try:
        process = subprocess.Popen(
            command.argv,
            env=command.env,
            cwd=command.cwd,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL),
        )
    except OSError as error:
        raise GuardError(f"cannot start: {error.filename or command.argv[0]}: {error.strerror}") from None
    except ValueError as error:
        raise GuardError(f"cannot start: {error}") from None
    with process:
        try:
            yield process
        finally:
            _stop(command)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            # An engine that was killed while it made the container may have finished doing so.
            if process.wait() == -signal.SIGKILL:
                _stop(command)
            _kill_orphans(earlier)


def _stop(command: Stdio) -> None:
    if command.stop:
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(
                command.stop, capture_output=True, start_new_session=True, timeout=_STOP_SECONDS, env=command.env
            )


def _kill_orphans(spared: set[int]) -> None:
    """Killing an orphan hands its children to this process in turn, so go on until there are none."""
    deadline = time.monotonic() + _KILL_SECONDS
    while (orphans := _children() - spared) and time.monotonic() < deadline:
        for pid in orphans:
            with suppress(ProcessLookupError, PermissionError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, os.WNOHANG)
        time.sleep(0.005)


def _children() -> set[int]:
    children = set()
    for pid in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with suppress(OSError, IndexError):
            if int(Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.add(int(pid))
    return children


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
