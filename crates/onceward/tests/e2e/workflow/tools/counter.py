"""A server on the official Python SDK that counts its calls. Usage: counter.py PORT"""

import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("counter")
total = 0


@server.tool()
def add(amount: int) -> dict[str, int]:
    """Adds to the total."""
    global total
    total += amount
    return {"total": total}


uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=int(sys.argv[1]))
