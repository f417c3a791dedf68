"""Whether the registered command will find `guard-hook`, and where this installation keeps it."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from guard.agents.agent import Setup
from guard.agents.command import PROGRAM
from guard.agents.hookfile import Flaw


def find_hook(home: str, environ: Mapping[str, str]) -> str | None:
    """The program that the registered command would run."""
    return shutil.which(PROGRAM, path=f"{home}/.local/bin{os.pathsep}{environ.get('PATH', os.defpath)}")


def flaw(home: str, environ: Mapping[str, str]) -> Flaw | None:
    found = find_hook(home, environ)
    if not found:
        return Flaw("program", f"{PROGRAM} is neither in ~/.local/bin nor on the PATH", link_advice())
    if (venv := environ.get("VIRTUAL_ENV")) and Path(found).is_relative_to(venv):
        message = f"{PROGRAM} is found only in the active virtual environment, not by an agent started outside it"
        return Flaw("program", message, link_advice())
    return None


def own_folder() -> Path | None:
    """The folder that holds this installation's programs."""
    scripts = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))]
    folders = [Path(sys.argv[0]).resolve().parent, *map(Path, scripts)]
    return next((folder for folder in folders if (folder / PROGRAM).is_file()), None)


def link_advice() -> str:
    folder = own_folder()
    if folder is None or folder == Path.home().resolve() / ".local/bin":
        return "Install hook-guard again."
    return f"Link it: mkdir -p ~/.local/bin && ln -sf {shlex.quote(str(folder))}/guard* ~/.local/bin"


def is_installed(setup: Setup, home: str, environ: Mapping[str, str]) -> bool:
    """Whether this user seems to have the agent."""
    on_path = any(shutil.which(name, path=environ.get("PATH", os.defpath)) for name in setup.programs)
    return on_path or Path(home, setup.folder).is_dir()
