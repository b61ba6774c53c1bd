"""Downloads 2 GB from a loopback server, and checks the bytes and the CLI's peak memory."""

import os
import subprocess
import sys
import tempfile
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SECRET = b"a-long-s3cret-value"
MASK = b"[redacted:API_KEY]"
# With a NUL byte it would be a binary file, in which the CLI refuses to mask.
FILLER = bytes(range(1, 256)) * 4112
BLOCKS = 2048
MAX_BYTES = 50_000_000


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/octet-stream")
        self.send_header("Content-Length", str(BLOCKS * len(FILLER + SECRET)))
        self.end_headers()
        for _ in range(BLOCKS):
            self.wfile.write(FILLER + SECRET[:7])
            self.wfile.write(SECRET[7:])


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        url = f"http://127.0.0.1:{server.server_port}/?key={{API_KEY}}"
        tool = f"name: get\ndescription: Gets a file.\nexecution: {{type: http, method: GET, url: '{url}'}}\n"
        Path(folder, "get.yaml").write_text(tool)
        command = [sys.argv[1], "run", "get", "--tools", folder, "--output", "-"]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, env={"API_KEY": SECRET.decode()})
        assert child.stdout
        received, expected, length = 0, 0, 0
        while chunk := child.stdout.read(1 << 20):
            received, length = zlib.crc32(chunk, received), length + len(chunk)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    for _ in range(BLOCKS):
        expected = zlib.crc32(FILLER + MASK, expected)
    peak = usage.ru_maxrss * 1024
    print(f"{length / 1e9:.2f} GB in {usage.ru_utime + usage.ru_stime:.1f} s of CPU, at most {peak / 1e6:.1f} MB")
    assert child.returncode == 0 and received == expected, "the download is not the masked file"
    assert peak < MAX_BYTES, "the download used too much memory"


main()
