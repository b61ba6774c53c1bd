"""What the tests share, beside the examples' stand-ins."""

import os
import subprocess
from contextlib import contextmanager

from stand_ins import MATIMO


@contextmanager
def matimo_over_http(arguments, environment):
    """Runs `matimo mcp --http` on a free port, and yields its URL. Without a token, it requires none."""
    command = [MATIMO, *arguments, "--http=127.0.0.1:0"]
    if "MATIMO_MCP_TOKEN" not in environment:
        command.append("--no-auth")
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            if not url:
                raise RuntimeError("matimo mcp did not start")
            yield url
        finally:
            server.terminate()
