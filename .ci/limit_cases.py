"""The limits of docs/format.md, docs/openapi.md and docs/limits.md, tried through the CLI.

Times are the CLI's own CPU seconds, so a busy machine does not change the outcome.
"""

import contextlib
import gzip
import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import limit_mcp_server

MIB = 1 << 20
MAX_SECONDS = 10
TOOL = "name: t\nexecution:\n  type: http\n  method: POST\n  url: https://example.test\n"
API = "openapi: 3.1.0\ninfo: {title: Shop}\n"
OPERATION = API + "paths: {/a: {get: {}}}\n"
# Text, or the length of a file of zeros.
Content = str | int


@dataclass
class Run:
    code: int
    output: str
    seconds: float


def matimo(*arguments: str, stdin: Iterable[bytes] = ()) -> Run:
    with tempfile.TemporaryFile() as output:
        command = ["timeout", "60", sys.argv[1], *arguments]
        child = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=output, stderr=output)
        assert child.stdin
        with contextlib.suppress(BrokenPipeError), child.stdin:
            child.stdin.writelines(stdin)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(child.returncode, output.read(MIB).decode(errors="replace"), usage.ru_utime + usage.ru_stime)


failures: list[str] = []


def report(title: str, holds: bool, detail: str) -> None:
    print(f"{'ok  ' if holds else 'FAIL'} {title}: {detail}", flush=True)
    if not holds:
        failures.append(title)


def expect(title: str, run: Run, code: int, *words: str) -> None:
    holds = run.code == code and run.seconds < MAX_SECONDS and all(word in run.output for word in words)
    report(title, holds, f"{run.seconds:.2f} s" + ("" if holds else f", exit {run.code}\n{run.output[:600]}"))


