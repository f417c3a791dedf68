"""A home and a project on disk, judged in this process. Commands are only ever read."""

import json
import random
import re
import string
from pathlib import Path

from guard.audit.catalog import Catalog
from guard.engine.doors import judge
from guard.model import Caller, Shell
from guard.project.locate import find_project
from guard.project.policies import load_policy
from guard.project.snapshot import Snapshot
from tests.engine.home import lay_out


def fake_token():
    return "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def read_cases(path):
    """Commands under `[allow]`, `[ask]`, `[deny]` or `[stop]`, which may go on to name a rule. ⏎ is a newline."""
    for line in Path(path).read_text().splitlines():
        if heading := re.fullmatch(r"\[(allow|ask|deny|stop) ?([\w.-]*)\]", line):
            verdict, rule = heading.groups()
        elif line and not line.startswith("#"):
            yield line.replace("⏎", "\n"), verdict, rule


def agrees(decision, verdict, rule=""):
    got = str(decision.verdict)
    return (got != "allow" if verdict == "stop" else got == verdict) and (not rule or rule in decision.rules)


class Scene:
    def __init__(self, home):
        self.home = Path(home).resolve()
        self.root = self.home / "project"
        lay_out(self.home, {"project/.git/config": "", "project/policy/mcp-policy.json": "{}"})
        self.open(self.root)

    def open(self, directory):
        self.project = find_project(str(directory), str(self.home))
        self.policy = load_policy(self.project)

    def write(self, path, content=""):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def set_policy(self, path="policy/mcp-policy.json", **keys):
        self.write(path, json.dumps(keys))
        self.policy = load_policy(self.project)

    def judge(self, action, caller=None):
        return judge(action, Snapshot(self.project, self.policy, Catalog()), caller or Caller())

    def shell(self, command, cwd=None):
        return self.judge(Shell(command, str(cwd or self.project.directory)))

    def file(self, kind, path, **fields):
        return self.judge(kind(str(self.root / path), **fields))

    def verdicts(self, *commands):
        return [str(self.shell(command).verdict) for command in commands]
