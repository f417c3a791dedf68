"""Prints the parts of Claude Code's state file that may declare servers.

It runs as a process of its own: parsing many megabytes would stop every call in the daemon, and keep the memory.
"""

import sys

import orjson


def _about_servers(members: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in members.items() if "mcp" in key.lower() or "server" in key.lower()}


if __name__ == "__main__":
    root = orjson.loads(sys.stdin.buffer.read())
    lists = {folder: _about_servers(members) for folder, members in root.get("projects", {}).items()}
    sys.stdout.buffer.write(orjson.dumps({**_about_servers(root), "projects": lists}))
