"""What the tests share, beside the examples' stand-ins."""

import itertools
import os
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


@contextmanager
def running_server(command, environment):
    """Runs a server that prints its URL, and yields that."""
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            if not url:
                raise RuntimeError(f"{command[0]} did not start")
            yield url
        finally:
            server.terminate()


class LoadBalancer:
    """Passes each connection to the next of `backends`, which are URLs."""

    def __init__(self):
        self.backends = []
        balancer, turns = self, itertools.count()

        class Handler(BaseRequestHandler):
            def handle(self):
                url = urlsplit(balancer.backends[next(turns) % len(balancer.backends)])
                with socket.create_connection((url.hostname, url.port)) as backend:
                    threading.Thread(target=copy, args=[self.request, backend], daemon=True).start()
                    copy(backend, self.request)

        server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.origin = f"http://127.0.0.1:{server.server_address[1]}"


def copy(source, destination):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            destination.sendall(data)
        destination.shutdown(socket.SHUT_WR)
