"""The secrets in a project's dotenv files, found again in any text: as they are, escaped, or in base64."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast
from urllib.parse import unquote

import re2

from guard.frozen import lazy
from guard.secrets.dotenv import DotenvEntry, entries
from guard.secrets.labelled import labelled_secrets
from guard.secrets.names import PUBLIC_WORDS, name_words, secrecy
from guard.secrets.shaped import shaped_secrets
from guard.secrets.shapes import bytewise, is_opaque, looks, utf8
from guard.secrets.sightings import Sighting, Span
from guard.secrets.values import is_mixed, is_placeholder, is_secret

SHORTEST = 8
_IDENTIFYING = PUBLIC_WORDS | frozenset(
    "id ids uuid guid sha commit rev revision digest checksum fingerprint version tag image arn host hostname domain "
    "bucket name address model region project tenant account org path dir file email".split()
)
_TOKEN = re.compile(r"[\w+/=.~-]{16,}")
_URL_PART = re.compile(r"(?<=[/=])[\w-]{20,}+(?![.\w-])")
_HEAD = 12
_WRAP = rb"(?:\r?\n|\\+n)?"
_OTHER_SPELLINGS = {
    " ": r"|\+|%2[Bb]",
    "\n": r"|\r\n|\\{1,4}n",
    "\t": r"|\\{1,4}t",
    "'": r"""|'\\''|'"'"'|&apos;""",
    '"': "|&quot;",
    "&": "|&amp;",
    "<": "|&lt;",
    ">": "|&gt;",
}
_RUN_END = re.compile(rb"[A-Za-z0-9+/_-]{0,3}+(?![A-Za-z0-9+/_-])=*+|[A-Za-z0-9+/_-]?")


def secrets_of(text: str, file: str) -> Iterator[tuple[str, Sighting]]:
    """The secret values in a dotenv file, those in settings that are commented out included."""
    found = list(entries(text))
    found += [inner for entry in found if entry.comment for inner in entries(entry.comment.lstrip("# "))]
    # A password that is also the database's name stands all over the project.
    settings = {entry.value for entry in found if not secrecy(entry.name) and not is_opaque(entry.value)}
    for entry in found:
        for value in _secret_parts(entry) if entry.name else ():
            if len(value) >= SHORTEST and value not in settings:
                yield value, Sighting("dotenv value", entry.name, file)


def _secret_parts(entry: DotenvEntry) -> Iterator[str]:
    value, data = entry.value, utf8(entry.value)
    words = name_words(entry.name)
    if not PUBLIC_WORDS.isdisjoint(words) and not any(
        secrecy(word) == "password" or word == "secret" for word in words
    ):
        return
    for span in (*shaped_secrets(data), *labelled_secrets(data)):
        yield (part := data[span.start : span.end].decode(errors="replace"))
        yield unquote(part)
    strength = secrecy(entry.name)
    if "://" in value:
        if strength or not {"webhook", "hook", "rpc"}.isdisjoint(words):
            yield from filter(is_opaque, _URL_PART.findall(value))
    elif strength and is_secret(strength, value):
        yield value
        yield from (line for line in value.split("\n") if len(line) >= 16 and is_opaque(line) and "-----" not in line)
        # Some loaders end a value at `#`, and Laravel writes its key after `base64:`.
        yield from (part for part in (value.partition("#")[0], value.removeprefix("base64:")) if is_opaque(part))
    elif _IDENTIFYING.isdisjoint(words[-1:]) and _is_token(value):
        yield value


def _is_token(value: str) -> bool:
    is_one_word = _TOKEN.fullmatch(value) or (is_mixed(value) and not {*',"\n'} & {*value})
    return bool(is_one_word) and value.count(".") < 2 and is_opaque(value) and not is_placeholder(value)


@dataclass(frozen=True)
class _Form:
    """One way in which a secret may be written. A cheap search finds a `clue`, and only then is the whole compared."""

    sighting: Sighting
    text: str
    shift: int | None = None
    """For base64: how many bytes of the first group of three are not the secret's."""

    @lazy
    def clues(self) -> tuple[bytes, ...]:
        """A line break may fall anywhere in base64, but not into both of two pieces that are next to each other."""
        if self.shift is None:
            return (b"".join(map(_spellings, self.text[:_HEAD])),)
        half = min(len(self.text) // 2, _HEAD)
        return tuple(b"".join(map(_digit, piece)) for piece in (self.text[:half], self.text[half : 2 * half]))

    def around(self, data: bytes, clue: int) -> Span | None:
        if self.shift is None:
            found = self._whole.match(data, clue)
            return found and Span(*found.span(), self.sighting)
        found = self._whole.search(data, max(0, clue - _HEAD - 4), clue + 2 * len(self.text) + 4)
        if not found or not (rest := _RUN_END.match(data, found.end())):
            return None
        # The characters on either side hold a few of the secret's bits.
        is_shared = self.shift > 0 and data[found.start() - 1 : found.start()].isalnum()
        return Span(found.start() - is_shared, rest.end(), self.sighting)

    @lazy
    def _whole(self) -> re.Pattern[bytes]:
        if self.shift is None:
            return re.compile(b"".join(map(_spellings, self.text)))
        return re.compile(_WRAP.join(map(_digit, self.text)))


def _forms(value: str, sighting: Sighting) -> Iterator[_Form]:
    yield _Form(sighting, value)
    data = utf8(value)
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + data).decode()
        yield _Form(sighting, encoded[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3], shift)


def _spellings(character: str) -> bytes:
    """A character as itself, in a URL, and as JSON, Python, HTML or a shell escapes it."""
    data = utf8(character)
    if data.isalnum():
        return data
    units = character.encode("utf-16-be", errors="replace").hex(" ", 2).split()
    by_byte = "".join(rf"(?:%(?:25)?|\\{{1,4}}x){byte:02x}" for byte in data)
    by_unit = "".join(rf"\\{{1,4}}u{unit}" for unit in units)
    escaped = f"{by_byte}|{by_unit}|&#(?:0?{ord(character)}|x{ord(character):x});"
    itself = "".join(rf"\x{byte:02x}" for byte in data)
    return rf"(?:(?i:{escaped}){_OTHER_SPELLINGS.get(character, '')}|\\{{0,3}}{itself})".encode()


def _digit(character: str) -> bytes:
    return {"+": rb"(?:[+-]|%2[Bb])", "/": rb"(?:\\?/|_|%2[Ff])"}.get(character) or character.encode()


class Known:
    """Secrets to look for. They are kept in memory, and nowhere else."""

    def __init__(self, secrets: Iterable[tuple[str, Sighting]] = ()) -> None:
        self._forms: dict[bytes, list[_Form]] = {}
        for value, sighting in dict(secrets).items():
            for form in _forms(value, sighting):
                for clue in form.clues:
                    self._forms.setdefault(clue, []).append(form)
        self._clue = re2.compile(b"|".join(self._forms), bytewise()) if self._forms else None
        self._which = re2.Set.MatchSet(bytewise())
        for clue in self._forms:
            self._which.Add(clue)
        self._which.Compile()
        self._by_clue = list(self._forms.values())

    def spans(self, data: bytes) -> Iterator[Span]:
        position = 0
        for _ in looks():
            if not self._clue or not (found := self._clue.search(data, position)):
                return
            start = found.start()
            clues = cast(list[int], self._which.Match(data[start : start + 32 * _HEAD]) or [])
            spans = [span for clue in clues for form in self._by_clue[clue] if (span := form.around(data, start))]
            yield from spans
            position = max([start + 1, *(span.end for span in spans)])
