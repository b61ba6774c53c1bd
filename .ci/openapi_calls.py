"""Checks imported tools against Prism, a mock that validates requests by the description.

Usage: openapi_calls.py MATIMO PRISM DESCRIPTION...
The variable SAMPLE sets about how many operations of each description are called.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

Json = dict[str, Any]

MIN_EXPRESSED = 0.98
MAX_REFERENCES = 6
SAMPLE = int(os.environ.get("SAMPLE", "60"))
FORMATS = {
    "date": "2026-01-02",
    "date-time": "2026-01-02T03:04:05Z",
    "email": "someone@example.com",
    "uri": "https://example.com/a?b=c",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


class UnfillableError(Exception):
    """No value is known that fits a parameter."""


def matimo(*arguments: str | Path) -> Json:
    names = ("USERNAME", "PASSWORD", "TOKEN")
    credentials = {f"SAMPLE_{name}": f"sample-{name}" for name in names}
    command = [sys.argv[1], "--json", *arguments]
    done = subprocess.run(command, capture_output=True, env=credentials, check=False)
    if not done.stdout:
        sys.exit(f"{command} printed nothing: {done.stderr.decode()}")
    result: Json = json.loads(done.stdout)
    return result


def text(schema: Json) -> str:
    """Text that fits, with characters that need escaping wherever they are allowed."""
    if "pattern" not in schema:
        plain = "a b&c=d+%"[: schema.get("maxLength")]
        return FORMATS.get(schema.get("format", ""), plain.ljust(schema.get("minLength", 0), "x"))
    pattern = schema["pattern"]
    guess = re.sub(r"\((\w+)[|\w]*\)", r"\1", pattern.strip("^$"))
    guess = re.sub(r"\[(\w)[^]]*\]\{(\d+)\}", lambda it: it[1] * int(it[2]), guess)
    for candidate in (guess, schema.get("example", "a"), "1"):
        if re.search(pattern, candidate) and "\\" not in candidate:
            return str(candidate)
    raise UnfillableError


def value(schema: Json, everything: bool) -> Any:
    if "enum" in schema:
        return schema["enum"][-1]
    if "const" in schema:
        return schema["const"]
    if "oneOf" in schema:
        return value(schema["oneOf"][0], everything)
    match schema.get("type"):
        case "string" if schema.get("format") == "binary":
            return "aGVsbG8="
        case "string":
            return text(schema)
        case "integer" | "number":
            return schema.get("minimum", schema.get("maximum", schema.get("exclusiveMinimum", 0) + 1))
        case "boolean":
            return True
        case "array" if "items" in schema:
            return [value(schema["items"], everything)] * schema.get("minItems", 1)
        case "object" if "properties" in schema:
            return arguments(schema["properties"], everything)
    raise UnfillableError


def arguments(fields: Json, everything: bool) -> Json:
    filled = {}
    for name, schema in fields.items():
        try:
            if (everything and not schema.get("readOnly")) or schema.get("required"):
                filled[name] = value(schema, everything)
        except UnfillableError:
            if schema.get("required"):
                raise
    return filled


def inlined(node: Any, description: Json, open_refs: tuple[str, ...] = ()) -> Any:
    """The node without references, and without what makes Prism skip its checks."""
    if isinstance(node, list):
        return [inlined(item, description, open_refs) for item in node]
    if not isinstance(node, dict):
        return node
    if isinstance(ref := node.get("$ref"), str):
        target = description
        for key in ref.split("/")[1:]:
            target = target[key]
        if ref in open_refs:
            return {}
        return inlined(target, description, (*open_refs, ref))
    ignored = {"examples"} if "type" in node else {"examples", "nullable"}
    return {key: inlined(item, description, open_refs) for key, item in node.items() if key not in ignored}


def self_contained(node: Any, file: Path, depth: int = 0) -> Any:
    """A part of an imported file, with the shared types written out in it."""
    if isinstance(node, list):
        return [self_contained(item, file, depth) for item in node]
    if not isinstance(node, dict):
        return node
    own = {key: self_contained(it, file, depth) for key, it in node.items() if key not in ("$ref", "discriminator")}
    if not isinstance(ref := node.get("$ref"), str):
        return own
    if depth == MAX_REFERENCES:
        return own | {"type": "any"}
    name, _, pointer = ref.partition("#/$defs/")
    target = file.parent / name if name else file
    return self_contained(load(target)["$defs"][pointer], target, depth + 1) | own


@cache
def load(file: Path) -> Json:
    result: Json = yaml.safe_load(file.read_text(encoding="utf-8"))
    return result


def request_side(description: Json, label: str) -> Json:
    method, path = label.split(" ")
    item = description["paths"][path]
    operation = item[method.lower()]
    kept = {it: operation[it] for it in ("requestBody", "security") if it in operation}
    kept["parameters"] = item.get("parameters", []) + operation.get("parameters", [])
    kept["responses"] = {"204": {"description": "The request is valid."}}
    result: Json = inlined(kept, description)
    return result


@contextmanager
def prism(description: Json, operations: Json, folder: Path) -> Iterator[str]:
    """Serves only these operations, since all of GitHub's take long to load."""
    paths: Json = {}
    for label, operation in operations.items():
        method, path = label.split(" ")
        paths.setdefault(path, {})[method.lower()] = operation
    schemes = description["components"].get("securitySchemes", {})
    served = {
        "openapi": description["openapi"],
        "info": description["info"],
        "security": description.get("security", []),
        "components": {"securitySchemes": schemes},
        "paths": paths,
    }
    (folder / "served.json").write_text(json.dumps(served))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = folder / "prism.log"
    command = [sys.argv[2], "mock", "--no-multiprocess", "--host", "127.0.0.1"]
    command += ["--port", str(port), str(folder / "served.json")]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "Prism is listening" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Prism did not start: {log.read_text()}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def call(tool: Json, given: Json, server: str, folder: Path) -> Json:
    """Calls the tool with the mock in place of the real origin."""
    url = re.sub(r"^https://[^/]+", server, tool["execution"]["url"])
    if not url.startswith(server):
        sys.exit(f"{tool['name']} would not call the mock")
    file = folder / "tool.json"
    file.write_text(json.dumps(tool | {"execution": tool["execution"] | {"url": url}}))
    words = ["run", tool["name"], "--yes", "--args", json.dumps(given)]
    return matimo(*words, "--tools", file)


