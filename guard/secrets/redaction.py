"""Masks credentials in a command line, a URL or a message. Errs towards masking."""

import re
from collections.abc import Iterator

import re2

from guard.secrets.shapes import JWT, KEY_HEADER, SETTLED_TOKEN, is_generated, utf8

MASK = "[redacted]"

_NAME = (
    r"[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|license|master)[_-]?key"
    r"|(?:db|ssh|store|key|admin|root)pass|[_-](?:key|pass|pwd|pw|pat|auth|bearer))\d*"
)
_QUOTED = r"""\$?"(?:[^"\\]|\\.)*"|\$?'[^']*'|\\"(?:[^"\\]|\\[^"])*\\"|\$\{[^}]*\}"""
_BARE = r"""\\.|[^\s"'&;|<>()\\]"""
# One word of a shell. A later quote with a space after it more likely closes a string around the whole pair.
_MORE = rf"""(?:{_BARE}|\([^\s"'&;|<>]|"[^\s";|&]+"|'[^\s';|&]+')"""
_VALUE = rf"""((?:{_QUOTED})(?:["']?[\w$!@#%*+=.-]{_MORE}*)?|["']?(?:{_BARE}){_MORE}*)"""
_SAME_COMMAND = r"\b(?:[^\n;|&]|\\\n)*?"

# Programs, and what stands between each one's name and its password.
_PROGRAMS = {
    r"mysql\w*|mariadb[\w-]*|7za?|rar|unrar": r"\s-p",
    r"sshpass|login|mongo\w*|twine|cqlsh|ipmitool": r"\s-p\s*",
    r"zip|unzip|sqlcmd|bcp|mosquitto_\w+|ipmitool|ssh-keygen": r"\s-[PN]\s*",
    r"ldap\w+|add-\w+-password": r"\s-w\s*",
    r"redis-cli|valkey-cli": r"\s(?:-a|(?i:auth))\s+",
    r"curl": r"\s(?:-b|--cookie)\s+",
    r"openssl": r"\s(?:-[kK]\s+|pass:)",
    r"secrets?\s+(?:set|create)": r"\s(?:-b\s*|--(?:body|value|secret-string)[ =])",
    r"secretsmanager": r"\s--secret-string[ =]",
    r"htpasswd|rabbitmqctl": r"\s(?:-\w*b\w*\s+\S+|add_user|change_password)\s+\S+\s+",
    r"mysqladmin|machine": r"\spassword\s+",
    r"smbclient|rpcclient": r"\s-U\s*[^\s%]*%",
    r"lftp": r"\s-u\s*[^\s,]*,",
    r"sqlplus": r"\s\w+/",
    r"https?|xh": r"\s-a\s*[^\s:]*:",
    r"sudo\s+-S|chpasswd|password-stdin|with-token": r"<<<\s*",
}
# Where a credential stands. Each pattern's one group is the part to hide.
_PLACES = (
    rf"({KEY_HEADER}(?s:.*?)(?:-----END[A-Z0-9 ]*-----|$))",
    rf"({SETTLED_TOKEN}|{JWT})",
    r"""://[^\s/:@"']*:((?:[^\s/"'\d]|\d+[^\s/"'\d])[^\s/"']*(?:/[^\s/"']+)?|\d+)@""",
    r"""https?://([^\s/:@"']{16,})@""",
    r"(?:/api/webhooks/\d+/|/bot\d+:)([\w-]{16,})",
    r"""(?i:authorization\\?["']?\s*:\s*\\?["']?[a-z][a-z0-9-]{1,20} +)([^\s"']+)""",
    r"""(?i:authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token)\s+)?)([^\s"']+)""",
    r"""(?i:\bbearer\s+)([^\s"']{8,})""",
    r"""(?i:\b(?:set-)?cookie:\s*)([^"'\n]+)""",
    rf"""(?i:{_NAME}(?:[_-]\w+)?|\b(?:pass|pwd|key|auth|sig|signature))(?:=|\\?["']\]?\s*[:=]\s*){_VALUE}""",
    rf"(?i:{_NAME})(?::\s*|\s+=\s+){_VALUE}",
    rf"(?i:(?:^|\s)--?(?:{_NAME}(?:-value)?|pass|pwd?|key|auth))\s+{_VALUE}",
    rf"(?i:\b(?:set|setenv|setx|add|config)\s+(?:\S+\s+)?(?:\S*[:/])?{_NAME}(?:\s+(?:-b|--body))?)\s+{_VALUE}",
    r"(?i:\b(?:password|identified\s+by)\s+)('[^']*')",
    r"""["']password\s+([^\s"']+)["']""",
    rf"""(?:^|\s)(?:-[sSfLkvi]{{0,4}}u\s*|--(?:proxy-)?user[ =])["']?[^\s:"'/]*:{_VALUE}""",
    rf"""--from-literal[ =]["']?[\w.-]+={_VALUE}""",
    r"""\bvault\s+login\s+["']?([^\s"'=-][^\s"']*)""",
    *(rf"\b(?:{programs}){_SAME_COMMAND}{lead}{_VALUE}" for programs, lead in _PROGRAMS.items()),
    rf"\b(?:echo|printf)\s+(?:-n\s+|['\"]?%s['\"]?\s+)?{_VALUE}\s*\|[^\n;|&]*"
    r"(?:--password-stdin|--with-token|sudo -S|passwd|secret)",
)
_PLACE = re2.compile("|".join(_PLACES).encode())
# Each search may read to the end of the text. Past these limits all the rest is masked, which bounds the time.
_MAX_DEPTH, _MAX_MATCHES = 4, 200
_NO_SECRET = re.compile(rb'"?\$(?:\w++|\{(?:env:|input:)?[\w-]++\})?"?|(?i:bearer|basic|token)')
_LONG_WORD = re.compile(r"[A-Za-z0-9]{24,}+")


def redact(text: str) -> str:
    """`text` with everything that is, or stands in the place of, a credential masked."""
    data = utf8(text)
    pieces, position = [], 0
    for start, end in _hidden_spans(data):
        pieces += [data[position:start], MASK.encode()]
        position = end
    return _LONG_WORD.sub(_unless_plain, (b"".join(pieces) + data[position:]).decode(errors="replace"))


def _hidden_spans(data: bytes, depth: int = 0) -> Iterator[tuple[int, int]]:
    for count, found in enumerate(_PLACE.finditer(data)):
        start, end = found.span(found.lastindex or 0)
        lead = found.start()
        if depth == _MAX_DEPTH or count == _MAX_MATCHES:
            yield lead, len(data)
            return
        # A match's lead-in may itself run over a credential.
        for inner_start, inner_end in _hidden_spans(data[lead:start], depth + 1):
            yield lead + inner_start, lead + inner_end
        if not _NO_SECRET.fullmatch(data, start, end):
            yield start, end


def _unless_plain(word: re.Match[str]) -> str:
    """A token of an unknown issuer. Commits and digests are in one letter case, and names have few digits."""
    text = word[0]
    is_mixed = text not in (text.lower(), text.upper()) and sum(map(str.isdigit, text)) > 1
    return MASK if is_mixed and is_generated(text[:200]) else text
