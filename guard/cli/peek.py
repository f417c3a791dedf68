"""`guard peek`."""

from typing import Annotated

import typer

from guard.model import MIB, GuardError
from guard.secrets.dotenv import text_of
from guard.secrets.peek import peek
from guard.text import printable, read_bytes


def command(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="A dotenv, INI, JSON, TOML or YAML file.")],
) -> int:
    """Print a file of credentials with its secrets masked. An agent may run this where it may not read the file.

    A value is shown only if it is plainly no secret, and comments are left out.

    \b
    Example:
      guard peek .env
    """
    for file in files:
        if (data := read_bytes(file, 4 * MIB)) is None:
            raise GuardError(f"{file}: no such file")
        shown = peek(text_of(data), file)
        print(printable(f"==> {file} <==\n{shown}" if len(files) > 1 else shown, keep="\n"))
    return 0
