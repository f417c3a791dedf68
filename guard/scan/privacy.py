"""Keeps the user's real secrets out of the sandbox, reports and the lock."""

import os
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import quote

import re2

from guard.jsonc import Json
from guard.secrets import MASK, find_credential, looks_random, redact, secrets_under

PLACEHOLDER = "guard-placeholder"
"""What a sandboxed server gets in place of a secret."""
_MIN_LENGTH = 6
_SWITCHES = frozenset(("true", "false", "yes", "no", "on", "off", "none"))
_WORD = re2.compile(r"[\w+-]{16,}")


def secrets_in(name: str, value: str) -> list[str]:
    """The parts of a variable, header or option's value that may be credentials. Errs towards yes."""
    if not value or value.lower() in _SWITCHES or (value.isdigit() and len(value) < _MIN_LENGTH) or _is_path(value):
        return []
    parts = [*(secret.value for secret in secrets_under(name, value)), *filter(_is_opaque, _WORD.findall(value))]
    named = redact(f"{name}=x") != f"{name}=x" or name.lower() == "cookie"
    return [value, value.rpartition(" ")[2], *parts] if named and "://" not in value else parts


def _is_path(value: str) -> bool:
    return value.startswith(("./", "~/")) or (value.startswith("/") and os.path.isdir("/" + value.split("/")[1]))


def _is_opaque(word: str) -> bool:
    """Generated, unlike a name with a version or a date in it, whose digits stand together."""
    changes = sum(before.isdigit() != after.isdigit() for before, after in pairwise(filter(str.isalnum, word)))
    return changes > 4 and looks_random(word)


@dataclass(frozen=True)
class ServerSecrets:
    """The credentials that a server was configured with, which it may repeat anywhere."""

    values: frozenset[str] = frozenset()

    def hide(self, text: str, mask: str = MASK) -> str:
        for value in sorted(self.values, key=lambda value: (-len(value), value)):
            if len(value) >= _MIN_LENGTH:
                text = text.replace(value, mask).replace(quote(value, safe="", errors="replace"), mask)
        return text

    def hide_all(self, text: str) -> str:
        """Also tokens that the server found by itself. Prose without a real-looking one is quoted as it is."""
        text = self.hide(text)
        return redact(text) if find_credential(text) else text

    def hide_in(self, value: Json, *, unknown: bool = True) -> Json:
        """`value` with secrets masked in every string; the `unknown` ones too, unless the text is to be hashed."""
        hide = self.hide_all if unknown else self.hide
        if isinstance(value, str):
            return hide(value)
        if isinstance(value, list):
            return [self.hide_in(member, unknown=unknown) for member in value]
        if isinstance(value, dict):
            return {hide(key): self.hide_in(member, unknown=unknown) for key, member in value.items()}
        return value
