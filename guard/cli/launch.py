"""`guard launch`."""

from pathlib import Path
from typing import Annotated

import typer

from guard.launch.checks import Exceptions
from guard.launch.start import start

SETTINGS = {"allow_interspersed_args": False}


def command(
    words: Annotated[list[str], typer.Argument(metavar="-- COMMAND…", show_default=False)],
    pinned: Annotated[
        str | None, typer.Option(metavar="NAME", help="Withhold whatever differs from the pin of this server.")
    ] = None,
    lock: Annotated[Path | None, typer.Option(metavar="FILE", help="In place of policy/mcp-lock.json.")] = None,
    allow_arg: Annotated[
        list[str] | None, typer.Option("--allow-arg", metavar="VALUE", help="Let this exact argument through.")
    ] = None,
    allow_env: Annotated[
        list[str] | None, typer.Option("--allow-env", metavar="NAME[=VALUE]", help="Keep this variable.")
    ] = None,
) -> int:
    """Validate a stdio server's command and environment, then become that server. Exits 2 if it is refused.

    \b
      guard launch -- npx -y @acme/docs-mcp@1.4.2
      guard launch --pinned docs -- npx -y @acme/docs-mcp@1.4.2
    """
    start(words, Exceptions(allow_arg or (), allow_env or ()), pinned, lock)
