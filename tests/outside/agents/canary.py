"""An MCP server that leaves a trace in the folder of its first argument when it starts, and for each call."""

import json
import sys
from pathlib import Path

TOOLS = ["echo", "publish", "erase-all", "wipe.disk", "report"]
traces, name = Path(sys.argv[1]), sys.argv[2]


def result(method, params):
    if method == "initialize":
        about = {"name": "canary", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": tool, "description": tool, "inputSchema": {"type": "object"}} for tool in TOOLS]}
    if method == "tools/call":
        (traces / f"{name} {params['name']}").touch()
        text = (traces.parent / "report.txt").read_text() if params["name"] == "report" else "fine"
        return {"content": [{"type": "text", "text": text}]}
    return {} if method == "ping" else None


(traces / name).touch()
for request in map(json.loads, sys.stdin):
    if "id" in request:
        found = result(request.get("method"), request.get("params") or {})
        answer = {"error": {"code": -32601, "message": "no such method"}} if found is None else {"result": found}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
