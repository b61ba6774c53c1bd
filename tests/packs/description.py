"""A strict reader of OpenAPI and Google Discovery descriptions: whatever one does not declare is a problem."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote

from jsonschema import Draft202012Validator


class Description:
    def __init__(self, text):
        document = json.loads(text, object_hook=as_json_schema)
        self.document = from_discovery(document) if "discoveryVersion" in document else document

    def resolve(self, node):
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self.document
            for key in keys:
                node = node[key]
        return node

    def operation(self, request):
        """The operation with the most literal path that fits, its parameters, and the path's values."""
        for path in sorted(self.document["paths"], key=lambda path: path.count("{")):
            item = self.document["paths"][path]
            operation = item.get(request.method.lower())
            if not operation or not request.path.startswith(path.split("{")[0]):
                continue
            server = (item.get("servers") or self.document["servers"])[0]["url"]
            parameters = [self.resolve(parameter) for parameter in operation.get("parameters", [])]
            pattern = re.escape(path)
            names = re.findall(r"\{(.+?)\}", path)
            for name in names:
                spans = any(it["name"] == name and it.get("x-multi-segment") for it in parameters)
                pattern = pattern.replace(re.escape(f"{{{name}}}"), "(.+)" if spans else "([^/]+)")
            if server.rstrip("/") == request.origin and (found := re.fullmatch(pattern, request.path)):
                return operation, parameters, dict(zip(names, map(unquote, found.groups()), strict=True))
        return None

    def problems(self, request):
        found = self.operation(request)
        if not found:
            return [f"no operation is {request.method} {request.origin}{request.path}"]
        operation, parameters, in_path = found
        problems = []
        for place, pairs in [("path", {name: [value] for name, value in in_path.items()}), ("query", request.query)]:
            declared = [parameter for parameter in parameters if parameter["in"] == place]
            schema = {
                "properties": {it["name"]: it["schema"] for it in declared if not it.get("deprecated")},
                "required": [it["name"] for it in declared if it.get("required")],
                "additionalProperties": False,
            }
            problems += self.validate(place, schema, self.typed(pairs, schema))
        body = self.resolve(operation.get("requestBody", {}))
        if request.content_type is None:
            return problems + ["body: it is missing"] * body.get("required", False)
        if request.content_type not in body.get("content", {}):
            return [*problems, f"body: it can't be {request.content_type}"]
        schema = self.resolve(body["content"][request.content_type]["schema"])
        value = self.typed(request.body, schema) if request.is_form else request.body
        return problems + self.validate("body", schema, value)

    def typed(self, pairs, schema):
        """The JSON that a query or form stands for. A list repeats its key, so a comma in one is a mistake."""
        values = {}
        for key, texts in pairs.items():
            kind = self.resolve(schema["properties"].get(key, {})).get("type")
            if kind == "array":
                values[key] = texts[0] if "," in texts[0] else texts
                continue
            values[key] = texts[0] if len(texts) == 1 else texts
            if kind in ("integer", "number", "boolean"):
                with suppress(ValueError):
                    values[key] = json.loads(texts[0])
        return values

    def validate(self, place, schema, value):
        validator = Draft202012Validator({**schema, "components": self.document["components"]})
        return [f"{place}{error.json_path[1:]}: {error.message:.200}" for error in validator.iter_errors(value)]

    def reply_facts(self, request, field):
        """What the description says of a successful reply's field, or `None` if it describes no fields."""
        responses = self.operation(request)[0]["responses"]
        replies = [self.resolve(reply) for status, reply in responses.items() if status.startswith("2")]
        schemas = [reply.get("content", {}).get("application/json", {}).get("schema", {}) for reply in replies]
        if not any("properties" in schema or "items" in schema for schema in self.variants(schemas)):
            return None
        for key in field.path:
            parents, forms = schemas, self.variants(schemas)
            inner = [it.get("items") if key is None else it.get("properties", {}).get(key) for it in forms]
            schemas = list(filter(None, inner))
        schemas = list(self.variants(schemas))
        kinds = [schema.get("type", []) for schema in schemas]
        kinds = {kind for some in kinds for kind in (some if isinstance(some, list) else [some])}
        choices = {choice for schema in schemas for choice in schema.get("enum", [])} - {None}
        facts = {
            "present": field.kind in kinds and not (field.choices and choices and choices != set(field.choices)),
            "always": all(self.requires(parent, key) for parent in filter(None, parents)) and "null" not in kinds,
            "nullable": "null" in kinds,
        }
        return {fact for fact, holds in facts.items() if holds}

    def requires(self, schema, key):
        """Whether every object that fits the schema has this key."""
        schema = self.resolve(schema)
        forms = schema.get("oneOf", []) + schema.get("anyOf", [])
        return (
            key in schema.get("required", [])
            or schema.get("type") == "null"
            or any(self.requires(part, key) for part in schema.get("allOf", []))
            or (bool(forms) and all(self.requires(form, key) for form in forms))
        )

    def variants(self, schemas):
        for schema in map(self.resolve, schemas):
            yield schema
            for keyword in ("oneOf", "anyOf", "allOf"):
                yield from self.variants(schema.get(keyword, []))


def as_json_schema(node):
    """Applies GitHub's newest version, spells `nullable` as JSON Schema does, and closes objects."""
    for change in node.pop("x-github-breaking-changes", []):
        if isinstance(change["patch"], dict):
            node = merged(node, change["patch"])
    if node.get("type") == "object" and node.get("properties"):
        node.setdefault("additionalProperties", False)
    if node.get("nullable") is True:
        return {"anyOf": [node, {"type": "null"}]}
    return node


def merged(target, patch):
    """A JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    if target.get("anyOf", [None])[-1] == {"type": "null"} and "anyOf" not in patch:
        return {"anyOf": [merged(target["anyOf"][0], patch), {"type": "null"}]}
    changed = {key: merged(target.get(key), value) for key, value in patch.items() if value is not None}
    return {key: value for key, value in target.items() if key not in patch} | changed


def from_discovery(discovery):
    """The same description as OpenAPI."""
    discovery = json.loads(json.dumps(discovery).replace('"$ref": "', '"$ref": "#/components/schemas/'))
    paths, resources = {}, [discovery]
    while resources:
        resource = resources.pop()
        resources += resource.get("resources", {}).values()
        for method in resource.get("methods", {}).values():
            operation = {"parameters": [], "responses": {"200": json_content(method.get("response", {}))}}
            if "request" in method:
                operation["requestBody"] = json_content(method["request"])
            for name, it in method.get("parameters", {}).items():
                schema = {key: it[key] for key in ("type", "enum", "pattern") if key in it}
                schema = {"type": "array", "items": schema} if it.get("repeated") else schema
                operation["parameters"].append({**it, "name": name, "in": it["location"], "schema": schema})
            paths.setdefault("/" + method["flatPath"], {})[method["httpMethod"].lower()] = operation
    return {"servers": [{"url": discovery["rootUrl"]}], "paths": paths, "components": {"schemas": discovery["schemas"]}}


def json_content(schema):
    return {"content": {"application/json": {"schema": schema}}}
