"""How a policy's entries match. Entries are indexed, so a long policy costs no more than a short one."""

import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Generic, TypeVar

from guard.agents.names import renamed
from guard.frozen import lazy

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

T = TypeVar("T")

# It backtracks no more than once, so `re` is safe.
_GITIGNORE_SYNTAX = re.compile(r"\[.*\]|\[.*|\\.|^!|[*?/]", re.DOTALL)
_MAX_REMEMBERED = 200
_WILD = re.compile(r"[*?[\\]")


def wildcard_match(pattern: str, text: str, single: str = "?") -> bool:
    """Match `*` and, unless `single` is empty, `?`. Takes no more than length times length."""
    if "*" not in pattern and not (single and single in pattern):
        return pattern == text
    return _wildcards(pattern, single).fullmatch(text) is not None


@lru_cache(maxsize=4096)
def _wildcards(pattern: str, single: str) -> re.Pattern[str]:
    """Each piece between two stars takes its first place and keeps it, so nothing backtracks."""
    first, *rest = ("".join("." if c == single else re.escape(c) for c in piece) for piece in pattern.split("*"))
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1] if piece)
    return re.compile(f"{first}{middle}.*{rest[-1]}" if rest else first, re.DOTALL)


def is_literal(text: str) -> bool:
    return "*" not in text and "?" not in text


def tool_key(name: str) -> str:
    """The same for every spelling in which some agent offers a server or a tool."""
    return renamed(name).lower().replace("-", "_")


def remembering(find: Callable[..., T]) -> Callable[..., T]:
    """The same programs and tools are looked up again and again. A name of absurd length is not kept."""
    kept = lru_cache(maxsize=256)(find)
    return lambda *names: (kept if sum(map(len, names)) < _MAX_REMEMBERED else find)(*names)


class Sieve:
    """Narrows patterns down to the few that may match a text, by the rarest piece of literal text in each."""

    def __init__(self, pieces: Sequence[Sequence[str]]) -> None:
        counts = Counter(chain.from_iterable(pieces))
        self._by_piece: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(pieces):
            rarest = min(filter(None, own), key=lambda piece: (counts[piece], -len(piece)), default="")
            self._by_piece[rarest].append(number)
        self._lengths = set(map(len, self._by_piece))

    def numbers(self, text: str) -> list[int]:
        """The positions of those patterns, in order."""
        if len(self._by_piece) <= len(text) * len(self._lengths):
            found = {piece for piece in self._by_piece if piece in text}
        else:
            found = {text[at : at + length] for length in self._lengths for at in range(len(text) + 1)}
        return sorted(number for piece in found for number in self._by_piece.get(piece, ()))


class Index(Generic[T]):
    """Values under wildcard patterns."""

    def __init__(self, entries: Iterable[tuple[str, T]], single: str = "?") -> None:
        self._single = single
        values: dict[str, list[T]] = defaultdict(list)
        for pattern, value in entries:
            values[pattern].append(value)
        self._values = {pattern: tuple(own) for pattern, own in values.items()}
        wild = (pattern for pattern in self._values if "*" in pattern or (single and single in pattern))
        self._wild = sorted(wild, key=len, reverse=True)
        self._sieve = Sieve([pattern.replace(single or "*", "*").split("*") for pattern in self._wild])

    def literal(self, text: str) -> Sequence[T]:
        return self._values.get(text, ())

    def find(self, text: str) -> Iterator[T]:
        """The values whose pattern matches: the text itself first, then the longest pattern."""
        yield from self.literal(text)
        for number in self._sieve.numbers(text) if self._wild else ():
            if (pattern := self._wild[number]) != text and wildcard_match(pattern, text, self._single):
                yield from self._values[pattern]


@dataclass(frozen=True, slots=True)
class ToolEntry:
    text: str
    server: str | None
    tool: str


