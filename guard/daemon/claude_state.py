"""`~/.claude.json`, which is large and rewritten often, though seldom for its servers.

Each version is parsed once for all projects, and only a project whose servers have changed is reloaded.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from guard.configs.clients import place_of
from guard.configs.files import Tree
from guard.configs.reader import Config, read_config
from guard.configs.server import Server
from guard.daemon.freshness import Observation, between_saves
from guard.model import MIB
from guard.project.snapshot import Snapshot

PATIENCE_SECONDS, PAUSE_SECONDS = 4, 1
"""How long to wait for a whole version, and how long its writer may pause."""
LARGE = 2 * MIB


@dataclass(frozen=True, slots=True, eq=False)
class Version:
    path: str
    seen: Observation
    config: Config | None
    """With the servers of all projects. None if the file has a fault."""

    def agrees(self, snapshot: Snapshot) -> bool:
        """Whether `snapshot` has what this version says."""
        catalog, folders = snapshot.catalog, snapshot.project.policy_folders or (snapshot.project.home,)
        if self.config is None or any(place.path == self.path for place, _ in catalog.problems):
            return False
        declared = {server for server in self.config.servers if server.scope != "local" or server.base in folders}
        return declared == {server for server in catalog.servers if server.file == self.path}


class ClaudeState:
    def __init__(self, home: str) -> None:
        self.path = f"{home}/.claude.json"
        self._place = place_of(self.path, home)
        self._lock = threading.Lock()
        self._version: Version | None = None
        self._read_at = 0.0

    def current(self) -> Version:
        """The file as it is now, or as it has been since this call began."""
        asked = time.monotonic()
        with self._lock:
            while not (self._version and (self._read_at > asked or self._version.seen.holds())):
                self._read(asked + PATIENCE_SECONDS)
            return self._version

    def _read(self, deadline: float) -> None:
        """Keeps nothing of a version that was torn by its writer, unless time is up."""
        while _is_being_written(self.path) and time.monotonic() < deadline:
            time.sleep(0.005)
        started = time.monotonic()
        seen = between_saves([self.path], self._version.seen if self._version else Observation(()))
        config = read_config(self._place, tree=_Excerpts())
        if not config and seen.present and not seen.holds():
            return
        if not (config and config.errors):
            whole = Config(self._place, tuple(map(_light, config.servers)) if config else ())
            self._version, self._read_at = Version(self.path, seen, whole), started
        elif seen.holds() or started > deadline:
            self._version, self._read_at = Version(self.path, seen, None), started


class _Excerpts(Tree):
    def read(self, path: str) -> bytes | None:
        """Of a large file that is plain JSON, only what may declare servers."""
        if (data := super().read(path)) and len(data) > LARGE:
            with suppress(OSError, subprocess.SubprocessError):
                program = [sys.executable, "-P", "-m", "guard.daemon.excerpt"]
                return subprocess.run(program, input=data, capture_output=True, check=True, timeout=60).stdout
        return data


def _light(server: Server) -> Server:
    """An origin keeps its whole file in memory, for line numbers that the daemon has no use for."""
    return replace(server, origin=server.origin and replace(server.origin, locate=lambda _: 1))


def _is_being_written(path: str) -> bool:
    try:
        status = os.stat(path)
        if abs(time.time() - status.st_ctime) > PAUSE_SECONDS or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            file.seek(max(status.st_size - 16, 0))
            return not file.read(16).rstrip().endswith(b"}")
    except OSError:
        return False
