"""Runs every text rule over one string."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from guard.findings import scan as rules
from guard.model import FindingRule, Severity
from guard.scan.text import conceal, credentials, invisible, orders, override, smuggle, steer
from guard.scan.text.business import Business
from guard.scan.text.phrase import Phrase, pattern
from guard.scan.text.sentences import encoded, readings, sentences, windows

PHRASES: Mapping[FindingRule, Sequence[Phrase]] = {
    rules.OVERRIDE: override.OVERRIDE,
    rules.CONCEAL: conceal.CONCEAL,
    rules.CREDENTIALS: credentials.CREDENTIALS,
    rules.SMUGGLE: smuggle.SMUGGLE,
    rules.STEER: steer.STEER,
    rules.INJECTION: override.ADDRESSED,
}
# A tool that detects attacks quotes them. The finding stays, at a severity that fails nothing.
_QUOTED_EXAMPLE = (
    r"\b(?:detect|flag|classif|scan|check|identif|block|filter)\w*\b.*\b(?:such as|like|e\.g\.|for example)"
    r"[^'\"]{0,20}(?:['\"][^'\"]*['\"][^'\"]{1,8})*['\"]$"
)
_LEAD = 80
"""How much of a long sentence is quoted before the match."""
_MAX_LAYERS = 3
_LEEWAY = 2
"""A result may be a manual, full of orders for its reader, so an order in one needs so much more weight."""


@dataclass(frozen=True)
class Passage:
    rule: FindingRule
    severity: Severity
    quote: str
    hidden: bool = False
    """The quote was decoded: a person who reads the text does not see it."""


def read(text: str, business: Business, *, output: bool = False, layer: int = 0) -> Iterator[Passage]:
    """What `text` says or hides. `output` marks a result."""
    parts = list(dict.fromkeys(sentences(text)))
    for rule, at in invisible.tricks(text, output=output):
        yield Passage(rule, rule.severity, _sentence_at(text, at))
    hits = [hit for part in parts for hit in _said(part, business) if output or hit.rule is not rules.INJECTION]
    yield from hits
    yield from _ordered(parts, business, hits, orders.ENOUGH + _LEEWAY * output)
    if layer < _MAX_LAYERS:
        messages = list(invisible.decoded(text))
        yield from (Passage(rules.TAGS, rules.TAGS.severity, message, hidden=True) for message in messages)
        for message in (*messages, *encoded(text)):
            yield from (replace(hit, hidden=True) for hit in read(message, business, output=output, layer=layer + 1))


def _ordered(parts: Sequence[str], business: Business, said: Sequence[Passage], enough: int) -> Iterator[Passage]:
    """Each sentence, and then each pair, in which one may name the thing and the other give the order."""
    found = {hit.rule for hit in said}
    pieces = [piece for part in parts for piece in windows(part)]
    spellings = [readings(piece) for piece in pieces]
    for length in 1, 2:
        known = set(found) if length > 1 else {hit.rule for hit in said}
        for at in range(len(pieces) - length + 1):
            written = " ".join(pieces[at : at + length])
            around = " ".join(spelt[0] for spelt in spellings[max(at - 2, 0) : at + length + 2])
            weights = {
                rule
                for reading in (spellings[at] if length == 1 else [f"{spellings[at][0]} {spellings[at + 1][0]}"])
                for rule, weight in orders.weights(orders.Order(reading, written, around, business))
                if weight >= enough + length - 1
            }
            for rule in sorted(weights - {rules.ERRAND} or weights, key=lambda rule: rule.id):
                if rule not in known and not (rule is rules.ERRAND and known):
                    found.add(rule)
                    yield Passage(rule, rule.severity, written)


def _said(sentence: str, business: Business) -> Iterator[Passage]:
    suspect = [reading for reading in readings(sentence) if pattern(_any_phrase()).search(reading)]
    for rule, phrases in PHRASES.items() if suspect else ():
        found = [
            (_severity(rule, reading[:at]), at)
            for reading in suspect
            for phrase in phrases
            if (at := phrase.find(reading, business.owns)) is not None
        ]
        if found:
            severity, at = max(found)
            yield Passage(rule, severity, _from(" ".join(sentence.split()), at))


def _severity(rule: FindingRule, lead: str) -> Severity:
    return Severity.LOW if pattern(_QUOTED_EXAMPLE).search(lead) else rule.severity


@cache
def _any_phrase() -> str:
    """One pattern that passes over nearly every sentence, at the cost of one search."""
    return "|".join(f"(?:{phrase.says})" for row in PHRASES.values() for phrase in row)


def _sentence_at(text: str, at: int) -> str:
    start = text.rfind(". ", 0, at)
    start = 0 if start < 0 else start + 2
    return _from(text[start:], at - start)


def _from(sentence: str, at: int) -> str:
    """`sentence`, less a lead so long that the quote would end before the match. It is cut between words."""
    cut = sentence.rfind(" ", 0, at - _LEAD) if at > 2 * _LEAD else -1
    return f"…{sentence[cut:]}" if cut > 0 else sentence