def check_calls(tool: Json, operation: Json, server: str, folder: Path) -> list[str]:
    """The kinds of call that ended as they should. Any other ends the run."""
    fields = tool.get("parameters", {})
    # Prism accepts keys that are not declared.
    declared = {it["name"] for it in operation["parameters"] if it["in"] == "query"}
    if (sent := set(tool["execution"].get("query_params", {}))) != declared:
        sys.exit(f"{tool['name']} sends the query keys {sent}, not {declared}")
    # A tool takes the properties of all forms of a union, so not every mix is valid.
    request = json.dumps(operation.get("requestBody"))
    if "x-www-form-urlencoded" in request:
        # Prism keeps only the last of a form's repeated keys, and so refuses any list.
        fields = {name: it for name, it in fields.items() if it.get("type") != "array"}
    if re.search(r'"(oneOf|anyOf)"', request):
        first = tool.get("requires_one_of", [{}])[0]
        needed = {name: it | {"required": True} for name, it in fields.items() if name in first.get("required", [])}
        tags = {name: values[0] for name, values in first.get("when", {}).items()}
        fillings = [arguments(fields | needed, everything=False) | tags]
    elif '"minProperties"' in request:
        fillings = [arguments(fields, everything=True)]
    else:
        fillings = [arguments(fields, everything) for everything in (False, True)]
    for given in fillings:
        if not (result := call(tool, given, server, folder))["success"]:
            sys.exit(f"{tool['name']} {given} was refused: {result['error']}")
    kinds = ["valid"] * len(fillings)
    body = tool["execution"].get("body")
    content = operation.get("requestBody", {}).get("content", {})
    media: Json = next(iter(content.values()), {})
    needed = media.get("schema", {}).get("required")
    if isinstance(body, dict) and needed:
        wrong = {"x" + it if it == needed[0] else it: body[it] for it in body}
        broken = tool | {"execution": tool["execution"] | {"body": wrong}}
        result = call(broken, fillings[0], server, folder)
        if result["success"] or result["error"]["details"].get("statusCode") != 422:
            sys.exit(f"{tool['name']} without `{needed[0]}` gave {result}")
        kinds.append("wrong")
    return kinds


def check_description(path: Path, folder: Path) -> None:
    out = folder / "tools"
    imported = matimo("import", "openapi", path, "--out", out, "--prefix", "sample")
    description = json.loads(path.read_text(encoding="utf-8"))
    methods = {"get", "put", "post", "delete", "patch", "head", "options", "trace"}
    total = sum(len(methods & set(item)) for item in description["paths"].values())
    checked = matimo("check", out)
    if checked["tools"] < MIN_EXPRESSED * total or checked["diagnostics"]:
        sys.exit(f"{path.name}: {total} operations, {checked}, {imported['skipped']}")

    files = [file for file in imported["files"] if file["operation"]][:: max(1, total // SAMPLE)]
    labels = [file["operation"] for file in files]
    operations = {label: request_side(description, label) for label in labels}
    kinds = []
    with prism(description, operations, folder) as server:
        for file, operation in zip(files, operations.values(), strict=True):
            written = load(Path(file["file"]))
            tool = {key: it for key, it in written.items() if key not in ("output_schema", "$defs")}
            tool["parameters"] = self_contained(tool.get("parameters", {}), Path(file["file"]))
            try:
                kinds += check_calls(tool, operation, server, folder)
            except UnfillableError:
                kinds.append("unfillable")
    print(
        f"{path.name}: {checked['tools']} of {total} operations expressed; "
        f"{kinds.count('valid')} calls passed the mock, "
        f"{kinds.count('wrong')} wrong ones failed it; "
        f"no arguments were found for {kinds.count('unfillable')} tools"
    )
    if kinds.count("valid") < len(files) / 2 or "wrong" not in kinds:
        sys.exit(f"{path.name}: too few calls were made")


if __name__ == "__main__":
    for name in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as scratch:
            check_description(Path(name), Path(scratch))
