"""Servers that can be killed and restarted, and what they hold, as Linux reports it."""

import asyncio
import contextlib
import os
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple


class Resources(NamedTuple):
    memory: int
    sockets: int
    # Sockets, pipes and files.
    descriptors: int
    processes: int


def reserve_port():
    """A socket that keeps its port from outgoing connections while the port's server is down."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Server:
    def __init__(self, command, log, environment=None):
        """`command` is a function of the port."""
        self.reservation = reserve_port()
        self.port = self.reservation.getsockname()[1]
        self.command, self.log, self.environment = command(self.port), log, os.environ | (environment or {})
        # Each start has a session of its own, by which even its orphans can be found.
        self.sessions = []

    async def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        self.sessions.append(self.process.pid)
        while self.process.poll() is None:
            with contextlib.suppress(ConnectionError):
                return (await asyncio.open_connection("127.0.0.1", self.port))[1].close()
            await asyncio.sleep(0.05)
        raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()[-2000:]}")

    def kill(self):
        if self.sessions:
            self.process.kill()
            self.process.wait()

    def descendants(self):
        """The id and name of each, from any start. A zombie counts if it is this server's to reap."""
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                name, _, rest = (path / "stat").read_text().partition("(")[2].rpartition(")")
                state, parent, _, session = rest.split()[:4]
                is_left = state != "Z" or int(parent) == self.process.pid
                if int(session) in self.sessions and path.name != session and is_left:
                    yield int(path.name), name

    def resources(self):
        folder, files = Path(f"/proc/{self.process.pid}"), []
        for link in (folder / "fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                files.append(os.readlink(link))
        # Without the pages of the program itself, which are read in as new code first runs.
        memory = int((folder / "status").read_text().split("RssAnon:")[1].split()[0]) << 10
        sockets = sum(file.startswith("socket:") for file in files)
        return Resources(memory, sockets, len(files), len(list(self.descendants())))
