"""The work behind the tools for coding agents. None of it knows the protocol."""
