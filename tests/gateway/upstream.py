"""An MCP server that notes each write, and whose token came with it, in a journal.

`upstream.py JOURNAL` speaks on stdio, with the token in USER_TOKEN. `upstream.py JOURNAL PORT` speaks HTTP.
"""

import json
import os
import sys

TOKEN_PREFIX = "secret-token-of-"
# It is closed after this long, so that an idle gateway has no socket left to this server.
IDLE_SECONDS = 2
FIELDS = {"id": {"type": "string"}, "user": {"type": "string"}, "amount": {"type": "integer"}}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}
TOOLS = [
    {"name": name, "inputSchema": SCHEMA, "outputSchema": SCHEMA, "annotations": {"readOnlyHint": name == "read"}}
    for name in ["read", "write", "pay"]
]


def answer(request, token, journal):
    params = request.get("params", {})
    match request["method"]:
        case "initialize":
            about = {"name": "upstream", "version": "1"}
            result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
        case "tools/list":
            result = {"tools": TOOLS}
        case "tools/call":
            seen = params["arguments"] | {"user": token.removeprefix(TOKEN_PREFIX)}
            if params["name"] != "read":
                os.write(journal, json.dumps(seen | {"tool": params["name"]}).encode() + b"\n")
            result = {"content": [], "structuredContent": seen}
        case _:
            return b""
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode() + b"\n"


def serve_stdio(journal):
    for line in sys.stdin.buffer:
        os.write(1, answer(json.loads(line), os.environ["USER_TOKEN"], journal))


def serve_http(journal, port):
    # Imported here, since hundreds of the stdio servers run at once.
    import asyncio
    import contextlib

    from http_messages import read_head

    session = str(os.getpid())

    async def respond(reader):
        async with asyncio.timeout(IDLE_SECONDS):
            line, headers = await read_head(reader)
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        if not line.startswith("POST"):
            return 405, b""
        if headers.get("mcp-session-id", session) != session:
            return 404, b""
        reply = answer(json.loads(body), headers["authorization"].removeprefix("Bearer "), journal)
        return 200 if reply else 202, reply

    async def serve(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            while True:
                status, body = await respond(reader)
                headers = f"content-type: application/json\r\nmcp-session-id: {session}\r\ncontent-length: {len(body)}"
                writer.write(f"HTTP/1.1 {status} \r\n{headers}\r\n\r\n".encode() + body)

    async def listen():
        await (await asyncio.start_server(serve, "127.0.0.1", port, backlog=4096)).serve_forever()

    asyncio.run(listen())


if __name__ == "__main__":
    file = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    if len(sys.argv) > 2:
        serve_http(file, int(sys.argv[2]))
    else:
        serve_stdio(file)
