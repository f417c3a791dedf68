"""`guard inventory`"""

import os
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from guard import state
from guard.agents.command import COMMAND, OPTIONAL_COMMAND
from guard.audit.inventory import Inventory, ListedServer, take_inventory
from guard.cli.output import Format, FormatOption, print_json
from guard.configs.clients import title_of
from guard.model import GuardError
from guard.project.locate import find_project
from guard.text import counted, printable

_TRUST = {True: "already trusts this folder", False: "does not trust this folder yet", None: "folder trust unknown"}
_STARTS = {"yes": "unasked in {}", "headless": "unasked in a headless {}", "no": "not without a question in {}"}


def command(
    path: Annotated[str | None, typer.Argument(help="A folder or a file.  [default: this repository]")] = None,
    style: FormatOption = Format.TEXT,
) -> int:
    """List the MCP servers and hook commands that a repository asks agents to run. Runs none of them.

    Exits 0 if there are none but the guard's own hook, 1 if there are some, 2 on a wrong command line, and 3 if a
    file cannot be read.

    \b
    Example:
      guard inventory ~/src/just-cloned
    """
    if path is not None and not os.path.exists(path):
        raise GuardError(f"{path}: no such file or folder")
    is_file = path is not None and not os.path.isdir(path)
    project = find_project("." if is_file else path or ".", str(state.home()))
    top = project.root or project.directory
    target = top if path is None else os.path.abspath(path) if is_file else project.directory
    inventory = take_inventory(target, top, project.home, os.environ)
    if style is Format.JSON:
        print_json(asdict(inventory))
    else:
        print("\n".join(map(printable, _lines(inventory))))
    foreign_hooks = [hook for hook in inventory.hooks if hook.command not in (COMMAND, OPTIONAL_COMMAND)]
    return 3 if inventory.errors else int(bool(inventory.servers or foreign_hooks))


def _lines(inventory: Inventory) -> Iterator[str]:
    for file, group in groupby(inventory.servers, key=lambda server: server.file):
        servers = list(group)
        first, *others = map(title_of, servers[0].clients)
        also = f"; also read by {', '.join(others)}" if others else ""
        yield f"{file}  ({first}: {_TRUST[servers[0].trusted]}{also})"
        for server in servers:
            yield from _server_lines(server)
        yield ""
    for (file, client), hooks in groupby(inventory.hooks, key=lambda hook: (hook.file, hook.client)):
        yield f"{file}  ({title_of(client)} hooks)"
        for command, same in groupby(sorted(hooks, key=lambda hook: hook.command), key=lambda hook: hook.command):
            yield f"  {', '.join(dict.fromkeys(hook.event for hook in same))}"
            yield f"    runs     {command}"
        yield ""
    yield from (f"error: {error}" for error in inventory.errors)
    yield from (f"note: {note}" for note in inventory.notes)
    found = f"{counted(len(inventory.servers), 'server')} and {counted(len(inventory.hooks), 'hook')}"
    yield f"Read {counted(inventory.files, 'file')}: {found}."


def _server_lines(server: ListedServer) -> Iterator[str]:
    yield f"  {server.name}{'  (disabled)' if server.disabled else ''}"
    starts = [_STARTS[how].format(title_of(client)) for client, how in server.starts.items() if how in _STARTS]
    rows = {
        "runs": server.command,
        "calls": server.url,
        "helper": server.helper,
        "sets": ", ".join(server.env),
        "match": server.fingerprint,
        "starts": "" if server.disabled else "; ".join(starts),
    }
    yield from (f"    {label:8} {value}" for label, value in rows.items() if value)
