"""How agents rewrite the names of MCP servers and tools before they offer them to the model."""

import re

_UNFIT = re.compile(r"[^A-Za-z0-9_*?-]")


def renamed(name: str, filler: str = "_") -> str:
    """As most agents do it: `get.item` becomes `get_item`. Wildcards stay."""
    if name.isascii() and name.isidentifier():
        return name
    return _UNFIT.sub(lambda found: filler * 2 if found[0] > "\uffff" else filler, name)  # JavaScript counts in UTF-16
