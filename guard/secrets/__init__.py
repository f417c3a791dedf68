"""The one place that recognises credentials: `redact` hides them from the log, and `masking` from the agent."""

from guard.secrets.literals import mask_words, secrets_in_words, secrets_under, without_userinfo
from guard.secrets.names import name_words, names_a_credential
from guard.secrets.redaction import MASK, redact, redact_settled
from guard.secrets.shapes import find_credential, looks_random
from guard.secrets.sightings import MASKED, Sighting

__all__ = [
    "MASK",
    "MASKED",
    "Sighting",
    "find_credential",
    "looks_random",
    "mask_words",
    "name_words",
    "names_a_credential",
    "redact",
    "redact_settled",
    "secrets_in_words",
    "secrets_under",
    "without_userinfo",
]
