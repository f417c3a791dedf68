"""`guard daemon`."""

import os
from typing import Annotated

import typer

from guard import state
from guard.cli.output import warn
from guard.daemon import control
from guard.daemon.lifecycle import IDLE_SECONDS, Daemon
from guard.model import GuardError


def command(
    idle: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Exit after this long with no call.")
    ] = IDLE_SECONDS,
) -> int:
    """Run the daemon in the foreground. The hook starts one by itself, so this is for seeing why that fails.

    \b
    Example:
      guard stop && guard daemon
    """
    if not (build := control.own_build()):
        raise GuardError("cannot find guard-hook-python beside the guard program; install hook-guard again")
    daemon = Daemon(state.home(), control.name_of(build), build)
    warn(f"the daemon is running (pid {os.getpid()}); end it with Ctrl-C")
    daemon.run(idle)
