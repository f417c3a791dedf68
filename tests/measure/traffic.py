"""The soak's projects and calls. Each call comes with the verdicts, and the rules, that it may rightly get."""

import hashlib
import json
import random
import string
import time
from dataclasses import dataclass, field

TOKEN = "ghp_" + "".join(random.Random(2).choices(string.ascii_letters + string.digits, k=36))
RULES = {
    "team.ship": {"verdict": "deny", "when": {"program": "deployctl", "words": "ship"}},
    "team.after-web": {"verdict": "ask", "when": {"program": "notify"}, "after": {"effect": "request"}},
}
ALLOW = ("allow", "")
COMMANDS = {
    "ls": ALLOW,
    "notify": ALLOW,
    "git push -f": ("deny", "git.force-push"),
    "make deploy": ("deny", "shell.deny"),
    "deployctl ship": ("deny", "team.ship"),
}


def save(path, text, way, pause=0.0):
    """As editors do: by a rename, in place, or after moving the old file aside."""
    if way == "rename":
        path.with_name("draft").write_text(text)
        path.with_name("draft").replace(path)
        return
    if way == "aside":
        path.replace(path.with_name("backup"))
    with path.open("w") as file:
        time.sleep(pause)
        file.write(text)


class Project:
    """Version N of its policy allows the server sN alone, so every verdict shows which version gave it."""

    def __init__(self, world, name, *, team_rules):
        self.root, self.team_rules = world.home / name, team_rules
        self.root.mkdir()
        self.begun = self.saved = 0
        self.rewrite("rename")

    def rewrite(self, way, pause=0.0):
        self.begun += 1
        policy = {"allow_servers": [f"s{self.begun}"], "shell": {"deny": ["make deploy"]}}
        save(
            self.root / "mcp-policy.json",
            json.dumps(policy | {"rules": RULES} if self.team_rules else policy),
            way,
            pause,
        )
        self.saved = self.begun


@dataclass
class Step:
    """`right` gives the pairs of a verdict and a rule that the call may get, once it has been answered."""

    tool: str
    given: dict
    right: object = lambda: {ALLOW}
    more: dict = field(default_factory=dict)
    event: str = "PreToolUse"
    saves: str = ""
    """The SHA-256 of a file that must have been saved."""


def mcp(project, chance, _name):
    oldest = project.saved
    version = oldest + chance.choice([-1, 0, 0, 1])

    def right():
        return {ALLOW if one == version else ("deny", "MCP005") for one in range(oldest, project.begun + 1)}

    yield Step(f"mcp__s{version}__get", {}, right, {"mcp_server": {"name": f"s{version}"}})


def shell(project, chance, _name):
    command = chance.choice([one for one in COMMANDS if project.team_rules or "deployctl" not in one])
    yield Step("Bash", {"command": command}, lambda: {COMMANDS[command]})


def after_a_fetch(_project, _chance, name):
    yield Step("WebFetch", {"url": "https://example.com/"}, more={"session_id": name})
    yield Step("Bash", {"command": "notify"}, lambda: {("ask", "team.after-web")}, {"session_id": name})


def deletion(project, _chance, name):
    (project.root / name).write_text(name)
    yield Step("Bash", {"command": f"rm {name}"}, saves=hashlib.sha256(name.encode()).hexdigest())
    (project.root / name).unlink()


def secret_result(_project, _chance, _name):
    response = {"stdout": f"found {TOKEN}", "stderr": "", "interrupted": False}
    yield Step("Bash", {"command": "make"}, lambda: {("masked", "")}, {"tool_response": response}, "PostToolUse")


OLD_KINDS = [mcp, shell]
"""Those that the first release knows too."""
KINDS = [*OLD_KINDS * 8, after_a_fetch, deletion, secret_result]
