"""An MCP client with a connection to each replica, which it uses for any user."""

import asyncio
import json
from dataclasses import dataclass

from http_messages import post, read_body, read_head

STATELESS, WITH_SESSIONS = "2026-07-28", "2025-11-25"
ABOUT = {"name": "load", "version": "1"}
META = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}
# Longer than a call with all of its retries. Reaching it fails the test.
TIMEOUT_SECONDS = 120


@dataclass
class User:
    name: str
    token: str
    session: str = ""


class Client:
    def __init__(self, ports):
        self.ports, self.connections = ports, {}

    def close(self):
        for _, writer in self.connections.values():
            writer.close()
        self.connections.clear()

    async def connect(self, replica):
        """Like a load balancer, it turns to the other replica if this one is down."""
        if replica not in self.connections or self.connections[replica][0].at_eof():
            try:
                self.connections[replica] = await asyncio.open_connection("127.0.0.1", self.ports[replica])
            except ConnectionError:
                self.connections[replica] = await asyncio.open_connection("127.0.0.1", self.ports[1 - replica])
        return self.connections[replica]

    async def request(self, replica, user, headers, method, params):
        """The response's headers and result."""
        headers |= {"authorization": f"Bearer {user.token}", "content-type": "application/json"}
        headers["accept"] = "application/json, text/event-stream"
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        reader, writer = await self.connect(replica)
        try:
            writer.write(post(headers, message.encode()))
            async with asyncio.timeout(TIMEOUT_SECONDS):
                status, headers = await read_head(reader)
                body = await read_body(reader, headers)
        except BaseException:
            self.connections.pop(replica)[1].close()
            raise
        assert " 200 " in status and b'"result"' in body, (status, body)
        return headers, json.loads(body[body.index(b"{") :])["result"]

    async def open_session(self, user):
        params = {"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": ABOUT}
        user.session = (await self.request(0, user, {}, "initialize", params))[0]["mcp-session-id"]

    async def call(self, replica, user, params, in_session=False):
        if in_session:
            headers = {"mcp-protocol-version": WITH_SESSIONS, "mcp-session-id": user.session}
        else:
            headers = {"mcp-protocol-version": STATELESS, "mcp-method": "tools/call", "mcp-name": params["name"]}
            params = params | {"_meta": META}
        return (await self.request(replica, user, headers, "tools/call", params))[1]
