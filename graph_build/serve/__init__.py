"""The HTTP API, the explorer and the MCP server, all over one Client."""
