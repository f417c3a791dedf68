"""Which parts of the logs are old enough to go. Deleting cannot be undone, so the clock is not taken at its word."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from guard.journal.chain import fields_of, lines_of
from guard.journal.parts import content, modified
from guard.model import MIB
from guard.text import write_atomically

DAY = 24 * 3600
ROTATE_AGE, PRUNE_AGE = 30 * DAY, 90 * DAY
LEAP, PROBATION = 3 * DAY, 7 * DAY


def believed_time(logs: Iterable[Path], note: Path) -> float:
    """Now, unless the clock has leapt since a log was last written: then the time before the leap.

    That may be a holiday or a wrong clock. The new time is believed once the guard has been in use by it for a week.
    """
    now = time.time()
    latest = max((written for written in map(modified, logs) if 0 < written <= now + 60), default=now)
    with suppress(OSError, ValueError):
        before, after = map(float, note.read_text().split())
        if now >= after and latest < after + PROBATION:
            return before
    if now - latest <= LEAP:
        note.unlink(missing_ok=True)
        return now
    write_atomically(note, f"{latest} {now}\n".encode(), 0o600)
    return latest


def is_expired(part: Path, now: float) -> bool:
    """If the clock was behind at the last record, the file looks older than it is by that much."""
    if not 0 < (changed := modified(part)) < now - PRUNE_AGE:
        return False
    times = [written for line in lines_of(content(part)) if (written := _time_of(line))]
    return not times or changed + max(times) - times[-1] < now - PRUNE_AGE


def is_due(log: Path) -> bool:
    """A slow log is rotated by age too, or its first records would never be pruned."""
    with suppress(OSError), log.open("rb") as file:
        return 0 < _time_of(file.readline(MIB)) < time.time() - ROTATE_AGE
    return False


def _time_of(line: bytes) -> float:
    try:
        return datetime.fromisoformat(str(fields_of(line).get("ts"))).timestamp()
    except (ValueError, OverflowError):
        return 0
