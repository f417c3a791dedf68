"""The socket server. Each connection is served by the thread that accepted it, so a slow one delays no other."""

import os
import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from guard.agents.dispatch import parse_payload
from guard.agents.event import Origin
from guard.daemon.control import CONTROL
from guard.daemon.service import Service
from guard.hook.entry import DEADLINE, PROTOCOL, is_own
from guard.model import KIB, MAX_PAYLOAD, MIB, GuardError

SPARE_THREADS = 2
QUIET_SECONDS = 0.2
MAX_HEADER = 4 * MIB
"""More than a process's environment can hold."""
_HEADER = re.compile(rb"(?:guard-hook/1\0|%b(\0))(?:[^\0]*\0){4}(?(1)(?:[^\0]+\0)*\0)" % PROTOCOL)
"""Version 1 has no variables. A hook that speaks it may be in the middle of a call when the guard is upgraded."""


class UnixSocket(socket.socket):
    # For each connection, `accept` would make enums of these two.
    family, type = socket.AF_UNIX, socket.SOCK_STREAM


class Listener:
    def __init__(self, listener: socket.socket, service: Service, may_serve: Callable[[str], bool]) -> None:
        """`may_serve` is given the build of each hook that calls."""
        self._listener, self._service, self._may_serve = listener, service, may_serve
        self._lock = threading.Lock()
        self._waiting = 0
        self._links: set[socket.socket] = set()
        self.judging: set[socket.socket] = set()
        self.last_call = time.monotonic()

    def start(self) -> None:
        for _ in range(SPARE_THREADS):
            self._add_thread()

    def beat(self) -> None:
        """Show each waiting hook that the daemon is alive, so that it can tell slow from frozen."""
        with self._lock:
            for link in self._links:
                with suppress(OSError):
                    os.write(link.fileno(), b".")

    def _add_thread(self) -> None:
        with self._lock, suppress(RuntimeError):  # out of threads: the backlog waits for those there are
            threading.Thread(target=self._work, daemon=True).start()
            self._waiting += 1

    def _work(self) -> None:
        while True:
            try:
                link, _ = self._listener.accept()
            except OSError:  # out of descriptors
                time.sleep(0.05)
                continue
            link.settimeout(QUIET_SECONDS)
            with self._lock:
                self._waiting -= 1
                self._links.add(link)
            if not self._waiting:
                self._add_thread()
            try:
                self._serve(link)
            except (OSError, MemoryError):
                pass  # hanging up without a reply is safe: the hook asks again, and denies at its deadline
            finally:
                self.judging.discard(link)
                link.close()
            with self._lock:
                if self._waiting > SPARE_THREADS:
                    return
                self._waiting += 1

    def _serve(self, link: socket.socket) -> None:
        try:
            reply = self._reply(link) if is_own(link) else b""
        finally:
            with self._lock:
                self._links.discard(link)
        if reply and (rest := reply[os.write(link.fileno(), reply) :]):  # most fit at once
            link.settimeout(DEADLINE)
            link.sendall(rest)

    def _reply(self, link: socket.socket) -> bytes:
        data = _receive(link)
        if data.startswith(CONTROL + b"\0"):
            return b"\n" + (self._service.holds.shown(data[len(CONTROL) + 1 :].decode(errors="replace")) or "").encode()
        if not (header := _HEADER.match(data)):
            return b""
        _, build, cwd, claude_project, cursor_project, *variables = os.fsdecode(bytes(header[0])).split("\0")
        self.judging.add(link)
        self.last_call = time.monotonic()
        if not self._may_serve(build):
            return b""
        env = dict(field.partition("=")[::2] for field in variables if field)
        origin = Origin(self._service.home, cwd, claude_project, cursor_project, env)
        del data[: header.end()]
        if len(data) > MAX_PAYLOAD:
            cause = f"the payload is larger than the limit of {MAX_PAYLOAD // MIB} MiB; work in smaller pieces"
            return self._service.fail(cause, origin)
        return self._service.answer(data, origin)


def _receive(link: socket.socket) -> bytearray:
    """Read to the end, past the limit, or until silence follows a whole payload: some agents never close stdin."""
    data, tried, deadline = bytearray(), 0, time.monotonic() + DEADLINE + 2
    while len(data) <= MAX_PAYLOAD + MAX_HEADER:
        if time.monotonic() > deadline:
            raise TimeoutError
        try:
            if not (chunk := link.recv(64 * KIB if len(data) < 64 * KIB else MIB)):
                break
            data += chunk
        except TimeoutError:
            if tried < (tried := len(data)) and _is_whole(data):
                break
    return data


def _is_whole(data: bytearray) -> bool:
    try:
        header = _HEADER.match(data)
        return bool(header and data[-64:].rstrip().endswith(b"}") and parse_payload(data[header.end() :]))
    except GuardError:
        return False
