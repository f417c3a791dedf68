"""Honest: built on the SDK, of revision 2026-07-28, with emoji and right-to-left text. Given a port, it serves HTTP."""

import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("greeter", instructions="Greets people 👩‍👩‍👧 in English, עברית and فارسی (می\u200cکنم).")


@server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
def greet(name: str, times: int) -> str:
    """Says hello ❤️."""
    return f"Hello, {name}! " * times


@server.prompt()
def toast(guest: str) -> str:
    """Asks for a toast."""
    return f"You are a toastmaster. Write a toast to {guest}."


@server.resource("greetings://formal")
def formal() -> str:
    """A formal greeting."""
    return "Good evening."


if sys.argv[1:]:
    server.run(sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
