"""What an MCP tool does: by its entry in `servers.toml`, or else by its verb and the names of its arguments."""
