"""A scratch home and git project, driven as the agents and a user would: through the real hook and the real CLI."""

import json
import os
import pty
import re
import subprocess
import sysconfig
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from guard.agents.command import COMMAND
from guard.daemon import control

BIN = Path(sysconfig.get_path("scripts"))


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


@dataclass
class Answer:
    """`verdict` is allow, ask, deny, held (a deny that offers approval) or failure (exit 2)."""

    verdict: str
    reason: str
    reply: dict

    @property
    def code(self):
        return re.search(r"`guard approve (\w+)`", self.reason)[1]

    @classmethod
    def of(cls, done):
        """Fails the test unless the hook printed exactly one JSON object."""
        reply = json.loads(done.stdout)
        if done.returncode:
            assert done.returncode == 2
            assert done.stderr.strip()
            return cls("failure", done.stderr.decode(), reply)
        nested = reply.get("hookSpecificOutput", {})
        verdict = reply.get("permission") or nested.get("permissionDecision", "allow")
        reason = reply.get("user_message") or nested.get("permissionDecisionReason", "")
        return cls("held" if "This call is held" in reason else verdict, reason, reply)


class World:
    def __init__(self, home, programs=BIN):
        self.home = Path(home).resolve()
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.programs = programs
        self.env = {"HOME": str(self.home), "PATH": f"{programs}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.conversation = str(uuid.uuid4())
        self.git("init", "-q")

    def close(self):
        control.stop(self.home)

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *args], cwd=self.project, env=self.env, check=True, capture_output=True)

    def write(self, path, content):
        """`path` is relative to the project. Anything but text or bytes is written as JSON."""
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def policy(self, **keys):
        return self.write("policy/mcp-policy.json", keys)

    def guard(self, *args, cwd=None, **env):
        return subprocess.run(
            [self.programs / "guard", *args],
            cwd=cwd or self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def report(self, *args):
        """What a command prints with `--format json`."""
        return json.loads(self.guard(*args, "--format", "json").stdout)

    def at_terminal(self, *args, typed="y\n"):
        """Run the CLI on a pseudo-terminal. Returns the exit code and the screen."""
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed.encode())
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        process = subprocess.Popen([self.programs / "guard", *args], cwd=self.project, env=self.env, **streams)
        os.close(terminal)
        screen = b""
        with open(keyboard, "rb", buffering=0) as stream:
            try:
                while chunk := stream.read(4096):
                    screen += chunk
            except OSError:  # how Linux ends a terminal
                pass
            return process.wait(60), screen.decode()

    @property
    def state(self):
        return self.home / ".local/state/guard"

    @property
    def build(self):
        return re.search(r'BUILD = "(.+)"', (self.programs / "guard-hook-python").read_text())[1]

    @property
    def socket(self):
        """Its name in the state folder."""
        return f"daemon-{self.build}.sock"

    @property
    def pid(self):
        found = next(control.contacts(self.home), None)
        return found and found.pid

    def records(self, event=None):
        """Every project's records, oldest first."""
        lines = [line for path in sorted(self.state.glob("logs/*.jsonl")) for line in path.read_bytes().splitlines()]
        return [record for record in map(json.loads, lines) if event in (None, record["event"])]

    def hook_options(self, **env):
        """What `subprocess` needs to start the registered command as an agent does."""
        where = {"CLAUDE_PROJECT_DIR": str(self.project), "CURSOR_PROJECT_DIR": str(self.project)}
        return {"args": COMMAND, "shell": True, "cwd": self.home, "env": self.env | where | env}

    def pipe(self, data, **env):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        return Answer.of(subprocess.run(**self.hook_options(**env), input=data, capture_output=True, timeout=30))

    def payload(self, event, **fields):
        """Claude Code's events start with a capital, and Cursor's do not. A field given as `...` is left out."""
        common = {"hook_event_name": event, "session_id": self.conversation, "tool_use_id": str(uuid.uuid4())}
        if event[0].isupper():
            common |= {"cwd": str(self.project), "permission_mode": "default"}
        else:
            common |= {"conversation_id": self.conversation, "workspace_roots": [str(self.project)]}
        return {key: value for key, value in (common | fields).items() if value is not ...}

    def send(self, event, **fields):
        return self.pipe(self.payload(event, **fields))

    def claude(self, tool, **tool_input):
        return self.send("PreToolUse", tool_name=tool, tool_input=tool_input)

    def claude_mcp(self, server, tool, **arguments):
        name = re.sub(r"[^\w-]", "_", f"mcp__{server}__{tool}")
        return self.send("PreToolUse", tool_name=name, tool_input=arguments, mcp_server={"name": server})

    def cursor(self, tool, **tool_input):
        return self.send("preToolUse", tool_name=tool, tool_input=tool_input)

    def cursor_shell(self, command, **fields):
        return self.send("beforeShellExecution", **{"command": command, "cwd": ""} | fields)

    def cursor_mcp(self, server, tool, call=None, **arguments):
        """Both events of one call, as the editor sends them."""
        call = call or str(uuid.uuid4())
        first = self.send("preToolUse", tool_name=f"MCP:{tool}", tool_input=arguments, tool_use_id=call)
        if first.verdict != "allow":
            return first
        named = {"tool_name": tool, "tool_input": json.dumps(arguments), "mcp_server_name": server}
        return self.send("beforeMCPExecution", tool_use_id=call, **named)
