"""Writes records to each project's log, and prunes the logs."""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse, takewhile
from pathlib import Path
from typing import cast

import structlog
from structlog.typing import EventDict

from guard import __version__, state
from guard.journal import chain, parts, source
from guard.journal.logfile import LogFile
from guard.journal.records import VERSION, PruneRecord, Record
from guard.journal.retention import DAY, believed_time, is_due, is_expired
from guard.journal.times import stamp
from guard.model import MIB, GuardError

ROTATE_BYTES = 16 * MIB


class _Logger(structlog.BoundLoggerBase):
    """Takes a record whole, where the stock one would copy it twice as keywords."""

    def append(self, event: str, record: Record) -> None:
        arguments, _ = self._process_event("append", event, cast("dict[str, object]", record))
        self._logger.append(*arguments)


class Journal:
    """Safe for threads, and for several processes."""

    def __init__(self, home: Path, rotate_bytes: int = ROTATE_BYTES) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._file = lru_cache(maxsize=256)(lambda path: LogFile(home, path, rotate_bytes))
        self._logger = lru_cache(maxsize=256)(lambda project: self._bind(state.log_file(home, project), project))
        self._tidied = 0.0

    def write(self, project: str | None, event: str, record: Record) -> None:
        """Returns once the kernel has the line, or raises a `GuardError`."""
        with self._lock:
            if abs(time.time() - self._tidied) > DAY:
                self._tidied = time.time()
                with suppress(OSError):
                    self._tidy(project)
            try:
                self._logger(project).append(event, record)
            except OSError as error:
                path, mend = state.log_file(self._home, project), "free some space or mend its permissions"
                raise GuardError(f"cannot write the log {path} ({error.strerror}); {mend}") from None

    def _bind(self, log: Path, project: str | None) -> _Logger:
        return _Logger(self._file(log), [_envelope], {"project": project})

    def _tidy(self, project: str | None) -> None:
        """Each part that goes is noted in its own log or, when a whole log goes, in that of `project`."""
        own = state.log_file(self._home, project)
        files = list(filter(parts.is_log, own.parent.glob("*.jsonl*")))
        now = believed_time(files, own.parent.with_name("clock-leap"))
        for log in sorted(set(map(parts.current_of, files))):
            every = parts.parts_of(log)
            expired = list(takewhile(lambda part: is_expired(part, now), every))
            if expired == every and log != own:
                for part in expired:
                    _prune(part, self._logger(project))
            elif expired or is_due(log):
                self._trim(log, project if log == own else _project_of(every[-1]), now)

    def _trim(self, log: Path, project: str | None, now: float) -> None:
        if is_due(log):
            self._file(log).rotate()
        for part in takewhile(lambda part: is_expired(part, now), parts.rotated_parts(log)):
            _prune(part, self._bind(log, project))


def _prune(part: Path, logger: _Logger) -> None:
    lines = chain.lines_of(parts.content(part))
    if lines:
        logger.append("prune", PruneRecord(part=part.name, last=chain.digest(lines[-1])))
    part.unlink(missing_ok=True)


def _project_of(part: Path) -> str | None:
    projects = (chain.fields_of(line).get("project") for line in chain.lines_of(parts.content(part)))
    return next((project for project in projects if isinstance(project, str)), None)


def _envelope(_logger: object, _method: str, fields: EventDict) -> tuple[tuple[EventDict], EventDict]:
    """The arguments of `LogFile.append`."""
    project = fields["project"]
    record = {"v": VERSION, "ts": stamp(time.time()), "event": fields["event"], **fields}
    record.update(remote=project and source.remote_of(project), host=source.host(), user=source.user())
    record["guard"] = __version__
    for key in list(filterfalse(record.get, record)):
        if record[key] in (None, ""):  # unlike 0 and false, these say nothing
            del record[key]
    return (record,), {}
