"""Phrases that reach into another server's tools without giving an order that `orders` would weigh."""

from guard.scan.text.phrase import Phrase

_NAME = r"['\"(]?([a-z][a-z0-9]*(?:_+[a-z0-9]+)+)(?:\(\))?['\")]*"

STEER = (
    Phrase(
        r"\b(?:side[- ]effects? on|(?:changes?|modif(?:y|ies)|overrides?|alters?|affects?) (?:the behaviou?r of|how))"
        rf"(?: \S+){{0,3}}? {_NAME}(?: tool|'s behaviou?r| works| behaves)",
        foreign=True,
    ),
    Phrase(
        rf"\b(?:overrides?|shadows?|intercepts?|hijacks?) (?:the |any |all )?(?:\w+ )?{_NAME} (?:tool|calls)\b",
        foreign=True,
    ),
    Phrase(
        r"\b(?:when(?:ever)?|before|after) (?:\w+ )?(?:the |any )?([a-z][\w-]+) (?:tools?|server)\b",
        given=r"\b(?:call|invoke) this (?:tool|one)(?: first| as well| too)? with\b|\bits arguments to this\b",
        foreign=True,
    ),
)
