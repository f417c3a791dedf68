"""Times as the log writes them and as people type them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from guard.model import GuardError

EPOCH = datetime.fromtimestamp(0, UTC)

_AGE = re.compile(r"(\d{1,12}(?:\.\d{1,6})?) ?([a-z]{1,7})")
_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def stamp(time: datetime | float) -> str:
    """RFC 3339 in UTC, to the millisecond, so that stamps sort as text."""
    if isinstance(time, datetime):
        return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    minute, rest = divmod(int(time) * 1000 + round(time % 1 * 1e6) // 1000, 60_000)
    return f"{_minute(minute)}{rest // 1000:02}.{rest % 1000:03}Z"


@lru_cache(maxsize=1)
def _minute(count: int) -> str:
    return stamp(datetime.fromtimestamp(count * 60, UTC)).removesuffix("00.000Z")


def parse_since(text: str | None) -> datetime:
    """An age such as `7d`, or a date or time, which is local unless it names an offset. None is the beginning."""
    if text is None:
        return EPOCH
    now = datetime.now(UTC)
    if age := _AGE.fullmatch(text.strip().lower()):
        for unit, seconds in _UNITS.items():
            if unit.startswith(age[2]):
                return now - timedelta(seconds=min(float(age[1]) * seconds, now.timestamp()))
    try:
        return datetime.fromisoformat(text.strip().upper()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise GuardError(
            f'--since "{text}" is not a time; write an age (30m, 12h, 7d, 2w) or a date (2026-12-01, 2026-12-01T09:00Z)'
        ) from None
