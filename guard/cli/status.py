"""`guard status`."""

import os
import shutil
import sys
from pathlib import Path

from guard import __version__, state
from guard.cli.output import Format, FormatOption, print_json
from guard.daemon import control
from guard.model import GuardError
from guard.project.locate import Project, current_project
from guard.project.policies import load_policy
from guard.text import printable
from guard.undo.store import Store


def command(format: FormatOption = Format.TEXT) -> int:
    """Show whether the daemon runs, which relay the hook uses, and this project's policy files and log.

    \b
    Example:
      guard status --format json
    """
    home, project = state.home(), current_project()
    daemons = list(control.contacts(home))
    daemon = next(iter(daemons), None)
    problem = _policy_problem(project)
    hook = _hook_program(home)
    relay = hook and ("python" if Path(hook).read_bytes().startswith(b"#!") else "native")
    policies = [path for path, _ in state.policy_places(project.home, project.policy_folders) if os.path.lexists(path)]
    log = str(state.log_file(home, project.main))
    saved = Store(home).size
    if format is Format.JSON:
        running = {"running": daemon is not None, "pid": daemon and daemon.pid, "log": log, "version": __version__}
        here = {"project": project.root, "policies": policies, "policy_error": problem, "undo_bytes": saved}
        print_json(running | {"relay": relay, "hook": hook, "pids": [one.pid for one in daemons]} | here)
        return 0
    rows = [
        *(("Daemon", doing) for doing in list(map(_doing, daemons)) or ["not running; the next call starts it"]),
        ("Hook", f"{hook} ({relay} relay, guard {__version__})" if hook else "guard-hook is not on the PATH"),
        ("Project", project.root or "none: this folder is the home, or above it"),
        *(("Policy", path) for path in policies or ["none, so MCP calls are denied; guard init writes one"]),
        *([("Broken", problem)] if problem else []),
        ("Log", log),
        ("Undo", f"{saved / 10**6:,.1f} MB saved, for all projects"),
    ]
    print("\n".join(f"{name:8} {printable(value)}" for name, value in rows))
    return 0


def _policy_problem(project: Project) -> str | None:
    try:
        load_policy(project)
    except GuardError as error:
        return str(error)
    return None


def _doing(daemon: control.Contact) -> str:
    other = "" if daemon.name == control.name_of(control.own_build() or "") else ", of another installation"
    return f"{'running' if daemon.shown is not None else 'not answering'} (pid {daemon.pid}{other})"


def _hook_program(home: Path) -> str | None:
    """The one that the registered command would run or, failing that, this installation's."""
    folders = [str(home / ".local/bin"), os.environ.get("PATH", ""), os.path.dirname(os.path.realpath(sys.argv[0]))]
    return shutil.which("guard-hook", path=os.pathsep.join(folders))