class ToolList:
    """`tool` and `server:tool` entries. A server's name may hold colons, as `plugin:a:b` does; a tool's may not."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def find(self, server: str, tool: str) -> ToolEntry | None:
        return self._find(server, tool) if self._texts else None

    @lazy
    def _find(self) -> Callable[[str, str], ToolEntry | None]:
        entries = self._by_both
        return remembering(lambda server, tool: next(entries.find(f"{tool_key(server)}:{tool_key(tool)}"), None))

    def includes(self, server: str, tool: str) -> bool:
        """Whether some entry matches all that these two patterns do."""
        found = self.find(server, tool)
        return found is not None and ("?" not in found.text or is_literal(server + tool))

    def for_tool(self, tool: str) -> Iterator[ToolEntry]:
        """The entries whose tool part matches, whatever their server."""
        return self._by_tool.find(tool_key(tool))

    def find_nameless(self, tool: str) -> ToolEntry | None:
        """An entry that holds where the server is not known. `server:*` does not: it is about its server."""
        return next(self._about_tools.find(tool_key(tool)), None)

    def covers(self, server: str) -> bool:
        """Whether any entry is about this server."""
        return bool(self._texts) and any(self._servers.find(tool_key(server)))

    @lazy
    def _entries(self) -> list[ToolEntry]:
        parts = ((text, *text.rpartition(":")) for text in self._texts)
        return [ToolEntry(text, server.strip() or None, tool_key(tool.strip())) for text, server, _, tool in parts]

    @lazy
    def _by_both(self) -> Index[ToolEntry]:
        return Index((f"{tool_key(entry.server or '*')}:{entry.tool}", entry) for entry in self._entries)

    @lazy
    def _by_tool(self) -> Index[ToolEntry]:
        return Index((entry.tool, entry) for entry in self._entries)

    @lazy
    def _about_tools(self) -> Index[ToolEntry]:
        return Index((entry.tool, entry) for entry in self._entries if not entry.server or entry.tool.strip("*"))

    @lazy
    def _servers(self) -> Index[bool]:
        return Index((server, True) for server in {tool_key(entry.server or "*") for entry in self._entries})


class CommandList:
    """Word prefixes, kept as a tree of words."""

    def __init__(self, entries: Iterable[tuple[Sequence[str], str]]) -> None:
        self._ends: str | None = None
        self._below: dict[str, list[tuple[Sequence[str], str]]] = defaultdict(list)
        for words, text in entries:
            if words:
                self._below[words[0]].append((tuple(words[1:]), text))
            else:
                self._ends = text

    @classmethod
    def of(cls, texts: Iterable[str]) -> "CommandList":
        return cls((split_words(text), text) for text in texts)

    @lazy
    def _next(self) -> "Index[CommandList]":
        return Index(((word, CommandList(rest)) for word, rest in self._below.items()), single="")

    def __bool__(self) -> bool:
        return bool(self._ends or self._below)

    def may_find(self, first: str) -> bool:
        """Whether some entry could match words that start with this one."""
        return bool(self._ends) or any(self._next.find(first))

    def find(self, words: Sequence[str], start: int = 0) -> str | None:
        """An entry that `words` start with."""
        if self._ends or start == len(words) or not self._below:
            return self._ends
        return next(filter(None, (below.find(words, start + 1) for below in self._next.find(words[start]))), None)


def split_words(text: str) -> list[str]:
    """Raises `ValueError` for an open quote."""
    return shlex.split(text) if any(c in text for c in "'\"\\") else text.split()


class PathList:
    """Gitignore patterns. One that starts with `~/` is about the home, and one that starts with `/` is also tried
    as an absolute path. Only the patterns that share literal text with a path are compiled and run for it.
    """

    def __init__(self, patterns: Iterable[str], home: str, *, any_case: bool) -> None:
        self._any_case = any_case
        self.patterns = list(patterns)
        self._texts = [self._fold(_expand_home(pattern, home)) for pattern in self.patterns]
        self._sieve = Sieve([_GITIGNORE_SYNTAX.split(text) for text in self._texts])

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def find(self, path: str, bases: Iterable[str], *, is_dir: bool = False, anywhere: bool) -> str | None:
        """The pattern that covers the absolute `path`, taken relative to whichever of `bases` it is in.

        With `anywhere`, a pattern such as `*.kdbx` also holds outside of them.
        """
        if not self.patterns:
            return None
        folded = self._fold(path) + ("/" if is_dir else "")
        if not (numbers := self._sieve.numbers(folded)):
            return None
        inside = [folded[len(base) + 1 :] for base in map(self._fold, bases) if folded.startswith(base + "/")]
        for relative in inside:
            if found := self._check(numbers, relative):
                return found
        # Above a project, only a pattern that spells out the whole way counts: `src/` must not match `~/src/project`.
        if inside or not anywhere:
            numbers = [number for number in numbers if self._texts[number].lstrip("!").startswith("/")]
        return self._check(numbers, folded[1:])

    def may_cover(self, start: str, bases: Iterable[str], *, anywhere: bool) -> bool:
        """Whether some path that begins with `start` could be covered."""
        start, folders = self._fold(start), [*map(self._fold, bases)]
        for text in self._texts:
            is_anchored = "/" in text.rstrip("/")
            head = _WILD.split(text.lstrip("/"), maxsplit=1)[0] if is_anchored else ""
            ways = (f"{folder}/{head}" for folder in (*folders, *[""] * (anywhere or text.startswith("/"))))
            if not text.startswith("!") and any(way.startswith(start) or start.startswith(way) for way in ways):
                return True
        return False

    @lazy
    def pieces(self) -> list[str]:
        """For each pattern, the longest text that a path must hold to be covered by it."""
        return [max(_GITIGNORE_SYNTAX.split(text), key=len) for text in self._texts]

    def _check(self, numbers: list[int], relative: str) -> str | None:
        if not numbers or not relative:
            return None
        result = _compiled(*(self._texts[number] for number in numbers)).check_file(relative)
        return self.patterns[numbers[result.index]] if result.include and result.index is not None else None

    def _fold(self, text: str) -> str:
        """macOS takes both ways of writing an accent for the same name."""
        return unicodedata.normalize("NFC", text.lower() if self._any_case else text)


@lru_cache(maxsize=256)
def _compiled(*patterns: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to import, and most paths come near no pattern

    return GitIgnoreSpec.from_lines(patterns, backend="simple")


def is_pattern(text: str) -> bool:
    """Whether gitignore syntax gives `text` a meaning. Only odd ones are compiled to find out."""
    if text.startswith("#") or not text.strip("!/"):
        return False
    try:
        return not any(c in text for c in "[\\") or _compiled(text).patterns[0].include is not None
    except (ValueError, re.error):
        return False


def _expand_home(pattern: str, home: str) -> str:
    negation, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if body.startswith("~/"):
        body = "".join(f"\\{c}" if c in "*?[]\\" else c for c in home) + body[1:]
    return negation + (body[1:] if body.startswith("./") else body)
