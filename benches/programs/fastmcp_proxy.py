"""FastMCP's proxy in front of a stdio server: `fastmcp_proxy.py PORT COMMAND...`."""

import sys

from fastmcp.client.transports import StdioTransport  # type: ignore[import-not-found]
from fastmcp.server import create_proxy  # type: ignore[import-not-found]

port, command, *arguments = sys.argv[1:]
proxy = create_proxy(StdioTransport(command, arguments))
proxy.run(transport="http", host="127.0.0.1", port=int(port), show_banner=False, log_level="error")
