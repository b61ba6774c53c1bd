"""Two replicas of `matimo mcp --http` on one Redis, in front of a remote MCP server and one on stdio."""

import contextlib
import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

from issuer import Issuer
from processes import Server
from upstream import TOKEN_PREFIX

PUBLIC_URL = "http://127.0.0.1/mcp"
UPSTREAMS = ["local", "remote"]
POLICY = 'permit (principal, action, resource) when { principal.roles.contains("staff") };'
# Calls of the warm-up have no amount, and so spend nothing.
CONFIG = """
policy = "policy.cedar"

[audit]
file = "audit.jsonl"
arguments = true

[[budget]]
name = "own"
sum = "amount"
limit = {own}
period = "1d"
tools = ["*_write"]

[[budget]]
name = "shared"
sum = "amount"
limit = {shared}
period = "1d"
tools = ["*_pay"]
shared = true
"""


class Deployment:
    def __init__(self, matimo, folder, limits, is_sabotaged):
        self.matimo, self.folder, self.limits, self.is_sabotaged = matimo, folder, limits, is_sabotaged
        self.journal, self.audit_log = folder / "journal.jsonl", folder / "audit.jsonl"
        self.issuer = Issuer(folder)
        self.keys = {name: secrets.token_hex(32) for name in ["MATIMO_AUDIT_KEY", "MATIMO_MCP_SEALING_KEY"]}
        self.upstream = [sys.executable, "-BS", str(Path(__file__).with_name("upstream.py")), str(self.journal)]
        durable = ["--dir", folder, "--save", "", "--appendonly", "yes", "--appendfsync", "always"]
        self.redis = Server(
            lambda port: ["redis-server", "--bind", "127.0.0.1", "--port", str(port), *durable], folder / "redis.log"
        )
        self.remote = Server(lambda port: [*self.upstream, str(port)], folder / "remote.log")
        self.replicas = [self.replica(number) for number in range(2)]

    def replica(self, number):
        # The sabotaged replica has a store and a log of its own, and one token for all users.
        is_wrong = self.is_sabotaged and number == 1
        owner = "nobody" if is_wrong else "$MATIMO_PRINCIPAL"
        flags = [
            f"--tools={self.folder}/tools",
            f"--config={self.folder}/matimo.toml",
            f"--issuer={self.issuer.url}",
            f"--public-url={PUBLIC_URL}",
            f"--store=redis://127.0.0.1:{self.redis.port}/{int(is_wrong)}",
            f"--audit={self.folder / 'elsewhere.jsonl' if is_wrong else self.audit_log}",
            f'--credential-command=echo "{TOKEN_PREFIX}{owner}"',
        ]
        variables = self.keys | {"HOME": str(self.folder), "MATIMO_APPROVED_PATTERNS": "*_write"}
        # The allocator then gives freed memory back at once, so that what remains is in use.
        variables["MIMALLOC_PURGE_DELAY"] = "0"
        log = self.folder / f"replica-{number}.log"
        return Server(lambda port: [self.matimo, "mcp", f"--http={port}", *flags], log, variables)

    def run(self, *arguments):
        variables = os.environ | self.keys | {"HOME": str(self.folder), "USER_TOKEN": f"{TOKEN_PREFIX}importer"}
        command = [self.matimo, *arguments]
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)

    async def start(self):
        await self.redis.start()
        await self.remote.start()
        remote = [f"--url=http://127.0.0.1:{self.remote.port}/mcp", "--header=Authorization: Bearer {USER_TOKEN}"]
        for name, server in zip(UPSTREAMS, [["--env=USER_TOKEN", "--", *self.upstream], remote], strict=True):
            imported = self.run("import", "mcp", f"--out=tools/{name}", f"--prefix={name}", *server)
            assert imported.returncode == 0, imported.stderr
            # With retries on, a write that was wrongly thought safe to repeat would be doubled.
            with (self.folder / f"tools/{name}/provider.yaml").open("a") as provider:
                provider.write("error_handling: {retry: 2, initial_delay_ms: 20}\n")
        (self.folder / "policy.cedar").write_text(POLICY)
        (self.folder / "matimo.toml").write_text(CONFIG.format(**self.limits))
        for replica in self.replicas:
            await replica.start()

    def kill_local_servers(self):
        for replica in self.replicas:
            for pid in [pid for pid, name in replica.descendants() if name.startswith("python")]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    def stop(self):
        for server in [*self.replicas, self.remote, self.redis]:
            server.kill()
