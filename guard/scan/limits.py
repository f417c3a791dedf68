"""How much of a server's time and output a scan puts up with."""

from dataclasses import dataclass

from guard.model import MIB, GuardError

TIMEOUT = 30.0
"""Seconds, each, for starting, for one whole listing and for one call."""
MAX_MESSAGE = 8 * MIB
MAX_OUTPUT = 64 * MIB
MAX_MESSAGES = 50_000
MAX_TEXT = 8 * MIB
"""Of distinct strings, for the text rules."""
MAX_PAGES = 1000
MAX_ITEMS = 10_000
MAX_READS = 50
"""Prompts and resources whose content is fetched."""
MAX_STARTS = 3
"""A server that dies or hangs in a call is started again for the remaining tools."""


@dataclass
class Received:
    """What one connection has received."""

    size: int = 0
    messages: int = 0

    def spend(self, size: int = 0, messages: int = 0) -> None:
        self.size += size
        self.messages += messages
        if self.size > MAX_OUTPUT:
            raise GuardError(f"floods its output: more than the limit of {MAX_OUTPUT // MIB} MiB")
        if self.messages > MAX_MESSAGES:
            raise GuardError(f"floods its output: more than the limit of {MAX_MESSAGES} messages")


def check_message_size(size: int) -> None:
    if size > MAX_MESSAGE:
        raise GuardError(f"floods its output: one message is larger than the limit of {MAX_MESSAGE // MIB} MiB")
