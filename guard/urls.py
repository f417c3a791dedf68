"""Which host a URL leads to."""

import re
from urllib.parse import unquote

from guard.effects import Text, Unknown

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?=/)/*|//")
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST = re.compile(r"([\w.-]+)(?::\d*)?|\[([0-9a-f:.]+)\](?::\d*)?")
_DROPPED = str.maketrans("", "", "\t\r\n")


def host_of(url: Text) -> Text:
    """In lower case. Unknown where clients would read the URL differently, as with a backslash before an `@`."""
    text = (url.start if isinstance(url, Unknown) else url).strip().translate(_DROPPED)
    rest = text[scheme.end() :] if (scheme := _SCHEME.match(text)) else text
    authority = found[0] if (found := _AUTHORITY.match(rest)) else ""
    open_ended = isinstance(url, Unknown) and authority == rest
    host = _HOST.fullmatch(unquote(authority.rpartition("@")[2]).lower())
    if open_ended or not host or "\\" in authority:
        return Unknown(authority if isinstance(url, str) else "")
    return (host[1] or host[2]).rstrip(".")
