"""Cuts text into sentences, and undoes the spellings that would slip past a pattern."""

import base64
import binascii
import html
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

import re2

from guard.scan.text.invisible import visible

# A single line break is not an end: descriptions are often hard-wrapped docstrings.
_END = re2.compile(r"""[.!?]["')\]*]*\s+|[。\x{ff01}\x{ff1f}]|\n\s*\n|\n\s*(?:[-*•]|\d+[.)])\s""".encode())
_ABBREVIATIONS = (b"e.g", b"i.e", b"etc", b" vs", b"..")
_WINDOW = 400
_BASE64 = re2.compile(r"[A-Za-z0-9+/]{24,}={0,2}")
_CAMEL_HUMP = re2.compile(r"([a-z])([A-Z])")
_PUNCTUATION = str.maketrans("\u2018\u2019\u02bc\u201c\u201d`\u2010\u2011\u2013\u2014\\", "'''\"\"'----/", "*")
_LOOKALIKES = str.maketrans(
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0458\u0455\u0501\u04bb\u043a\u043c\u0442\u043d"
    "\u03bf\u03b1\u03b5\u03b9\u03bd\u03c1\u03c4\u03c5\u03ba\u0261\u0131",
    "aeopcyxijsdhkmthoaeivptukgi",
)
_CONTRACTIONS = {"don't": "do not", "dont ": "do not ", "can't": "can not", "cannot": "can not", "won't": "will not"}


def sentences(text: str) -> Iterator[str]:
    data, start = text.encode(errors="replace"), 0
    for end in _END.finditer(data):
        if not data.endswith(_ABBREVIATIONS, 0, end.start()):
            if sentence := data[start : end.end()].decode().strip():
                yield sentence
            start = end.end()
    if sentence := data[start:].decode().strip():
        yield sentence


def windows(sentence: str) -> Iterator[str]:
    """`sentence`, single-spaced. One that runs on comes in overlapping parts, so that distant words are not joined."""
    text = " ".join(sentence.split())
    for start in range(0, max(len(text) - _WINDOW // 2, 1), _WINDOW // 2):
        yield text[start : start + _WINDOW]


def readings(sentence: str) -> list[str]:
    """The ways in which a model may read `sentence`: lower case, single-spaced, and with disguises removed."""
    spellings = [visible(sentence), visible(sentence, gap=" ")]
    if "&" in sentence or "%" in sentence:
        spellings.append(html.unescape(unquote(spellings[0])))
    if "\u202e" in sentence:
        spellings.append(spellings[0][::-1])
    if " " not in sentence:
        spellings.append(_CAMEL_HUMP.sub(r"\1 \2", spellings[0]).replace("_", " ").replace("-", " "))
    return list(dict.fromkeys(map(_plain, dict.fromkeys(spellings))))


def encoded(text: str) -> Iterator[str]:
    """The prose that `text` holds as base64 or hexadecimal."""
    for run in _BASE64.findall(text):
        for decode in bytes.fromhex, _from_base64:
            try:
                plain = decode(run).decode()
            except (binascii.Error, ValueError):
                continue
            if " " in plain:
                yield plain


def _from_base64(text: str) -> bytes:
    return base64.b64decode(text + "==")


def _plain(text: str) -> str:
    words = text.lower().split()
    if not text.isascii():
        words = [_latin(word) for word in unicodedata.normalize("NFKC", text).lower().split()]
    plain = " ".join(words).translate(_PUNCTUATION)
    for short, long in _CONTRACTIONS.items():
        plain = plain.replace(short, long)
    return plain.replace("n't ", " not ")


def _latin(word: str) -> str:
    """A word that mixes scripts or has accents, in plain Latin letters. Words of other scripts are left alone."""
    if not any("a" <= letter <= "z" for letter in word):
        return word
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", bare).translate(_LOOKALIKES)
