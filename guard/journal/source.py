"""Where a record comes from: the machine, the user and the repository."""

import os
import pwd
import re
from contextlib import suppress
from functools import cache, lru_cache

from guard.repository.config import read_settings
from guard.repository.files import pointer, version
from guard.secrets import redact
from guard.text import shorten

_REMOTE = re.compile(r"(?P<scheme>[\w+.:-]+://)?(?:.*@)?(?P<rest>[^?#]*)", re.DOTALL)
_PLACE = re.compile(r"[\w+.:-]+://(?P<host>[^/]*?)(?::\d*)?/(?P<path>.*)|(?P<alias>[^/:]+):(?P<below>.*)")


def host() -> str:
    return os.uname().nodename


@cache
def user() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:  # as in a container
        return str(os.geteuid())


def person() -> str:
    """Who is at the terminal: `ada as deploy` after `sudo` or `su`."""
    with suppress(OSError):
        if (login := os.getlogin()) != user():
            return f"{login} as {user()}"
    return user()


def remote_of(project: str) -> str:
    """The URL of `origin`, or else of the first remote, without a user, a password or a query."""
    folder = f"{project}/.git"
    if (seen := version(f"{folder}/config")) is None:
        folder = pointer(folder) or folder
        seen = version(f"{folder}/config")
    return _remote(folder, seen) if seen else ""


@lru_cache(maxsize=256)
def _remote(folder: str, _version: object) -> str:
    settings = read_settings(folder, folder)
    others = (urls for key, urls in settings.items() if key.startswith("remote.") and key.endswith(".url"))
    url = (settings.get("remote.origin.url") or next(others, [""]))[0][:2000]
    if url.startswith(("/", ".", "~")):
        return shorten(redact(url), 300)
    found = _REMOTE.match(url)
    return shorten(redact(f"{found['scheme'] or ''}{found['rest']}"), 300) if found else ""


@lru_cache(maxsize=4096)
def repository_of(remote: str) -> str | None:
    """`github.com/acme/shop`, whether it was cloned over SSH or HTTPS. None for a remote that is a local folder."""
    found = _PLACE.fullmatch(remote.lower())
    if not found or not (name := found["host"] or found["alias"]):
        return None
    return f"{name}/{(found['path'] or found['below'] or '').strip('/').removesuffix('.git')}"
