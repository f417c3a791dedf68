"""Literal credentials in a config. A finding blocks a server, so unlike `redact` this errs towards silence.

Fingerprints leave out what is found here, so finding more would change fingerprints that users have stored.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from guard.secrets.names import (
    KEY_KINDS,
    PUBLIC_WORDS,
    TOKEN_WORDS,
    VAGUE_WORDS,
    name_words,
    names_a_credential,
    strength_of,
)
from guard.secrets.redaction import MASK, redact_settled
from guard.secrets.shapes import JWT, KEY, SETTLED_TOKEN, compiled, find_settled, is_generated, utf8


@dataclass(frozen=True)
class Secret:
    value: str
    label: str
    """What it is, or the name that it stands under."""
    position: int = 0
    """Which of the words holds it."""


_FILE_ENDINGS = (".json", ".yaml", ".yml", ".txt", ".pem", ".p8", ".p12", ".key", ".pickle", ".env")
_SCHEMES = frozenset("bearer basic token bot apikey api-key key sentry-bearer".split())
_HINT_WORDS = frozenset(
    "your yours here insert enter paste put todo tbd fixme change replace optional required unused none null "
    "undefined empty true false hidden removed masked".split()
)
_HINT_PARTS = ("example", "xxx", "your", "dummy", "placeholder", "changeme", "redacted", "replace", "***", "...", "…")
# A value made of nothing but these describes a credential: `my-password`, `test-api-key`.
_FILLER_WORDS = frozenset("my the a an some test fake sample demo mock value not needed set no db user".split())
_STOCK_PASSWORDS = _FILLER_WORDS | {"password", "passwd", "pass", "mypassword"}
_STOCK_TOKENS = _STOCK_PASSWORDS | TOKEN_WORDS | KEY_KINDS | VAGUE_WORDS | {"sk", "ghp", "xoxb", "personal", "local"}

# None of these patterns can backtrack.
REFERENCE = re.compile(r"\$[{(]|\{(?:env|file):|\{\{|^\$[A-Za-z_]\w*+(?:$|[/:])|^%\w++%|^(?:op|vault|keyring|env):")
_VARIABLE_NAME = re.compile(r"[A-Z]++(?>(?:_[A-Z]++\d?)+)")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20,}+")
_USERINFO = re.compile(
    r"(?<=://)([^\s/:@\"'\\?#]*+)(?::((?>(?:[^\s/@\"'\\]*+@(?=[^\s/@\"'\\?#]*+@))*)[^\s/@\"'\\]*+))?@"
)
_NAME = re.compile(r"""(?<![\w./-])(?:([\w.-]++)(?:\\?["']\s*+[:=]\s*+|=|:(?!//)\s*+)|(--[\w-]++)\s++(?!-))""")
_VALUE = re.compile(r"""\\?["']([^"'\\]{0,2048}+)|((?i:bearer |basic |token )?[^\s"'&;,]{0,2048}+)""")
_SHORTEST_SHAPE = 20
_JOINT = re.compile(r"[:=\s]")
"""A shorter text holds no secret unless one of these joins it to a name or a URL."""
_SHAPE = rf"{KEY}|{SETTLED_TOKEN}|{JWT}|\b[a-z]{{2,8}}(?:[_-][a-z]{{2,8}})?[_-][A-Za-z0-9]{{32,}}"


def secrets_under(name: str, value: str) -> Iterator[Secret]:
    """The literal credentials in the value of a variable, header or setting."""
    if name and (secret := _as_secret(name, value)):
        yield Secret(secret, name)
    elif len(value) < _SHORTEST_SHAPE and not _JOINT.search(value):
        return
    elif (PUBLIC_WORDS | {"id"}).isdisjoint(name_words(name)) or find_settled(value):
        yield from _secrets_inside(value)


def secrets_in_words(words: Sequence[str]) -> Iterator[Secret]:
    """The literal credentials in a command's arguments, or in a URL."""
    for position, word in enumerate(words):
        before = words[position - 1] if position else ""
        is_option = before.startswith("-") and "=" not in before and not word.startswith("-")
        # `mcp-proxy --headers Authorization "Bearer …"`
        is_header = position > 1 and words[position - 2] in ("-H", "--header", "--headers") and ":" not in before
        for found in secrets_under(before if is_option or is_header else "", word):
            yield Secret(found.value, found.label, position)


def mask_words(words: Sequence[str]) -> list[str]:
    """A command line or URL that is safe to show. Masks more than `secrets_in_words` finds."""
    masked = list(words)
    for found in secrets_in_words(words):
        masked[found.position] = masked[found.position].replace(found.value, MASK)
    for position, word in enumerate(masked):
        before = words[position - 1] if position else ""
        is_named = before.startswith("-") and "=" not in before and strength_of(name_words(before)) is not None
        if is_named and not word.startswith("-") and not REFERENCE.search(word):
            masked[position] = MASK
        else:
            masked[position] = _mask_generated(redact_settled(word))
    return masked


def without_userinfo(text: str) -> str:
    """`text` without the user and password of its URLs. After `?` or `#`, what looks like them is the real host."""
    return _USERINFO.sub(lambda found: found[0] if "?" in found[0] or "#" in found[0] else "", text)


def _secrets_inside(text: str) -> Iterator[Secret]:
    for found in _USERINFO.finditer(text):
        user, password = found[1], found[2]
        # `postgres:postgres@localhost` is the stock login of a development database.
        is_stock = user == password and text.startswith(("localhost", "127.0.0.1"), found.end())
        if password and not is_stock and not REFERENCE.search(found[0]) and not _is_placeholder(password, "password"):
            yield Secret(password, "the password of a URL")
        elif is_generated(user) and "sentry" not in text:
            yield Secret(user, "the user of a URL")
    for found in _NAME.finditer(text):
        name = found[1] or found[2]
        written = _VALUE.match(text, found.end()) if names_a_credential(name) else None
        if written and (secret := _as_secret(name, written[1] or written[2] or "")):
            yield Secret(secret, name)
    data = utf8(text)
    for token in compiled(_SHAPE).finditer(data) if len(data) >= _SHORTEST_SHAPE else ():
        value = token.group().decode()
        if kind := find_settled(value):
            yield Secret(value, f"a {kind}")
        elif _is_token(value) and not data.endswith((b"/", b"@", b"#"), 0, token.start()):
            yield Secret(value, "a token")
    if text.startswith(("http://", "https://")):
        for segment in text.partition("?")[0].split("/")[3:]:
            if len(segment) >= 40 and is_generated(segment) and segment not in (segment.lower(), segment.upper()):
                yield Secret(segment, "the path of a URL")


def _is_token(value: str) -> bool:
    """Whether a value of a token's shape is one, and not a public key, a digest or a commit."""
    prefix = name_words(value)[0]
    if prefix in ("pk", "pub", "phc") or not is_generated(value):
        return False
    return value != value.lower() or prefix in ("sk", "key", "api", "napi", "pat", "token")


def _as_secret(name: str, written: str) -> str | None:
    """The credential in `written`, if `name` announces one and it is no reference, placeholder or path."""
    if (strength := strength_of(name_words(name))) is None:
        return None
    value = written.strip()
    scheme, _, rest = value.partition(" ")
    if scheme.lower() in _SCHEMES:
        value, strength = rest.strip(), "token"
    is_path = value.startswith(("./", "../", "~", "/")) or value[1:3] in (":\\", ":/") or value.endswith(_FILE_ENDINGS)
    if not value or "://" in value or (is_path and not is_generated(value)):
        return None
    if REFERENCE.search(value) or _VARIABLE_NAME.fullmatch(value) or _is_placeholder(value, name):
        return None
    if strength == "password":
        return value if value.lower() not in ("0", "1", "yes", "on", "off") else None
    if strength == "token":
        return None if _is_setting(value) else value
    return value if is_generated(value) or _UUID.fullmatch(value) else None


def _is_setting(value: str) -> bool:
    """What stands under a token's name and is none: `8000`, `ollama`, `AzureCliCredential`, `tu_api_key_aqui`."""
    words = re.split(r"[_-]", value)
    is_plain = all(word.isalpha() and (word.islower() or word.istitle()) for word in words)
    is_short = len(value) < (12 if is_plain or value.isdecimal() else 6)
    is_described = is_plain and not {"key", "token", "api"}.isdisjoint(map(str.lower, words))
    return is_short or is_described or value.endswith("Credential") or (" " in value and "=" not in value)


def _is_placeholder(value: str, name: str) -> bool:
    lowered = value.lower()
    if any(part in lowered for part in _HINT_PARTS) or (value[0] in "<[{" and value[-1] in ">]}"):
        return True
    if any(len(run) >= 16 for run in re.split(r"[^A-Za-z0-9]", value)) and is_generated(value):
        return False
    words = set(re.split(r"[\s_.-]+", lowered)) - {""}
    is_prose = not value.isascii() and not any(c.isdigit() for c in value)
    stock = _STOCK_PASSWORDS if strength_of(name_words(name)) == "password" else _STOCK_TOKENS
    return is_prose or not words.isdisjoint(_HINT_WORDS) or words <= stock | set(name_words(name))


def _mask_generated(text: str) -> str:
    """Commits and image digests stay."""

    def mask(found: re.Match[str]) -> str:
        is_revision = text.endswith(("@", "#", "sha256:"), 0, found.start())
        return MASK if is_generated(found[0]) and not is_revision else found[0]

    # Some services take a UUID in the URL as the only credential.
    return _LONG_RUN.sub(mask, _UUID.sub(MASK, text) if "://" in text else text)
