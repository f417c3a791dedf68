"""A project with a policy, judged in this process. Commands are only ever read."""

from guard.engine.decide import decide
from guard.model import Caller, Shell
from guard.policy.history import BLANK
from guard.project.locate import find_project
from guard.project.snapshot import load_snapshot


def judged(world, action, earlier=BLANK, agent="claude"):
    action = Shell(action, str(world.project)) if isinstance(action, str) else action
    return decide(action, load_snapshot(find_project(str(world.project), str(world.home))), Caller(agent), earlier)


def verdicts(world, *actions):
    return [str(judged(world, action).verdict) for action in actions]


def users_policy(world, **keys):
    return world.write(world.home / ".config/guard/mcp-policy.json", keys)


def configure(world, *names, path=".mcp.json"):
    servers = {name: {"command": "npx", "args": ["-y", f"@acme/{name}@1.0.0"]} for name in names}
    world.write(path, {"mcpServers": servers})
