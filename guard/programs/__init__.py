"""What each program and each well-known MCP tool does: one entry each, in `data/`."""
