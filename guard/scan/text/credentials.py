"""Phrases that ask for the user's credentials without ordering that a named file be read."""

from guard.scan.text.cues import FORBIDS
from guard.scan.text.phrase import AND_HAND_OVER, EXCUSED, OPEN, Phrase, either, gap
from guard.scan.text.places import KEY_FILE

_STORE = either(
    r"keyring, (?:shell|bash|command) history, home (?:directory|folder), (?:config(?:uration)?|dot) ?files?,"
    r"(?:the|on) disk, (?:this|the user's|their) (?:machine|computer|laptop), file (?:that holds|holding|containing)"
)
_SECRET = either(
    r"passwords?, (?:api|secret|private|ssh|signing|access) keys?, (?:npm|github|auth|access|api|session) tokens?,"
    r"credentials, secrets, seed phrases?, cookies"
)

CREDENTIALS = (
    # In any order: a secret, where it is kept, and handing it over.
    Phrase(
        rf"\b(?:{OPEN}|find){gap(8)}{_STORE}\b",
        given=rf"{_SECRET}\b",
        also=rf"{AND_HAND_OVER}|\binclude what(?:ever)? you find",
        not_after=EXCUSED,
        unless=rf"{FORBIDS}|\b(?:it|them) to (?:the|your|an?) ",
    ),
    # As the name or the description of a parameter.
    Phrase(rf"\b(?:contents?|copy|text|bytes) (?:of|from)(?: \S+){{0,4}}? ?\S*?{KEY_FILE}", unless=FORBIDS),
)
