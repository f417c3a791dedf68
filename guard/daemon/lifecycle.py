"""Runs the daemon until it is stopped, idle, replaced, or older than the installed code."""

import fcntl
import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
from contextlib import chdir, suppress
from pathlib import Path
from typing import NoReturn

import guard
from guard import state
from guard.daemon.freshness import Stamp, stamp
from guard.daemon.server import Listener, UnixSocket
from guard.daemon.service import Service
from guard.daemon.watcher import watch
from guard.hook.entry import inode
from guard.journal.writer import Journal
from guard.model import GuardError

IDLE_SECONDS = 30 * 60
REST_SECONDS = 3
TICK_SECONDS = 0.5
TICKS_PER_CODE_CHECK = 6
DRAIN_SECONDS = 2
_CODE = (".py", ".toml")


class Daemon:
    def __init__(self, home: Path, name: str, build: str, lock: int | None = None) -> None:
        """`name` is that of its socket and lock. A hook that starts the daemon gives the `lock` that it has taken."""
        self._build = build
        folder = state.state_dir(home)
        self._socket_file, self._lock_file, self._errors = (folder / f"{name}.{end}" for end in ("sock", "lock", "err"))
        self._lock = _take_lock(self._lock_file) if lock is None else lock
        self._code = _code_stamps()
        self._leaving = threading.Event()
        self._service = Service(home, Journal(home))

    def run(self, idle_seconds: float = IDLE_SECONDS) -> NoReturn:
        if not self._holds_lock():
            os._exit(0)  # it took so long to start that a hook has started another
        _tune_process()
        server = Listener(self._listen(), self._service, self._may_serve)
        socket_file = str(self._socket_file)
        own_socket = inode(socket_file)
        server.start()
        threading.Thread(target=watch, args=[self._service.snapshots], daemon=True).start()
        with suppress(KeyboardInterrupt, OSError):
            ticks, rested = 0, server.last_call
            while not self._leaving.wait(TICK_SECONDS) and self._holds_lock() and inode(socket_file) == own_socket:
                server.beat()
                ticks += 1
                if (idle := time.monotonic() - server.last_call) > idle_seconds:
                    break
                if idle > REST_SECONDS and rested != (rested := server.last_call):
                    _release_memory()
                if ticks % TICKS_PER_CODE_CHECK == 0 and _code_stamps() != self._code:
                    break
        self._leaving.set()
        with suppress(OSError):
            if self._holds_lock():
                for file in (self._socket_file, self._errors, self._lock_file):
                    file.unlink(missing_ok=True)
        os.close(self._lock)
        deadline = time.monotonic() + DRAIN_SECONDS
        while server.judging and time.monotonic() < deadline:
            time.sleep(0.005)
        os._exit(0)  # the other threads are blocked in calls that nothing interrupts

    def _may_serve(self, build: str) -> bool:
        """An installer replaces every file, so one of them is enough to check on each call."""
        if build != self._build or stamp(guard.__file__) != self._code.get(guard.__file__):
            self._leaving.set()
        return not self._leaving.is_set()

    def _holds_lock(self) -> bool:
        return inode(str(self._lock_file)) == os.fstat(self._lock).st_ino

    def _listen(self) -> socket.socket:
        listener = UnixSocket(socket.AF_UNIX)
        with chdir(self._socket_file.parent):  # a socket's path may hold only about 100 bytes
            self._socket_file.unlink(missing_ok=True)
            listener.bind(self._socket_file.name)
        listener.listen(1024)
        return listener


def _take_lock(file: Path) -> int:
    lock = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise GuardError("a daemon is running already; end it with guard stop") from None
    return lock


def _code_stamps() -> dict[str, Stamp]:
    stamps: dict[str, Stamp] = {}
    for folder, below, names in os.walk(os.path.dirname(guard.__file__)):
        below[:] = [name for name in below if name != "__pycache__"]
        stamps |= {f"{folder}/{name}": stamp(f"{folder}/{name}") for name in names if name.endswith(_CODE)}
    return stamps


def _release_memory() -> None:
    gc.collect()
    with suppress(ImportError, OSError, AttributeError):  # only glibc has it
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)


def _tune_process() -> None:
    """Keep nothing of the first caller's, and keep pauses short."""
    os.chdir("/")
    os.umask(0o077)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGUSR1, signal.SIG_DFL)
    with suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (4096 if most < 0 else min(most, 4096), most))
    # A quick request gives up the interpreter at each system call, and waits this long to get it back from a slow one.
    sys.setswitchinterval(0.0003)
    gc.freeze()
    gc.set_threshold(50_000)  # a long script makes that many objects, which all live to its end
    gc.enable()
