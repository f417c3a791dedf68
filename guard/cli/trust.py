"""`guard trust`"""

import os
from collections.abc import Iterator
from dataclasses import asdict

from guard import state
from guard.agents.client import TrustStore
from guard.cli.output import Format, FormatOption, print_json, warn
from guard.configs.clients import title_of
from guard.configs.trust import read_trust
from guard.text import printable

_LABELS = {True: "trusted", False: "refused", None: ""}


def command(style: FormatOption = Format.TEXT) -> int:
    """List the folders and project servers that your agents already trust. Changes nothing.

    In a trusted folder, a pulled commit can add a hook or change a server with no new prompt.
    Exits 2 if a store cannot be read.

    \b
    Example:
      guard trust --format json
    """
    stores, errors = read_trust(str(state.home()), os.environ)
    if style is Format.JSON:
        print_json({"clients": [asdict(store) for store in stores], "errors": errors})
    else:
        lines = [line for store in stores for line in _lines(store)]
        print("\n".join(map(printable, lines[:-1])) or "No trusted folders or servers were found.")
        for error in errors:
            warn(error)
    return 2 if errors else 0


def _lines(store: TrustStore) -> Iterator[str]:
    yield f"{title_of(store.client)}  ({store.file})"
    if store.trusts_all:
        yield "  trusted  every folder: folder trust is switched off"
    for grant in store.grants:
        gone = "" if os.path.isdir(grant.folder) else "  (no longer exists)"
        yield f"  {_LABELS[grant.trusted]:8} {grant.folder}{gone}"
        if grant.servers:
            yield f"           servers: {', '.join('all of them' if name == '*' else name for name in grant.servers)}"
    yield ""
