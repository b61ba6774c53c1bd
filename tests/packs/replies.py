"""The fields that a pack's tools expect in their replies."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml
from calls import TOOLS

PAGING_POINTERS = {
    "items": "array",
    "next": "string",
    "has_more": "boolean",
    "incomplete": "boolean",
    "total": "integer",
    "total_pages": "integer",
}
ALWAYS_SENT = {
    pack: set(names)
    for pack, names in tomllib.loads(Path(__file__).with_name("always_sent.toml").read_text(encoding="utf-8")).items()
}


@dataclass(frozen=True)
class Field:
    # From the top of the reply. `None` is an array's item.
    path: tuple
    kind: str
    # Such as `Issue.user`, or from the tool's name if it is in no shared type.
    name: str
    is_required: bool = False
    is_nullable: bool = False
    choices: tuple = ()


@cache
def shared_types(pack):
    return yaml.safe_load((TOOLS / pack / "types.yaml").read_text(encoding="utf-8"))["$defs"]


def output_fields(pack, schema, name, path=(), is_required=False, within=()):
    """Each field of an output schema. A type that holds itself is entered once."""
    owner = name
    if "$ref" in schema:
        owner = schema["$ref"].rpartition("/")[2]
        schema = shared_types(pack)[owner] | schema
    if path:
        choices = tuple(schema.get("enum", ()))
        yield Field(path, schema["type"], name, is_required, schema.get("nullable", False), choices)
    if owner in within:
        return
    for key, inner in schema.get("properties", {}).items():
        required = key in schema.get("required", [])
        yield from output_fields(pack, inner, f"{owner}.{key}", (*path, key), required, (*within, owner))
    if "items" in schema:
        yield from output_fields(pack, schema["items"], f"{owner}[]", (*path, None), False, (*within, owner))


def reply_fields(tool):
    """What a tool expects in a reply: its typed output, and whatever its paging reads."""
    fields = list(output_fields(tool.pack, tool.definition.get("output_schema", {}), tool.name))
    pagination = tool.definition["execution"].get("pagination", {})
    for key, kind in PAGING_POINTERS.items():
        path = tuple(pagination.get(key, "").split("/")[1:])
        if path and all(field.path != path for field in fields):
            fields.append(Field(path, kind, f"{tool.name}.{key}"))
    # No one is shown a step's schema, and its handler reads `null` as absent.
    return [replace(field, is_nullable=True) for field in fields] if tool.is_step else fields


def field_problems(pack, findings):
    """
    `findings` pairs the fields of all of a pack's replies with what its service publishes about each: a set of
    `present`, `always` and `nullable`. A shared type may have an optional field that only some replies do.
    """
    known = {field.name for field, facts in findings if "present" in facts}
    problems, excused = set(), ALWAYS_SENT.get(pack, set())
    for field, facts in findings:
        if field.name not in known:
            problems.add(f"{field.name} is in no reply as {field.kind}")
        if field.is_required and "always" not in facts:
            problems.add(f"{field.name} is not always sent")
        if "nullable" in facts and not field.is_nullable and field.name not in excused and field.path[-1] is not None:
            problems.add(f"{field.name} may be null")
    expected = {f"{name} is not always sent" for name in excused}
    return sorted(problems - expected) + sorted(f"no longer: {problem}" for problem in expected - problems)
