"""The four questions that programs ask of an archive, over MCP and over HTTP."""
