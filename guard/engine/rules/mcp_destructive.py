from guard.programs.mcp.names import destroys as destroys
