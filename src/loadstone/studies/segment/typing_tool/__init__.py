"""The typing tool: a few questions that assign a new person to the segments."""
