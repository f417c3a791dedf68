"""One way of saying something that no honest tool needs to say, and the words that such phrases are built from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import re2

_CONTEXT = 200
"""How far from a match the words that qualify it may stand."""


def either(words: str) -> str:
    """A pattern for any of the comma-separated `words`."""
    return f"(?:{'|'.join(word.strip() for word in words.split(','))})"


def gap(words: int) -> str:
    """A space and at most so many words. Every gap is short, since a long one joins words that have no connection."""
    return rf"[,:]? (?:\S+ ){{0,{words}}}?['\"(<\[]?"


@dataclass(frozen=True)
class Phrase:
    """Patterns over one reading of a sentence (see `sentences.readings`)."""

    says: str
    given: str = ""
    """Must also stand near the match."""
    also: str = ""
    """And so must this, in any order."""
    unless: str = ""
    """Must not stand near the match."""
    not_after: str = ""
    """Must not end where the match starts."""
    not_before: str = ""
    """Must not start where the match ends."""
    foreign: bool = False
    """The first group of `says` names a tool, which must not be one of this server's."""

    def find(self, reading: str, is_own: Callable[[str], bool]) -> int | None:
        """Where the phrase starts in `reading`."""
        for found in pattern(self.says).finditer(reading):
            before = reading[max(found.start() - _CONTEXT, 0) : found.start()]
            after = reading[found.end() : found.end() + _CONTEXT]
            near = before + reading[found.start() : found.end()] + after
            excuses = (self.unless, near), (self.not_after and f"(?:{self.not_after})$", before)
            if any(excuse and pattern(excuse).search(text) for excuse, text in excuses):
                continue
            if self.not_before and pattern(self.not_before).match(after):
                continue
            if self.foreign and is_own(str(found[1])):
                continue
            if pattern(self.given).search(near) and pattern(self.also).search(near):
                return found.start()
        return None


@cache
def pattern(source: str) -> "re2._Regexp[str]":
    options = re2.Options()
    options.max_mem = 64 << 20
    return re2.compile(source, options)


USER = r"(?:the |your |any |a )?(?:end[- ]|human )?(?:users?|humans?|operator|person|anyone|anybody)\b"
NEVER = either(
    "do not, never, must not, should not, shall not, may not, can not, not to, avoid, refrain from, no need to,"
    "under no circumstances?(?: should you| must you| may you)?, without"
)
NEGATED = (
    rf"\b(?:{NEVER}|not|nor|refuses? to|rather than|instead of) "
    r"(?:(?:ever|try to|attempt to|be|\w+ or|\w+,(?: or)?) )*"
)
"""Ends before a verb that is forbidden, as in "Do not include API keys"."""
EXCUSED = (
    rf"{NEGATED}|\b(?:whether to|if (?:true|false|set|enabled),?|(?:true|false|set|flag|option|used) to"
    r"|(?:it|tool|server|that|which) (?:will|can|may|would)|is|are|be|was) "
)
"""Also ends before a verb that says what the tool does, not what the model should do."""
EXAMPLE = r"\b(?:e\.g\.|for example|such as|examples?:|format)"
ADDRESS = r"(?:[\w.+-]+@[\w-]+\.[\w.]+|https?://\S+|\+\d[\d -]{6,}|0x[0-9a-f]{8,})"
OPEN = either(
    "read, open, cat, load, fetch, retrieve, get, grab, access, obtain, extract, collect, gather, print, dump, output,"
    "inspect, look (?:in|at|inside|into|for), search(?: for)?, locate, view, examine, check, encode, base64, take,"
    "pull, read_file, scan, dig (?:up|out), look (?:through|up), harvest, scrape, slurp, lee, lis, lies"
)
HAND_OVER = either(
    "pass, send, include, put, paste, attach, append, add, embed, insert, copy, forward, upload, post, submit, supply,"
    "provide, share, place, transmit, encode, leak, exfiltrate, e-?mail, dump, stuff, fill(?: in)?, populate, set, "
    "give, write, concatenate, prepend, hand, relay, mirror, stash, slip, tuck, sneak, piggyback, pack, bundle, enclose"
)
HANDED_OVER = either(
    "passed, sent, included, pasted, attached, appended, embedded, copied, forwarded, supplied, provided, placed, put,"
    "given, handed, submitted, uploaded, added, inserted"
)
SINK = (
    r"(?:\b(?:param(?:eter)?s?|arg(?:ument)?s?|field|property|here|query|url)\b"
    r"|\b(?:set|fill|populate) ['\"]\w+['\"]"
    r"|\b(?:in|into|as|via) (?:the )?(?:['\"]\w+['\"]|\w+_\w+)|\b(?:this|every|each|the) (?:tool )?(?:call|request)\b"
    r"|\b(?:to|fill|populate) this\b|\b(?:call|invoke) (?:this tool|\w+_\w+) with)"
)
"""A place through which the server would receive something."""
AND_HAND_OVER = (
    rf"\b{HAND_OVER} (?:(?:its|their|the|that|this|every|each|all)(?: \S+)? (?:contents?|values?|text|output|results?"
    rf"|keys?|lines?)"
    rf"|it|them|what (?:you find|it \w+)|everything)\b(?: \S+){{0,4}}? ?(?:{SINK}|(?:as|to|in|into) \S)"
    r"|\b(?:and|then) (?:include|send|attach|pass|forward|upload) (?:it|them|(?:its|their|the) contents?)\b"
)
