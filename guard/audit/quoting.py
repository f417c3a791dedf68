"""Text from a config, as a finding may show it."""

from guard.programs.secrets import redact_words
from guard.secrets import mask_words, without_userinfo
from guard.text import shorten


def quoted(text: str) -> str:
    return f'"{shorten(mask_words([without_userinfo(text)])[0], 100)}"'


def quoted_command(text: str) -> str:
    """For text that may hold a command line, where a password needs no name: `mysql -pPASSWORD`."""
    return quoted(redact_words([text])[0])
