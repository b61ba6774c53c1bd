"""The requests that a pack's HTTP tools send, from dry runs over their examples and each parameter's values."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml

TOOLS = Path("tools")
SETTINGS = {"TWILIO_ACCOUNT_SID": "AC" + "1" * 32, "MAILCHIMP_SERVER_PREFIX": "us6"}


@dataclass(frozen=True)
class Request:
    method: str
    origin: str
    path: str
    query: dict[str, list[str]]
    content_type: str | None
    # JSON, or for a form, each key's values.
    body: object

    @property
    def is_form(self):
        return self.content_type == "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Tool:
    pack: str
    name: str
    definition: dict
    requests: list[Request]
    is_step: bool


def matimo(*arguments):
    done = subprocess.run([os.environ["MATIMO"], *arguments, "--json"], capture_output=True, env=SETTINGS, text=True)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    return json.loads(done.stdout)


@cache
def http_tools(pack):
    """A function tool sends only through these: its private steps, or other tools of its pack."""
    tools = []
    for file in sorted((TOOLS / pack).rglob("*.yaml")):
        definition = yaml.safe_load(file.read_text(encoding="utf-8"))
        if definition.get("execution", {}).get("type") == "http":
            requests = [dry_run(file, definition["name"], arguments) for arguments in argument_sets(definition)]
            tools.append(Tool(pack, definition["name"], definition, requests, is_step(file)))
    assert tools, f"{pack} has no HTTP tools"
    return tools


def is_step(file):
    return file.parent.name == "steps"


def dry_run(file, name, arguments):
    source = ["--tools", file] if is_step(file) else ["--pack", file.parts[1]]
    sent = matimo("run", name, *source, "--args", json.dumps(arguments), "--dry-run")["data"]
    url, body = urlsplit(sent["url"]), sent.get("body")
    content_type = sent["headers"].get("content-type", "").split(";")[0] or None
    if content_type == "application/x-www-form-urlencoded":
        body = parse_qs(body, keep_blank_values=True)
    query = parse_qs(url.query, keep_blank_values=True)
    return Request(sent["method"], f"{url.scheme}://{url.netloc}", url.path, query, content_type, body)


def argument_sets(definition):
    """The examples, and then the first of them with each sample of each parameter in turn."""
    parameters = definition.get("parameters", {})
    sets = [example["params"] for example in definition.get("examples", [])]
    sets = sets or [{name: samples(schema)[0] for name, schema in parameters.items() if schema.get("required")}]
    first = sets[0]
    for name, schema in parameters.items():
        is_shown = any(name in arguments for arguments in sets)
        # No text can be made up for a pattern or a path.
        if is_shown and ("pattern" in schema or "path_segments" in schema):
            continue
        values = samples(schema)
        assert values or is_shown, f"{definition['name']} needs an example that has `{name}`"
        sets += [{**first, name: value} for value in values]
    return sets


def samples(schema):
    """Every choice and both bounds. What may stand in an object is left to the examples."""
    if "enum" in schema:
        return schema["enum"]
    match schema["type"]:
        case "boolean":
            values = [True, False]
        case "number" | "integer":
            values = [schema[bound] for bound in ("min", "max") if bound in schema] or [1]
        case "string":
            values = [schema.get("example", "a@example.com")]
        case "array":
            values = [[item, item] for item in samples(schema["items"])] if "items" in schema else []
        case _:
            values = []
    return values + [None] * schema.get("nullable", False)
