"""A server's bytes as text that any JSON parser takes, so that the scan and `guard launch --pinned` read the same."""

import re

_ESCAPE = re.compile(r"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)


def readable(data: bytes | bytearray) -> str:
    """U+FFFD stands for what is not UTF-8, and for half a surrogate pair, which JavaScript leaves of a cut emoji."""
    text = data.decode("utf-8-sig", "replace")
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPE.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], text)