def save(name: str, content: Content) -> str:
    Path(name).write_text(content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(name, content)
    return name


def check(content: Content) -> Run:
    return matimo("check", save("tool.yaml", content))


def import_api(content: Content, *options: str) -> Run:
    with tempfile.TemporaryDirectory(dir=".") as out:
        return matimo("import", "openapi", save("api", content), "--out", out, *options)


def limit(title: str, run: Callable[[int], Run], under: int, past: int, words: str) -> None:
    expect(f"{title}, {under}", run(under), 0)
    expect(f"{title}, {past}", run(past), 1, words)


def linear(title: str, run: Callable[[int], Run], count: int, code: int = 0) -> None:
    """Eight times the input would take 64 times as long if time grew with its square."""
    small, large = run(count // 8), run(count)
    holds = small.code == large.code == code and large.seconds < 20 * small.seconds
    report(f"{title} in linear time", holds, f"{small.seconds:.2f} s, then {large.seconds:.2f} s, exit {large.code}")


def each(count: int, template: str) -> str:
    """The template `count` times, with each `N` numbered and each `M` one higher."""
    return "".join(template.replace("N", str(n)).replace("M", str(n + 1)) for n in range(count))


def nested(depth: int, opening: str = "[", closing: str = "]") -> str:
    return opening * depth + closing * depth


def doubling(levels: int) -> str:
    return "x-aliases:\n  - &a0 x\n" + each(levels, "  - &aM [*aN, *aN]\n")


def definitions() -> None:
    def tool(rest: Callable[[int], str]) -> Callable[[int], Run]:
        return lambda count: check(TOOL + rest(count))

    expect("a definition of 4 MiB", check((TOOL + "#").ljust(4 * MIB, "x")), 0)
    expect("a definition of 8 GiB", check(8 << 30), 1, "over 4 MiB")
    limit("nesting", tool(lambda n: "notes: " + nested(n)), 39, 2_000_000, "40 levels")
    limit("nesting behind quotes", tool(lambda n: "notes: " + nested(n, '["]",')), 39, 600_000, "40 levels")
    limit("nesting by indentation", tool(lambda n: "notes:\n" + "- " * n), 39, 2_000_000, "40 levels")
    limit("aliases that double", tool(doubling), 15, 1_000, "aliases make the file")
    parameters = tool(lambda n: "allow: unsent-parameter\nparameters:\n" + each(n, "  pN: {type: any}\n"))
    limit("parameters", parameters, 2_000, 20_000, "2000 entries")
    limit("credentials", tool(lambda n: "  body: x" + each(n, "{KEY_N}")), 100, 100_000, "100 credentials")
    limit("examples", tool(lambda n: "examples:\n" + "- name: x\n" * n), 200, 20_000, "200 examples")
    limit("unknown keys", tool(lambda n: each(n, "otherN: 1\n")), 100, 20_000, "100 unknown keys")
    tenfold = "{type: array, default: [" + "{}," * 10 + "], items: {properties: {a: "
    defaults = tool(lambda n: "parameters: {p: " + tenfold * n + "{default: 1}" + "}}}" * n + "}")
    limit("defaults inside defaults", defaults, 3, 12, "64 KiB")
    expect("100000 errors", check(TOOL + "  body: x" + each(100_000, "{pN}")), 1, "more problems than are shown")

    linear("keys", tool(lambda n: "notes:\n" + each(n, "  kN: 1.5\n")), 20_000)
    linear("one line of JSON", tool(lambda n: "notes: " + "[" * 30 + "{é: 1}," * n + "]" * 30), 20_000)
    linear("anchors", tool(lambda n: "notes:\n" + each(n, "- &aN {b: 1}\n- {<<: *aN}\n")), 5_000)
    linear("an enum", tool(lambda n: "parameters: {p: {type: string, enum: [" + each(n, "vN,") + "]}}"), 20_000)
    linear("placeholders", tool(lambda n: "  body: x" + "x" * 20 * n + "${KEY}" * n), 20_000)
    linear("allOf", tool(lambda n: "output_schema: {allOf: [" + each(n, "{properties: {aN: {}}},") + "]}"), 8_000)
    required = "output_schema: {{required: [{}], properties: {{{}}}}}"
    linear("a reply's fields", tool(lambda n: required.format(each(n, "pN,"), each(n, "pN: {},"))), 10_000)


def references() -> None:
    def types(defined: Callable[[int], str]) -> Callable[[int], Run]:
        return lambda count: check(TOOL + "output_schema: {$ref: '#/$defs/T0'}\n$defs:\n" + defined(count))

    def chain(link: str, last: str = "{type: string}") -> Callable[[int], Run]:
        line = f"  TN: {link}\n".replace("@", "{$ref: '#/$defs/TM'}")
        return types(lambda n: each(n, line) + f"  T{n}: {last}\n")

    limit("references in a row", chain("@"), 32, 30_000, "32 references")
    limit("unions in a row", chain("{anyOf: [@, {const: N}]}"), 32, 30_000, "32 references")
    limit("allOf in a row", chain("{allOf: [@, {maxLength: M}]}"), 32, 10_000, "32 references")
    limit("unions that double", chain("{anyOf: [@, {title: t, allOf: [@]}]}"), 9, 30, "1000 forms")
    expect("a cycle of 30000 references", chain("@", "{$ref: '#/$defs/T0'}")(30_000), 1, "defined by itself")
    forms = types(lambda n: "  T0: {anyOf: [" + each(n, "{const: N},") + "]}")
    limit("forms of a union", forms, 1_000, 50_000, "1000 forms")
    pairs = "{anyOf: [{properties: {aN: {}}}, {properties: {bN: {}}}]},"
    product = types(lambda n: "  T0: {allOf: [" + each(n, pairs) + "]}")
    limit("unions that multiply", product, 8, 30, "too large")
    wide = "  W: {properties: {" + each(2_000, "pN: {},") + "}}\n"
    copies = types(lambda n: wide + each(n, "  TN: {$ref: '#/$defs/W', required: [pN]}\n"))
    limit("copies of a wide type", copies, 10, 2_000, "too large")
    fields = types(lambda n: "  T0: {properties: {" + each(n, "pN: {},") + "}}")
    limit("properties of a type", fields, 50_000, 200_000, "50000 entries")

    linear("types that hold the next", chain("{properties: {next: @}}"), 8_000)


def descriptions() -> None:
    def api(rest: Callable[[int], str], *options: str) -> Callable[[int], Run]:
        return lambda count: import_api(API + rest(count), *options)

    def posting(schema: str) -> str:
        return "paths: {/a: {post: {requestBody: {content: {application/json: {schema: " + schema + "}}}}}}\n"

    small = json.dumps({"openapi": "3.1.0", "paths": {"/a": {"get": {}}}, "x-text": "%s"})
    expect("a description of 64 MiB", import_api(small % ("x" * (64 * MIB - len(small)))), 0)
    expect("a description of 8 GiB", import_api(8 << 30), 1, "at most 64 MiB")
    limit("nested YAML", lambda n: import_api(OPERATION + "x-a: " + nested(n, '["]",')), 126, 10**6, "127 levels")
    limit("nested JSON", lambda n: import_api(small.replace('"%s"', nested(n))), 126, 10**6, "127 levels")
    limit("aliases in a description", lambda n: import_api(OPERATION + doubling(n)), 15, 1_000, "aliases make")

    def operations(count: int) -> Run:
        paths = {f"/{n}": {"get": {"operationId": f"a{n}"}} for n in range(count)}
        return import_api(json.dumps({"openapi": "3.1.0", "paths": paths}), "--path", "/0")

    limit("operations", operations, 20_000, 60_000, "20000 operations")
    query = api(lambda n: "paths: {/a: {get: {parameters: [" + each(n, "{name: pN, in: query},") + "]}}}")
    limit("an operation's parameters", query, 500, 10_000, "500 parameters")
    link = "x-N: {$ref: '#/x-M'}\n"
    chain = api(lambda n: "paths: {/a: {$ref: '#/x-0'}}\n" + each(n - 1, link) + f"x-{n - 1}: {{get: {{}}}}")
    limit("a chain of references", chain, 32, 10_000, "32 references")
    schemas = api(lambda n: posting("{$ref: '#/x-0'}") + each(n, link) + f"x-{n}: {{}}")
    expect("a chain of schemas, 10000", schemas(10_000), 0, "more than 32 references")
    halves = "x-N: {allOf: [{$ref: '#/x-M'}, {$ref: '#/x-M'}]}\n"
    fanning = api(lambda n: posting("{$ref: '#/x-0'}") + each(n, halves) + f"x-{n}: {{}}")
    expect("schemas that double 30 times", fanning(30), 0, "1 of 1 operation")
    expect(
        "a body of 10000 properties", import_api(API + posting("{properties: {" + each(10_000, "pN: {},") + "}}")), 0
    )

    def swagger(operations: int) -> Run:
        body = {"name": "b", "in": "body", "schema": {"x-values": [0] * 10_000}}
        post = {"post": {"parameters": [{"$ref": "#/parameters/b"}]}}
        paths = {f"/{n}": post for n in range(operations)}
        return import_api(json.dumps({"swagger": "2.0", "parameters": {"b": body}, "paths": paths}), "--path", "/0")

    limit("Swagger operations that copy 10000 values", swagger, 490, 20_000, "5000000 values")

    linear("operations", api(lambda n: "paths:\n" + each(n, "  /aN: {get: {operationId: same}}\n")), 800)


def policies() -> None:
    definition = TOOL + "  body: {amount: '{amount}'}\nparameters: {amount: {type: integer, required: true}}"
    permit, forbid = "permit (principal, action, resource);\n", "forbid (principal, action, resource) when { %s };\n"

    def decide(content: Content) -> Run:
        files = ["--tools", save("tool.yaml", definition), "--policy", save("policy.cedar", content)]
        return matimo("run", "t", "--dry-run", "--args", '{"amount": -1}', *files)

    def condition(make: Callable[[int], str]) -> Callable[[int], Run]:
        return lambda count: decide(permit + forbid % make(count))

    test = "context.input.amount == 1"
    expect("a policy file of 1 MiB", decide((permit + "//").ljust(MIB, "x")), 0)
    expect("a policy file of 8 GiB", decide(8 << 30), 1, "over 1 MiB")
    parentheses = condition(lambda n: "(" * n + test + ")" * n)
    limit("parentheses in a policy", parentheses, 90, 99_000, "limit of 100")
    expect("parentheses in a policy, 400000", parentheses(400_000), 1, "100000 commas")
    limit("sets in a policy", condition(lambda n: f"{test} && {'[' * n}1{']' * n}.isEmpty()"), 90, 99_000, "of 100")
    limit("a chain of `||`", condition(lambda n: " || ".join([test] * n)), 90, 30_000, "limit of 100")
    limit("a chain of attributes", condition(lambda n: "{a: 1}" + ".a" * n + " == 1 && " + test), 1, 400_000, "of 100")
    expect("10000 wrong policies", decide(each(10_000, forbid % "context.input.amountN == 1")), 1, "did you mean")
    numbered = forbid % "context.input.amount == N"
    linear("policies", lambda n: decide(permit + each(n, numbered)), 2_000)
    linear("policies on one line", lambda n: decide(permit + each(n, numbered.strip())), 2_000)
    members = condition(lambda n: f"[{'1,' * n} 1].contains(context.input.amount)")
    limit("members of a set", members, 99_000, 500_000, "100000 commas")
    linear("members of a set", members, 80_000)


class EventService(BaseHTTPRequestHandler):
    """Answers /large/N with an event of N MiB, /lines/N with one of N lines, and /many/N with N small ones."""

    def do_POST(self) -> None:
        _, kind, count = self.path.split("/")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        bodies: dict[str, Iterable[bytes]] = {
            "large": itertools.chain([b"data: "], text(int(count)), [b"\n\n"]),
            "lines": itertools.chain(itertools.repeat(b"data: x\n" * 1000, int(count) // 1000), [b"\n"]),
            "many": itertools.repeat(b'data: {"id": 1}\n\n' * 1000, int(count) // 1000),
        }
        with contextlib.suppress(ConnectionError):
            self.wfile.writelines(bodies[kind])

    def log_message(self, *_: object) -> None:
        pass


def events(origin: str) -> None:
    def stream(kind: str) -> Callable[[int], Run]:
        def run(count: int) -> Run:
            definition = TOOL.replace("https://example.test", f"{origin}/{kind}/{count}") + "  events: true"
            return matimo("run", "t", "--events", "--tools", save("tool.yaml", definition))

        return run

    limit("MiB of one event", stream("large"), 49, 4_096, "over the limit")
    limit("lines of one event", stream("lines"), 100_000, 10**10, "over the limit")
    linear("events", stream("many"), 80_000)


class Service(BaseHTTPRequestHandler):
    """Answers /plain/N and /gzip/N with N MiB, and never says how much is coming."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        _, encoding, size = self.path.split("/")
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        if encoding == "gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with contextlib.suppress(ConnectionError), contextlib.ExitStack() as stack:
            body = stack.enter_context(gzip.open(self.wfile, "wb", 1)) if encoding == "gzip" else self.wfile
            body.writelines(text(int(size)))

    def log_message(self, *_: object) -> None:
        pass


def text(mebibytes: int) -> Iterator[bytes]:
    return itertools.repeat(b"x" * MIB, mebibytes)


def calls(origin: str) -> None:
    def tool(path: str) -> str:
        rest = "  body: {value: '{value}'}\nparameters: {value: {type: any}}"
        return save("tool.yaml", TOOL.replace("https://example.test", origin + path) + rest)

    def call(path: str, *arguments: Iterable[bytes]) -> Run:
        return matimo("run", "t", "--tools", tool(path), "--args", "-", stdin=itertools.chain(*arguments))

    def command(mebibytes: int) -> Run:
        script = f"yes {'x' * 999} | head -c {mebibytes * MIB}"
        definition = f"name: t\nexecution: {{type: command, command: sh, args: [-c, '{script}']}}"
        return matimo("run", "t", "--yes", "--tools", save("tool.yaml", definition))

    def deep(levels: int) -> Run:
        return call("/plain/0", [b'{"value":%s}' % nested(levels).encode()])

    limit("MiB of arguments", lambda n: call("/plain/0", [b'{"value":"'], text(n), [b'"}']), 99, 4_096, "100 MiB")
    limit("nested arguments", deep, 100, 120, "100 levels")
    expect("nested arguments, 1000000", deep(10**6), 1, "recursion limit")
    limit("MiB of reply", lambda n: call(f"/plain/{n}", [b"{}"]), 49, 4_096, "50 MiB")
    limit("MiB of gzipped reply", lambda n: call(f"/gzip/{n}", [b"{}"]), 49, 4_096, "50 MiB")
    limit("MiB of command output", command, 49, 1 << 20, "50 MiB")

    def serve(mebibytes: int) -> Run:
        client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "c", "version": "1"}}
        opening = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
        large = '\n{"jsonrpc":"2.0","id":2,"method":"ping","params":{"_meta":{"text":"'
        after = b'"}}}\n{"jsonrpc":"2.0","id":3,"method":"ping"}\n'
        lines = itertools.chain([(opening + large).encode()], text(mebibytes), [after])
        return matimo("mcp", "--tools", tool("/plain/0"), stdin=lines)

    expect("MiB of MCP message, 15", serve(15), 0, '"id":2,"result"', '"id":3,"result"')
    expect("MiB of MCP message, 64", serve(64), 0, "-32600", '"id":3,"result"')


def mcp_servers(origin: str) -> None:
    program = ["--", sys.executable, limit_mcp_server.__file__]

    def listing(tools: int, pages: int, description_bytes: int = 1) -> Run:
        with tempfile.TemporaryDirectory(dir=".") as out:
            sizes = map(str, [tools, pages, description_bytes])
            return matimo("import", "mcp", "--out", out, "--tool", "t0", *program, *sizes)

    def sending(what: str, server: str = "stdio") -> Callable[[int], Run]:
        return lambda count: matimo("run", "t0", "--yes", "--tools", server, f"send={what}", f"count={count}")

    limit("an MCP server's tools", lambda n: listing(n, 1), 10_000, 10_001, "10000 tools")
    limit("pages of an MCP server's tools", lambda n: listing(1, n), 1_000, 10**9, "1000 pages")
    limit("pages of 1 MB of tools", lambda n: listing(10, n, 100_000), 50, 1_000, "52428800 bytes")
    for server in ["stdio", "json", "events"]:
        matimo("import", "mcp", "--out", server, *(program if server == "stdio" else ["--url", f"{origin}/{server}"]))
        limit(f"MiB of an MCP result over {server}", sending("text", server), 49, 4_096, "52428800")
        expect(f"nesting of an MCP result over {server}, 100", sending("nesting", server)(100), 0)
    # A message that can't be read is skipped, except where it is the whole response.
    matimo("import", "mcp", "--out", "hasty", "--timeout", "3000", *program)
    for server, words in [("hasty", "timed out"), ("json", "MCP server"), ("events", "MCP server")]:
        expect(f"nesting of an MCP result, {server}, 1000000", sending("nesting", server)(10**6), 1, words)
    expect("MiB of numbers in an MCP result, 4", sending("numbers")(4), 0)
    limit("MiB between an MCP server's messages", sending("noise"), 1, 4_096, "52428800 bytes")
    expect("MiB of an MCP server's stderr, 2048", sending("stderr")(2_048), 0)
    expect("an MCP server's notifications of 100 kB, 2000", sending("notifications")(2_000), 0)
    limit("answers that an MCP server leaves unread", sending("requests", "hasty"), 16, 500, "timed out")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        definitions()
        references()
        descriptions()
        policies()
        for handler, cases in [(Service, calls), (EventService, events), (limit_mcp_server.Remote, mcp_servers)]:
            with ThreadingHTTPServer(("127.0.0.1", 0), handler) as service:
                threading.Thread(target=service.serve_forever, daemon=True).start()
                cases(f"http://127.0.0.1:{service.server_port}")
                service.shutdown()
    sys.exit(f"{len(failures)} failed: {'; '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
