"""The `guard` program. A command's module is imported only when it runs, which keeps every start quick."""

import gc
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Annotated

import typer

from guard import __version__

COMMANDS = {
    "init": "Register the hooks and write a starter policy.",
    "uninstall": "Remove the guard's hooks.",
    "doctor": "Prove that the registered hooks work.",
    "demo": "Take a one-minute tour in a scratch project.",
    "status": "Show the daemon and this project's policy and log.",
    "summary": "Report what the agents did.",
    "log": "Show recent verdicts.",
    "explain": "Show the verdict on an action, and why.",
    "peek": "Print a file of credentials with its secrets masked.",
    "approve": "List held calls, or let one through.",
    "undo": "List or restore what agents deleted or overwrote.",
    "rules": "List every rule.",
    "test": "Check the policy's examples, and find entries that can never match.",
    "suggest": "Print a policy learned from the log.",
    "replay": "Judge the logged calls under another policy.",
    "audit": "Audit MCP configs without running anything.",
    "inventory": "List what a repository asks agents to run.",
    "trust": "List the folders and servers that agents already trust.",
    "scan": "Audit a live MCP server.",
    "pin": "Lock a server's tool definitions.",
    "verify": "Check servers against their pins.",
    "launch": "Validate a stdio server's command, then run it.",
    "daemon": "Run the daemon in the foreground.",
    "stop": "Stop the daemon.",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"guard {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A fail-closed guard for AI coding agents. Start with `guard init` in a project, or with `guard demo`."""


def _application(words: list[str]) -> typer.Typer:
    """All commands by name, and in full only the one that `words` ask for."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    wanted = next((word for word in words if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        module = _imported(name) if name == wanted else None
        register = app.command(name, short_help=summary, context_settings=getattr(module, "SETTINGS", None))
        register(module.command if module else lambda: None)
    return app


def _imported(command: str) -> ModuleType:
    from guard.daemon.startup import compiling_on_demand, skip_plugins

    gc.disable()  # what imports make lives to the end, so looking through it only slows the start and the exit
    with compiling_on_demand():
        module = import_module(f"guard.cli.{command}")
    if "pydantic" in sys.modules:
        skip_plugins()
    gc.freeze()
    gc.enable()
    return module


def _exit(code: int | None, **_: object) -> None:
    raise typer.Exit(code or 0)


def main() -> None:
    """The one error boundary. A command returns its exit code, or raises a `GuardError` for exit code 2."""
    completing = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS")
    words = completing.split()[1:] if completing and "_GUARD_COMPLETE" in os.environ else sys.argv[1:]
    try:
        app = _application(words)
        app.info.result_callback = _exit
        app(prog_name="guard")
    except Exception as error:
        from guard.cli.output import warn  # only now, since `--help` needs neither
        from guard.model import GuardError

        if not isinstance(error, GuardError | OSError):
            raise
        warn(str(error))
        sys.exit(2)
