"""A real agent in a scratch home, with a dummy key, a scripted model and no network."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from guard.configs.clients import CLIENTS
from tests.outside.agents.programs import PROGRAMS, declaration, installed

HERE = Path(__file__).parent
ISOLATED = "unshare --map-root-user --net --pid --fork --kill-child --mount-proc".split()


class Stage:
    def __init__(self, agent, world, cache):
        self.agent, self.world, self.program = agent, world, PROGRAMS[agent]
        self.argv = installed(agent, cache)
        # Copilot unpacks itself into the cache folder, which is worth keeping.
        self.env = world.env | self.program.env | {"SHELL": "/bin/bash", "XDG_CACHE_HOME": str(cache / "unpacked")}
        self._traces = world.home / "traces"
        self._traces.mkdir()
        self.root = world.home.with_name(f"{world.home.name}-root")
        """What is staged in its `etc` lies over the machine's, for this agent alone."""
        for name, content in self.program.in_home.items():
            world.write(world.home / name, content)

    @property
    def traces(self):
        """The names of the servers that were started, and "SERVER TOOL" for each call that reached one."""
        return {path.name for path in self._traces.iterdir()}

    def declare(self, client, file, servers):
        """`servers` maps each name to the trace that it is to leave."""
        canary = [sys.executable, str(HERE / "canary.py"), str(self._traces)]
        self.world.write(file, declaration(CLIENTS[client], {name: [*canary, mark] for name, mark in servers.items()}))

    def trust(self):
        """Saves what the agent saves when its user trusts the folder and, in Codex, approves each hook."""
        project = str(self.world.project)
        if self.agent == "codex":
            return self._trust_codex(project)
        name, saved = {
            "claude": (".claude.json", {"projects": {project: {"hasTrustDialogAccepted": True}}}),
            "gemini": (".gemini/trustedFolders.json", {project: "TRUST_FOLDER"}),
            "copilot": (".copilot/config.json", {"trustedFolders": [project]}),
        }.get(self.agent, (None, None))
        return name and self.world.write(self.world.home / name, self.program.in_home.get(name, {}) | saved)

    def _trust_codex(self, project):
        """Through its own app server, which knows the digest of each hook."""
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([*ISOLATED, *self.argv, "app-server"], cwd=project, env=self.env, **options) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

            def save(key, value):
                ask("config/batchWrite", edits=[{"keyPath": key, "mergeStrategy": "upsert", "value": value}])

            ask("initialize", clientInfo={"name": "tests", "version": "1"})
            save("projects", {project: {"trust_level": "trusted"}})
            (listing,) = ask("hooks/list", cwds=[project])["data"]
            save("hooks.state", {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]})

    def guard(self, *arguments):
        """The CLI, on a machine that has the staged files."""
        mount = f'mount -t overlay -o lowerdir={self.root}/etc:/etc none /etc && exec "$@"'
        command = [*ISOLATED, "sh", "-c", mount, "sh", self.world.programs / "guard", *arguments]
        return subprocess.run(command, cwd=self.world.project, env=self.world.env, capture_output=True, text=True)

    def run(self, steps=(), *, interactive=False, keys=(), arguments=None, **env):
        """Returns the agent's `output`, whether it `asked`, what the model `heard`, and the steps that are `left`."""
        usual = self.program.interactive if interactive else self.program.headless
        words = arguments if isinstance(arguments, list) else (arguments or usual).split()
        spec = {"agent": self.agent, "argv": self.argv + words, "env": self.env | env}
        spec |= {"cwd": str(self.world.project), "steps": steps, "interactive": interactive, "keys": keys}
        spec |= {"etc": str(self.root / "etc") if self.root.exists() else None}
        file = self.world.write(self.world.home / "run.json", spec)
        inside = [sys.executable, "-m", "tests.outside.agents.inside", file]
        subprocess.run([*ISOLATED, *inside], cwd=HERE.parents[2], check=True)
        return SimpleNamespace(**json.loads(file.read_text()))
