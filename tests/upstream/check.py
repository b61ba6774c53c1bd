"""Imports real MCP servers, makes typed calls to them, and runs the gateway example. `.ci/mcp-servers` runs it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MATIMO, LIBRARY = sys.argv[1:]
SHOP = [sys.executable, str(HERE / "fastmcp_server.py")]


def matimo(*arguments, succeeds=True):
    done = subprocess.run([MATIMO, *arguments], capture_output=True, text=True, timeout=150)
    assert (done.returncode == 0) == succeeds, (arguments, done.stdout, done.stderr)
    return done.stdout + done.stderr


def import_server(name, *arguments):
    report = json.loads(matimo("--json", "import", "mcp", "--out", f"tools/{name}", *arguments))
    assert report["expressed"] > 0 and not report["skipped"], report
    print(f"{name}: {report['expressed']} tools, {len(report['notes'])} notes")
    return {file["outcome"] for file in report["files"]}


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.1)


def is_running(marker):
    return marker in subprocess.run(["ps", "-eww", "-o", "args="], capture_output=True, text=True, check=True).stdout


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def check_typed_calls(port):
    data = Path("data").resolve()
    subprocess.run(["git", "init", "--quiet", data], check=True)
    import_server("everything", "--prefix", "everything", "--", "mcp-server-everything")
    import_server("files", "--prefix", "files", "--", "mcp-server-filesystem", str(data))
    assert not is_running(str(data))
    import_server("memory", "--prefix", "memory", f"--env=MEMORY_FILE_PATH={data}/graph", "--", "mcp-server-memory")
    import_server("git", "--", "mcp-server-git", "--repository", str(data))
    import_server("shop", "--prefix", "shop", "--", *SHOP)
    eventually(lambda: is_listening(port))
    import_server("remote", "--prefix", "remote", "--url", f"http://127.0.0.1:{port}/mcp")
    matimo("check", "tools", "--deny-warnings")

    libraries = ["-L", f"dependency={Path(LIBRARY).parent}", f"--extern=matimo={LIBRARY}"]
    environment = os.environ | {"CARGO_MANIFEST_DIR": os.getcwd()}
    subprocess.run(["rustc", "--edition=2024", HERE / "calls.rs", *libraries], env=environment, check=True)
    subprocess.run(["./calls"], check=True, timeout=150)
    eventually(lambda: not is_running(str(data)))


def check_a_changed_tool():
    assert import_server("remote") == {"unchanged"}
    shutil.copytree("tools/remote", "before/remote")
    file = Path("tools/remote/split.yaml")
    definition, contract = file.read_text().split("contract:")
    file.write_text(f"{definition}contract:{contract.replace('Splits a text', 'Cuts a text')}")
    refusal = matimo("run", "remote_split", "text=a", succeeds=False)
    assert '/description: was "Cuts' in refusal, refusal
    assert "matimo import mcp --out tools/remote --tool remote_split" in refusal, refusal
    assert "contract with the MCP server changes" in matimo("diff", "before/remote", "tools/remote")
    assert import_server("remote", "--tool", "remote_split", "--force") == {"updated", "unchanged"}
    matimo("run", "remote_split", "text=a")


def check_a_killed_program_leaves_no_server():
    marker = f"{os.getcwd()}/stubborn"
    server = ["sh", "-c", "trap '' TERM; while :; do sleep 1; done", marker]
    provider = {"type": "provider", "mcp": {"command": server[0], "args": server[1:]}}
    Path("hung").mkdir()
    Path("hung/provider.yaml").write_text(json.dumps(provider))
    with subprocess.Popen([MATIMO, "import", "mcp", "--out", "hung"]) as program:
        eventually(lambda: is_running(marker))
        time.sleep(1)
        program.kill()
    eventually(lambda: not is_running(marker))


def check_the_gateway():
    os.chdir(shutil.copytree(ROOT / "examples/gateway", "gateway"))
    chosen = ["--tool", "echo", "--tool", "get-sum", "--tool", "get-tiny-image"]
    import_server("demo", "--prefix", "demo", *chosen, "--", "mcp-server-everything")
    command = [MATIMO, "mcp", "--tools", "tools", "--pack", "builtin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gateway:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=gateway.stdin, flush=True)

        def ask(method, **params):
            send(id=time.monotonic_ns() % 10**12, method=method, params=params)
            return next(reply["result"] for reply in map(json.loads, gateway.stdout) if "id" in reply)

        ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "test", "version": "1"})
        send(method="notifications/initialized")
        offered = {tool["name"] for tool in ask("tools/list")["tools"]}
        assert offered == {"calculator", "clock_now", "demo_echo", "demo_get_sum", "demo_get_tiny_image"}, offered
        assert not ask("tools/call", name="clock_now", arguments={}).get("isError")
        echoed = ask("tools/call", name="demo_echo", arguments={"message": "hello"})
        assert echoed["content"] == [{"type": "text", "text": "Echo: hello"}], echoed
        picture = ask("tools/call", name="demo_get_tiny_image", arguments={})
        assert [block["type"] for block in picture["content"]] == ["text", "image", "text"], picture
        denied = ask("tools/call", name="demo_echo", arguments={"message": "this is confidential"})
        assert denied["isError"] and "POLICY_DENIED" in denied["content"][0]["text"], denied
    matimo("audit", "verify", "audit.jsonl")
    log = Path("audit.jsonl").read_text()
    assert all(word in log for word in ["clock_now", "demo_get_tiny_image", "POLICY_DENIED"]), log


def main():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen([*SHOP, str(port)]) as remote:
        try:
            os.chdir(folder)
            check_typed_calls(port)
            check_a_changed_tool()
            check_a_killed_program_leaves_no_server()
            check_the_gateway()
        finally:
            remote.terminate()


main()
