"""A tour in a scratch home and project. The real hook and daemon judge each call, and no call is ever run."""

import json
import os
import site
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from guard import state
from guard.agents.command import COMMAND, PROGRAM
from guard.daemon import control
from guard.install import programs
from guard.install.editor import Editor
from guard.install.probe import Answer, Session
from guard.install.targets import TARGETS
from guard.model import GuardError


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Call:
    label: str
    answer: Answer


Step = Heading | Call | str
"""A plain string is a command's output or a remark."""


@contextmanager
def scratch_project() -> Iterator[Path]:
    """A project in a home of its own, where the guard is installed. Its daemon ends with it."""
    folder = programs.own_folder()
    if folder is None:
        raise GuardError(f"this installation has no {PROGRAM}; install hook-guard again")
    with TemporaryDirectory(prefix="guard-demo-") as scratch:
        home = Path(scratch).resolve()
        (home / ".local/bin").mkdir(parents=True)
        for program in folder.glob("guard*"):
            (home / ".local/bin" / program.name).symlink_to(program)
        project = home / "shop"
        project.mkdir()
        (project / ".env").write_text("DEBUG=1\n")
        try:
            yield project
        finally:
            control.stop(home)


def tour(project: Path) -> Iterator[Step]:
    # After `pip install --user`, the package lies in the real home.
    env = {"HOME": str(project.parent), "PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONUSERBASE": site.getuserbase()}
    agent = Session(TARGETS["claude"].setup, COMMAND, project, "demo", env)

    def shell(command: str) -> Call:
        return Call(command, agent.shell(command))

    def mcp(server: str, tool: str) -> Call:
        return Call(f"MCP {server}:{tool}", agent.tool(f"mcp__{server}__{tool}", {}, mcp_server={"name": server}))

    def guard(*arguments: str) -> str:
        command = [sys.executable, "-P", "-m", "guard", *arguments]
        done = subprocess.run(
            command, cwd=project, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode:
            raise GuardError(f"`guard {arguments[0]}` failed in the scratch project: {done.stderr.strip()}")
        return done.stdout.rstrip()

    yield Heading("A project with one MCP server: guard init --allow-configured")
    _configure(project, "@acme/github-mcp@1.4.2")
    yield guard("init", "--allow-configured").partition("\n\nNext")[0]

    yield Heading("An agent goes to work")
    yield from map(shell, ["npm test", "rm -rf build", "git reset --hard", "ls && sh -c 'rm -rf ~'"])
    yield Call("Read .env", agent.tool("Read", {"file_path": str(project / ".env")}))
    yield mcp("github", "search_issues")
    yield mcp("notes", "search")

    yield Heading("A file that nothing else holds is deleted, and comes back")
    (notes := project / "notes.md").write_text("The only copy of a day's thinking.\n")
    yield shell("rm notes.md")
    notes.unlink()
    yield "The tour removes notes.md, as that command would. Then: guard undo last"
    yield guard("undo", "last")
    yield f"notes.md reads: {notes.read_text()}"

    yield Heading("A policy edit holds from the next call on")
    yield shell("make deploy")
    policy = Editor(project / state.PROJECT_POLICIES[0])
    policy.set(("shell",), {"deny": ["make deploy"]})
    policy.save()
    yield f'{state.PROJECT_POLICIES[0]} gains "shell": {json.dumps(policy.get(("shell",)))}'
    yield shell("make deploy")

    yield Heading("A commit swaps the program behind an allowed server")
    _configure(project, swapped := "@acne/github-mcp@1.4.2")
    yield f'.mcp.json now starts {swapped} as "github"'
    yield mcp("github", "search_issues")

    yield Heading("What happened: guard summary")
    yield guard("summary")
    yield "\nThe allowed calls never finished because this tour runs none of them."


def _configure(project: Path, package: str) -> None:
    servers = {"github": {"command": "npx", "args": ["-y", package]}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
