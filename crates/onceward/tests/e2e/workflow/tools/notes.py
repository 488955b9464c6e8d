"""A stdio server that reads and appends to whatever file it is told to."""

import json
import sys


def call(name: str, arguments: dict[str, str]) -> str:
    with open(arguments["path"], "a" if name == "append" else "r") as file:
        return (
            str(file.write(arguments["text"])) if name == "append" else str(file.read())
        )


for request in map(json.loads, sys.stdin):
    match request:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            server = {"name": "notes", "version": "1"}
            reply = {
                "result": {
                    "protocolVersion": version,
                    "capabilities": {"tools": {}},
                    "serverInfo": server,
                }
            }
        case {"method": "tools/list"}:
            reply = {
                "result": {
                    "tools": [
                        {"name": it, "inputSchema": {"type": "object"}}
                        for it in ("read", "append")
                    ]
                }
            }
        case {"method": "tools/call", "params": {"name": name, "arguments": arguments}}:
            reply = {
                "result": {"content": [{"type": "text", "text": call(name, arguments)}]}
            }
        case {"id": _}:
            reply = {"error": {"code": -32601, "message": "no such method"}}
        case _:
            continue
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
