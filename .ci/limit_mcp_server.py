"""An MCP server that sends too much: `limit_mcp_server.py TOOLS PAGES DESCRIPTION_BYTES` on stdio, or `Remote`."""

import contextlib
import itertools
import json
import sys
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

MIB = 1 << 20
SCHEMA = {"type": "object", "properties": {"send": {"type": "string"}, "count": {"type": "integer"}}}


def line(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0"} | fields).encode() + b"\n"


def call(id: int, send: str, count: int) -> Iterator[bytes]:
    """`count` of what `send` names, and a result."""
    opening, closing = line(id=id, result={"content": [], "structuredContent": {"value": "?"}}).split(b'"?"')
    value = iter([b"0"])
    match send:
        case "text":
            value = itertools.chain([b'"'], itertools.repeat(b"x" * MIB, count), [b'"'])
        case "numbers":
            value = itertools.chain([b"["], itertools.repeat(b"0," * (MIB // 2), count), [b"0]"])
        case "nesting":
            value = iter([b"[" * count + b"]" * count])
        case "noise":
            yield from itertools.repeat((b"x" * 1023 + b"\n") * 1024, count)
        case "stderr":
            sys.stderr.buffer.writelines(itertools.repeat(b"x" * MIB, count))
        case "notifications":
            report = {"progressToken": 0, "progress": 1, "message": "x" * 100_000}
            yield from itertools.repeat(line(method="notifications/progress", params=report), count)
        case "requests":
            yield from (line(id=f"{number}{'x' * 10_000}", method="ping") for number in range(count))
    yield from itertools.chain([opening], value, [closing])


def answer(request: dict[str, Any], tools: int = 1, pages: int = 1, description_bytes: int = 1) -> Iterator[bytes]:
    params = request.get("params") or {}
    match request.get("method"):
        case "initialize":
            about = {"name": "limits", "version": "1"}
            opened = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
            yield line(id=request["id"], result=opened)
        case "tools/list":
            page = int(params.get("cursor") or 0)
            entry = {"description": "x" * description_bytes, "inputSchema": SCHEMA}
            listed = [entry | {"name": f"t{page * tools + number}"} for number in range(tools)]
            cursor = str(page + 1) if page + 1 < pages else None
            yield line(id=request["id"], result={"tools": listed, "nextCursor": cursor})
        case "tools/call":
            yield from call(request["id"], **params["arguments"])


class Remote(BaseHTTPRequestHandler):
    """Answers in JSON at /json and with an event at /events, and never says how much is coming."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_stream = self.path == "/events"
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.writelines(itertools.chain([b"data: " * is_stream], answer(request), [b"\n"]))

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    for text in sys.stdin:
        sys.stdout.buffer.writelines(answer(json.loads(text), *map(int, sys.argv[1:])))
        sys.stdout.flush()
