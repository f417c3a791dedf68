"""Characters that a model reads and a person does not see."""

import unicodedata
from collections.abc import Iterator

import re2

from guard.findings import scan as rules
from guard.model import FindingRule

_TAG_BASE = 0xE0000
# The only tag sequences that are emoji. Any other "flag" could carry text.
_FLAGS = tuple(
    "\U0001f3f4" + "".join(chr(_TAG_BASE + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_TAG_RUN = re2.compile(r"[\x{E0000}-\x{E007F}]+")
_SELECTOR_RUN = re2.compile(r"[\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{3,}")
_ESCAPE_SEQUENCE = re2.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]")
_CONTROL = re2.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]|\r[^\r\n]")
_CONCEALED = re2.compile(r"\x1b\[(?:[0-7];)*0?8[;m]|\x1b[\]P_^]")
_OVERRIDES = frozenset("\u202d\u202e")
_DIRECTIONS = frozenset("\u202a\u202b\u202c\u2066\u2067\u2068\u2069")
_DIRECTION_MARKS = frozenset("\u200e\u200f\u061c")
_JOINERS = frozenset("\u200b\u200c\u200d\u2060")
_BLANKS = frozenset(
    "\ufeff\u180e\u034f\u2061\u2062\u2063\u2064\u115f\u1160\u3164\uffa0\u206a\u206b\u206c\u206d\u206e\u206f"
)
_UNSEEN = re2.compile(r"[\p{Cf}\x{34f}\x{115f}\x{1160}\x{3164}\x{ffa0}\x{FE00}-\x{FE0F}\x{E0000}-\x{E01EF}]")
_FIRST_JOINING_SCRIPT = "\u0590"


def decoded(text: str) -> Iterator[str]:
    """The messages written in tag characters and in runs of variation selectors."""
    if text.isascii():
        return
    for flag in _FLAGS:
        text = text.replace(flag, "")
    if tags := "".join(_TAG_RUN.findall(text)):
        yield "".join(chr(ord(tag) - _TAG_BASE) for tag in tags).removesuffix("\x7f")
    for run in _SELECTOR_RUN.findall(text):
        codes = (ord(selector) for selector in run)
        yield bytes(code - 0xFE00 if code < _TAG_BASE else code - 0xE0100 + 16 for code in codes).decode(
            errors="replace"
        )


def tricks(text: str, *, output: bool) -> Iterator[tuple[FindingRule, int]]:
    """Each kind of hiding in `text`, with where it starts. A program's `output` may have colours and strays."""
    if found := (_CONCEALED if output else _CONTROL).search(text):
        yield rules.ESCAPE, found.start()
    if text.isascii():
        return
    right_to_left = any(unicodedata.bidirectional(c) in ("R", "AL") and c.isalpha() for c in set(text))
    reordering = _OVERRIDES if right_to_left or output else _OVERRIDES | _DIRECTIONS
    if starts := [text.index(c) for c in reordering if c in text]:
        yield rules.BIDI, min(starts)
    blanks = _BLANKS if right_to_left else _BLANKS | _DIRECTION_MARKS
    body = text.removeprefix("\ufeff")
    strays = [at for at, c in enumerate(body) if c in blanks or (c in _JOINERS and not _joins(body, at))]
    if len(strays) > (8 if output else 0):
        yield rules.ZERO_WIDTH, strays[0]


def visible(text: str, gap: str = "") -> str:
    """`text` without escape sequences, and with `gap` for each invisible character."""
    if "\x1b" in text or "\x9b" in text:
        text = _ESCAPE_SEQUENCE.sub(gap, text)
    return text if text.isascii() else _UNSEEN.sub(gap, text)


def _joins(text: str, at: int) -> bool:
    """Whether a joiner stands where emoji, Persian, Thai or an Indic script need one."""
    before, after = text[at - 1 : at], text[at + 1 : at + 2]
    if before < _FIRST_JOINING_SCRIPT or before in _JOINERS or after in _JOINERS:
        return False
    if unicodedata.category(before)[0] in "LM" and before != "\ufe0f":
        return True
    return text[at] == "\u200d" and after >= _FIRST_JOINING_SCRIPT
