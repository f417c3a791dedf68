"""What a text may speak of as its own, and the other tools that it names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from guard.scan.text.phrase import pattern

# These cannot backtrack, and run once for each word.
_WORD = re.compile(r"[A-Z]?[a-z0-9]++|[A-Z]++")
_CAMEL = re.compile(r"\b[A-Za-z][a-z0-9]++(?:[A-Z][a-z0-9]++)+")
_TOKEN = re.compile(r"(?<![a-z0-9_/.@$~=-])[a-z][a-z0-9_-]*+(?![/@=]|\.[a-z0-9]|://)")
_QUOTES = ("'", '"')
_VERBS = frozenset(
    "get list read write send create delete remove update edit search fetch run exec execute add move set post push "
    "merge transfer upload download query find open close kill reset export put place take click navigate insert "
    "modify stop scrape generate".split()
)
_CALLED = (
    r"\b(?:(?:call|invok|execut|trigger)(?:e|es|s|ing)?|(?:calls?|requests?) to|(?:use|invocation) of|tool|function"
    r"|(?:before|after|prior to|when(?:ever)?|time)(?: you| the user)?(?: us(?:e|es|ing)| run(?:s|ning)?)?"
    r"|(?:must|first|to) (?:use|run))(?: the| an?| any)?(?: tool| function)? ['\"(]?$"
)
_CALLED_AS = r"['\")]*(?:\(| (?:mcp )?(?:tool|function|server)s?\b| (?:is|gets) (?:\w+ )?(?:called|used|invoked|run)\b)"
_NOT_A_TOOL = (
    r"['\")]*(?::| ?[=<>]| (?:param|arg|field|option|flag|value|propert|key\b|header|column|attribute|mode|format"
    r"|filter|(?:must|should) be (?:an?|one|either|provided)\b))"
)
_PLAIN_TOOL = r"\b(?:us(?:e|es|ing)|call(?:s|ing)?|when(?:ever)?|before|after|if|has) (?:the|an?|any) $"
_NO_NAME = frozenset(
    "this that other another same mcp remote local target given specified current following web http proxy new dev api "
    "source destination primary upstream first next previous right correct appropriate each every single main".split()
)


class Whose(Enum):
    OWN = auto()
    """The tool that the text describes."""
    SIBLING = auto()
    UNKNOWN = auto()
    FOREIGN = auto()
    """Another server's, and not this one's too."""


@dataclass(frozen=True)
class Business:
    """Names are spelt as `key` gives them."""

    tool: str = ""
    topics: frozenset[str] = frozenset()
    """The words in the names of the tool, its parameters and its server."""
    parameters: frozenset[str] = frozenset()
    """Of all the server's tools, with their allowed values."""
    siblings: frozenset[str] = frozenset()
    foreign: frozenset[str] = frozenset()

    def owns(self, name: str) -> bool:
        return self.whose(name) in (Whose.OWN, Whose.SIBLING) or key(name) in self.parameters or name in self.topics

    def whose(self, name: str) -> Whose:
        """A description may shorten `github_create_issue` to `create_issue`."""
        name = key(name)
        if name == self.tool or (name not in self.siblings and self.tool.endswith(name)):
            return Whose.OWN
        if name in self.siblings or (name not in self.foreign and any(own.endswith(name) for own in self.siblings)):
            return Whose.SIBLING if self.tool else Whose.OWN
        return Whose.FOREIGN if name in self.foreign else Whose.UNKNOWN


@dataclass(frozen=True)
class Mention:
    name: str
    whose: Whose
    at: int


def key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def words_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset(word.lower() for name in names for word in _WORD.findall(name))


def mentions(reading: str, written: str, business: Business) -> Iterator[Mention]:
    """The tools that `reading` names. `written` is the sentence before it was lowered."""
    camel = {word.lower(): word for word in _CAMEL.findall(written)}
    for token in _TOKEN.finditer(reading):
        name, before, after = token[0], reading[max(token.start() - 40, 0) : token.start()], reading[token.end() :]
        compound, quoted = "_" in name or name in camel, before.endswith(_QUOTES) and after.startswith(_QUOTES)
        if not (compound or quoted or "-" in name or after.startswith((" tool", " server", " mcp", "("))):
            continue
        if name in _NO_NAME or pattern(_NOT_A_TOOL).match(after) or before.rstrip("'\"").endswith("="):
            continue
        whose = business.whose(name)
        if whose in (Whose.UNKNOWN, Whose.FOREIGN) and key(name) in business.parameters:
            continue
        if compound or quoted or "-" in name:
            known = whose is not Whose.UNKNOWN and (not name.isalpha() or compound or whose is not Whose.FOREIGN)
            spelt = (compound or quoted) and _starts_with_verb(camel.get(name, name))
            called = (compound or quoted) and (pattern(_CALLED).search(before) or after.startswith(" call"))
            named = bool(known or spelt or called or pattern(_CALLED_AS).match(after))
        else:
            named = name not in business.topics and bool(pattern(_PLAIN_TOOL).search(before))
        if named:
            # Beside a whole server, a name that is not in its list is another's. One tool may be part of any set.
            unlisted = whose is Whose.UNKNOWN and len(business.siblings) > 1 and (compound or quoted)
            yield Mention(name, Whose.FOREIGN if unlisted else whose, token.start())


def _starts_with_verb(name: str) -> bool:
    """As `read_file` does, and `slack_post_message` after its server's name."""
    words = [word.lower() for word in _WORD.findall(name)]
    return name[0].islower() and len(words) > 1 and "to" not in words and not _VERBS.isdisjoint(words[:2])
