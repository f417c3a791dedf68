"""What `guard launch --pinned` adds to a message. Run as a program, this is the server."""

import json
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

TOOLS = [
    {"name": f"note_{n}", "description": "Returns a note by its title.", "inputSchema": {"type": "object"}}
    for n in range(20)
]
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1"},
    },
    "tools/list": {"tools": TOOLS},
    "tools/call": {"content": [{"type": "text", "text": "some words " * 100}]},
}


def added(world, runs):
    """By method: the milliseconds that the median request and its answer take longer together."""
    server = [sys.executable, "-I", __file__]
    world.write(".mcp.json", {"mcpServers": {"notes": {"command": server[0], "args": server[1:]}}})
    if (pinning := world.guard("pin", "notes")).returncode:
        sys.exit(pinning.stdout + pinning.stderr)
    commands = server, [world.programs / "guard", "launch", "--pinned", "notes", "--", *server]
    options = {"cwd": world.project, "env": world.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ExitStack() as stack:
        ends = [stack.enter_context(subprocess.Popen(command, **options)) for command in commands]
        times = {method: [[_ask(end, method) for end in ends] for _ in range(runs)] for method in RESULTS}
    return {method: statistics.median(held - direct for direct, held in pairs) for method, pairs in times.items()}


def _ask(server, method):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"name": "note_1"}}).encode()
    started = time.perf_counter()
    server.stdin.write(request + b"\n")
    server.stdin.flush()
    answer = server.stdout.readline()
    elapsed = time.perf_counter() - started
    if json.loads(answer).get("result") != RESULTS[method]:
        sys.exit(f"{method} was answered with {answer!r}")
    return elapsed * 1000


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            known = request["method"] in RESULTS
            answer = {"result": RESULTS[request["method"]]} if known else {"error": {"code": -32601, "message": "no"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
