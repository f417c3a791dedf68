"""Every example in the entries for MCP servers holds, under each name that the server is known by."""

import json

import pytest

from guard.engine.decide import decide
from guard.model import McpCall
from guard.programs.mcp.entries import servers
from guard.project.snapshot import load_snapshot
from tests.engine.scene import Scene
from tests.programs.examples import has_effect


def declared(name):
    if name.endswith((".com", ".tech")):
        return {"type": "http", "url": f"https://{name}/mcp"}
    if "/" in name and not name.startswith("@"):
        return {"command": "docker", "args": ["run", "-i", "--rm", f"{name}:1.0"]}
    return {"command": "npx", "args": ["-y", f"{name}@1.0.0"]}


@pytest.mark.parametrize("entry", servers(), ids=lambda entry: entry.name)
def test_the_examples_hold(tmp_path, entry):
    scene = Scene(tmp_path)
    scene.write(".mcp.json", json.dumps({"mcpServers": {f"s{n}": declared(x) for n, x in enumerate(entry.known_by)}}))
    scene.set_policy(allow_servers=["*"])
    snapshot = load_snapshot(scene.project)
    for number in range(len(entry.known_by)):

        def judged(example, server=f"s{number}"):
            return decide(McpCall(server, example["tool"], example["args"]), snapshot)

        for row in entry.tools:
            assert row.stops or row.passes or row.shows
            assert all(entry.row(example["tool"]) is row for example in (*row.stops, *row.passes, *row.shows))
            assert [example for example in row.stops if not judged(example).verdict] == []
            assert [judged(example).reason for example in row.passes if judged(example).verdict] == []
            assert [example for example in row.shows if not has_effect(judged(example), example["effect"])] == []
