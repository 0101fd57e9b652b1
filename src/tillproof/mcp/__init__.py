"""The MCP server, for assistants that propose purchases and agents that mend checkouts."""
