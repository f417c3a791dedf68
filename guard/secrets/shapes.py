"""What credentials look like, wherever they stand."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise

import re2

from guard.model import MIB, GuardError
from guard.secrets.lazy import lazy
from guard.secrets.sightings import Sighting, Span

# What each issuer's tokens look like. The random part is checked separately, by `looks_random`.
# Stored fingerprints depend on this first table, so it never changes: a new shape goes into the second.
_SETTLED = {
    "GitHub token": r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,})",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}",
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "Google API key": r"AIza[\w-]{35}",
    "Google OAuth secret": r"(?:GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,})",
    "Slack token": r"x(?:ox[abeprs]|app)-\d[\w-]{20,}",
    "Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Stripe key": r"[sr]k_live_[A-Za-z0-9]{20,}",
    "model API key": r"(?:sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|sk-[A-Za-z0-9]{32,}|(?:gsk_|xai-|pplx-)\w{40,})",
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "PyPI token": r"pypi-AgE[\w-]{50,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "SendGrid key": r"SG\.[\w-]{20,}\.[\w-]{40,}",
    "Docker token": r"dckr_pat_[\w-]{24,}",
    "Vault token": r"hvs\.[\w-]{24,}",
    "service token": r"(?:sbp_|dop_v1_|shpat_|lin_api_|ntn_|figd_|sntry[su]_|ATATT)[\w-]{30,}",
}
_FURTHER = {
    "1Password token": r"ops_eyJ[\w+/=-]{100,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "Airtable token": r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
    "Alibaba Cloud access key": r"LTAI[A-Za-z0-9]{20}\b",
    "Artifactory token": r"(?:AKCp[A-Za-z0-9]{69}|cmVmdGtu[A-Za-z0-9]{56})",
    "Atlassian token": r"AT(?:ATT|CTT)3[\w-]{100,}=[0-9A-F]{8}|ATBB[A-Za-z0-9]{32}\b",
    "AWS Bedrock key": r"(?:ABSK[A-Za-z0-9+/]{100,}|bedrock-api-key-[A-Za-z0-9+/]{100,})=*",
    "Azure client secret": r"[\w~.-]{3}[78]Q~[\w~.-]{31,34}",
    "Azure key": r"[A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{27}(?:[A-Za-z0-9]{2}==)?",
    "Buildkite token": r"bk(?:ua|ct|aa)_[A-Za-z0-9]{40,}",
    "CircleCI token": r"CCI(?:PAT|PRJ)_[A-Za-z0-9]{20,}_[0-9a-f]{40}",
    "Cloudflare token": r"cf(?:k|ut|at)_[A-Za-z0-9]{40,}",
    "Cargo token": r"cio[A-Za-z0-9]{32}\b",
    "Databricks token": r"dapi[0-9a-f]{32}(?:-\d)?\b",
    "DigitalOcean token": r"do[or]_v1_[0-9a-f]{64}",
    "Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{60,}",
    "Docker token": r"dckr_oat_[\w-]{24,}",
    "Doppler token": r"dp\.(?:ct|pt|st|sa|said|scim|audit)\.(?:[a-z0-9_-]{2,35}\.)?[A-Za-z0-9]{40,}",
    "Fly.io token": r"(?:fo1_[\w-]{43}|fm[12][ar]?_[A-Za-z0-9+/]{100,}=*)",
    "GitHub token": r"ghs_\d+_eyJ[\w.-]{40,}",
    "GitLab token": r"gl(?:pat|dt|rtr?|ptt|oas|cbt|ft|imt|agent|soat|ffct|wt)-[\w-]{20,}(?:\.\w{2}\.\w{9})?",
    "Google OAuth secret": r"(?:ya29\.[a-z]\.[\w-]{40,}|1//0[\w-]{60,})",
    "Grafana token": r"(?:glsa_[A-Za-z0-9]{32}_[0-9a-f]{8}|glc_eyJ[A-Za-z0-9+/]{40,}=*)",
    "Heroku key": r"HRKU-[\w-]{36,}",
    "Mapbox token": r"sk\.eyJ[\w-]{20,}\.[\w-]{20,}",
    "model API key": r"(?:sk-(?:None|lf)-[\w-]{32,}|r8_[A-Za-z0-9]{37}|(?:nvapi|csk|tvly)-[\w-]{32,}"
    r"|(?:pcsk|lsv2_(?:pt|sk)|wandb_v1)_\w{40,})",
    "Netlify token": r"nf[pcoub]_[A-Za-z0-9]{36}",
    "NuGet key": r"oy2[a-z0-9]{43}\b",
    "PlanetScale token": r"pscale_(?:tkn|pw|oauth)_[\w-]{32,}",
    "Postman key": r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}",
    "Pulumi token": r"pul-[0-9a-f]{40}",
    "RubyGems key": r"rubygems_[0-9a-f]{48}",
    "Sentry token": r"sntrys_eyJ[\w+/=]{60,}",
    "Shopify token": r"shp(?:ss|ca|pa)_[0-9a-fA-F]{32}",
    "Slack token": r"xoxe\.xox[bp]-\d-[\w-]{40,}|xox[co]-\d[\w-]{20,}",
    "SonarQube token": r"sq[apu]_[0-9a-f]{40}",
    "Square token": r"sq0(?:atp|csp)-[\w-]{22,}",
    "Stripe key": r"(?:[sr]k_test_[A-Za-z0-9]{24,}|whsec_[A-Za-z0-9+/]{32,}=*)",
    "Supabase key": r"sb_secret_[\w-]{30,}",
    "Tailscale key": r"tskey-[a-z]+-[A-Za-z0-9]+-[A-Za-z0-9]{20,}",
    "Telegram bot token": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "Terraform Cloud token": r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}",
    "Vault token": r"hv[br]\.[\w-]{24,}",
    "Vercel token": r"vc[piark]_[A-Za-z0-9]{40,}",
}
TOKENS = (*_FURTHER.items(), *_SETTLED.items())
KEY_HEADER = r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
_PUTTY_HEADER = r"PuTTY-User-Key-File-\d: ssh"
# A header alone is code or prose about keys; a key has base64 after it, perhaps with escaped line ends.
KEY = KEY_HEADER + r"""(?:[\s"'+,#>]|\\+[nr]|[A-Z][\w-]+: [^\n]*\n)*[A-Za-z0-9+/]{20,}|""" + _PUTTY_HEADER
JWT = r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"
SETTLED_TOKEN = rf"\b(?:{'|'.join(_SETTLED.values())})"
ANY_TOKEN = "|".join(pattern for _, pattern in TOKENS)
# Some tokens start with random characters and have their mark inside. Searching from that mark is several times faster.
_BEFORE_MARK = {b"JQQJ9": 52, b".atlasv1.": 14, b"7Q~": 3, b"8Q~": 3}
TOKEN_CLUE = "|".join(re.sub(r"^\[[^]]+\]\{\d+\}", "", pattern) for _, pattern in TOKENS)
MOST_LOOKS = 50_000

_PLACEHOLDER_WORDS = (
    "example", "xxxx", "your", "dummy", "placeholder", "changeme", "redacted", "sample", "fake", "replace",
    "abcdefg", "1234567", "000000", "aaaaaa",
)  # fmt: skip
_PART = lazy(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")
_UNSPOKEN = lazy(
    r"^[^aeiouy]++$|[^aeiouyhrst]{4}|[^aeiouy]{5}|[aeiou]{4}|^[^aeiouys][^aeiouyrlhw]|^[hlmnr][^aeiouy]|^y[^aeio]"
    r"|q[^ul]|[jvz][^aeiouysz]|[^aeiounr]x|[^aeiouyntz]z|[^aeioundb]j|[^aeinsc]q|[^aeiourlnd]v|[^aeiouflrnsdm]f$"
    r"|[jq]$|[^aeo]w$|[^cgpstao]h$|aa|ii|uu|[iy]y|[iu][hw]"
)
_ESCAPE = lazy(rb"(?:\\[nrtbf0]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|%[0-9a-fA-F]{2}|\[[0-9;]*[mK])\Z")
_BLOB = lazy(rb"[A-Za-z0-9+/]++|[\w-]++")


def looks_random(value: str) -> bool:
    """Whether `value` could have come from a random generator rather than from a person writing an example."""
    lowered = value.lower()
    if any(word in lowered for word in _PLACEHOLDER_WORDS):
        return False
    shares = (count / len(value) for count in Counter(value).values())
    return -sum(share * math.log2(share) for share in shares) >= 3


def is_generated(value: str) -> bool:
    """Long, and changing between letters and digits or cases as often as only a generator's output does."""
    kinds = [(c.isdigit(), c.isupper()) for c in value if c.isascii() and c.isalnum()]
    changes = sum(before != after for before, after in pairwise(kinds))
    if len(kinds) < 16 or " " in value or value.count("/") > 3:
        return False
    return changes >= len(kinds) * (0.2 if any(c.isdigit() for c in value) else 0.4) and looks_random(value)


def wordiness(value: str) -> float:
    """The share of the letters and digits in `value` that make up something that can be pronounced."""
    parts = _PART.findall(value[:200])
    spoken = sum(len(part) for part in parts if len(part) > 2 and not _UNSPOKEN.search(part.lower()))
    return spoken / (sum(map(len, parts)) or 1)


def is_opaque(value: str) -> bool:
    """Like `is_generated`, and not fooled by `parseOAuth2TokenV1`: random, with few words in it."""
    return len(value) >= 12 and " " not in value and wordiness(value) < 0.6 and looks_random(value[:200])


def find_credential(content: str | bytes) -> str | None:
    """The kind of the first private key or real-looking token in `content`."""
    data = utf8(content)
    if len(data) > MIB and not _has_clue(data):
        return None
    for found in compiled(f"{KEY}|{TOKEN_CLUE}").finditer(data):
        if kind := _key_kind(found.group()):
            return kind
        if token := token_at(data, *found.span()):
            return token.sighting.kind
    return None


def _has_clue(data: bytes) -> bool:
    """Searches both halves at once, since RE2 lets go of the interpreter. No clue goes over a line's end."""
    from concurrent.futures import ThreadPoolExecutor

    search, middle = compiled(f"{KEY_HEADER}|{_PUTTY_HEADER}|{TOKEN_CLUE}").search, data.find(b"\n", len(data) // 2)
    with suppress(RuntimeError), ThreadPoolExecutor(1) as pool:  # out of threads
        if middle >= 0:
            second = pool.submit(search, data, middle)
            return bool(search(data, 0, middle) or second.result())
    return True


def find_settled(text: str) -> str | None:
    """As `find_credential`, by the shapes that fingerprints depend on."""
    for found in compiled(f"{KEY}|{SETTLED_TOKEN}").finditer(utf8(text)):
        token = found.group()
        if kind := _key_kind(token) or (looks_random(token.decode()) and _issuer(token, tuple(_SETTLED.items()))):
            return kind
    return None


def token_at(data: bytes, start: int, end: int) -> Span | None:
    """The token around a match of `TOKEN_CLUE`. None for an example, and for a piece of a longer word."""
    start = max(0, start - next((size for mark, size in _BEFORE_MARK.items() if data.startswith(mark, start)), 0))
    token = data[start : min(end, start + 1000)]
    if not stands_alone(data, start) or not looks_random(text := token.decode(errors="replace")):
        return None
    kind = (text.isupper() or wordiness(text[-32:]) < 0.9) and _issuer(token, TOKENS)
    return Span(start, end, Sighting(kind)) if kind else None


def looks() -> Iterator[int]:
    """One for each place that a search stops to look at. This keeps a search within the hook's deadline."""
    yield from range(MOST_LOOKS)
    raise GuardError(f"it has more than {MOST_LOOKS:,} places that may hold one")


def stands_alone(data: bytes, start: int) -> bool:
    """Whether a word starts here. An escape or a colour code before it ends in a letter, too."""
    before = data[max(0, start - 64) : start]
    if before[-1:].isalnum():
        return bool(_ESCAPE.search(before[-16:]))
    return len(before) < 64 or not _BLOB.fullmatch(before) or wordiness(before.decode()) > 0.6


def _key_kind(match: bytes) -> str | None:
    return "private key" if match.startswith((b"-----", b"PuTTY")) and len(set(match[-20:])) > 3 else None


def _issuer(token: bytes, tokens: tuple[tuple[str, str], ...]) -> str | None:
    found = _by_issuer(tokens).match(token)
    return tokens[found.lastindex - 1][0] if found and found.lastindex else None


@cache
def _by_issuer(tokens: tuple[tuple[str, str], ...]) -> re.Pattern[bytes]:
    return re.compile("|".join(f"({pattern})" for _, pattern in tokens).encode())


@cache
def compiled(pattern: str) -> "re2._Regexp[bytes]":
    """For bytes in any encoding. Compiled when first needed, which keeps it off the daemon's start."""
    return re2.compile(pattern.encode(), bytewise())


def bytewise() -> re2.Options:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # type: ignore[attr-defined]
    # RE2 would write a pattern that it cannot compile to stderr, and a pattern may be made of secrets.
    options.max_mem, options.log_errors = 64 * MIB, False
    return options


def utf8(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
