"""Each HubSpot request against the one that HubSpot's own SDK makes from the same values."""

import inspect
import json
import re
import unittest
from dataclasses import replace
from typing import get_args, get_type_hints
from urllib.parse import parse_qs, unquote

import httpx
from calls import http_tools
from hubspot_sdk import HubSpot, omit
from replies import field_problems, reply_fields

OURS, THE_SDKS = "2026-09", "2026-03"
VERBS = {("GET", 0): "list", ("POST", 0): "create", ("GET", 1): "get", ("PATCH", 1): "update", ("DELETE", 1): "delete"}


class Sent(BaseException):
    """Carries the request out, past the SDK's handling of errors."""


def intercept(request):
    raise Sent(request)


CRM = HubSpot(access_token="token", http_client=httpx.Client(transport=httpx.MockTransport(intercept))).crm


def counterpart(request):
    """The SDK's function for a request, and the values in its path."""
    _, _, family, _, kind, *rest = map(unquote, request.path.split("/"))
    match family, rest:
        case "pipelines" | "properties", []:
            return getattr(CRM, family).list, {"object_type": kind}
        case "objects", [from_id, "associations", "default", to_type, to_id]:
            names = ["from_object_type", "from_object_id", "to_object_type", "to_object_id"]
            return CRM.associations.create, dict(zip(names, [kind, from_id, to_type, to_id], strict=True))
        case "objects", ["search"]:
            return CRM.objects.generic_objects.search, {"object_type": kind}
    own = getattr(CRM.objects, {"0-3": "deals"}.get(kind, kind), None)
    function = getattr(own or CRM.objects.generic_objects, VERBS[request.method, len(rest)])
    values = dict(zip(inspect.signature(function).parameters, rest, strict=False))
    return function, values if own else values | {"object_type": kind}


def made_by_the_sdk(request):
    function, values = counterpart(request)
    parameters = inspect.signature(function).parameters
    pairs = {key: texts[0].split(",") if "," in texts[0] else texts for key, texts in request.query.items()}
    values |= {re.sub("([A-Z])", r"_\1", key).lower(): it for key, it in (pairs | (request.body or {})).items()}
    # The SDK requires lists that the guides leave out.
    missing = {name: omit for name, it in parameters.items() if it.default is it.empty}
    try:
        function(**missing | values)
    except Sent as sent:
        [made] = sent.args
    path, _, query = made.url.raw_path.decode().replace(THE_SDKS, OURS).partition("?")
    origin, body = f"{made.url.scheme}://{made.url.host}", json.loads(made.content or "null")
    return made.method, origin, unquote(path), parse_qs(query), body


def declarations(model, path):
    """The fields of the SDK's models at this path."""
    if path[0] is None or not hasattr(model, "model_fields"):
        rest = path[path[0] is None :]
        return [it for inner in get_args(model) for it in declarations(inner, rest)] if rest else []
    fields = [it for name, it in model.model_fields.items() if (it.alias or name) == path[0]]
    if path[1:] in [(), (None,)]:
        return fields
    return [inner for it in fields for inner in declarations(it.annotation, path[1:])]


def facts(model, path):
    found = declarations(model, path)
    return ({"present"} if found else set()) | ({"always"} if all(it.is_required() for it in found) else set())


class HubSpotSdk(unittest.TestCase):
    maxDiff = None

    def check(self, request):
        ours = request.method, request.origin, unquote(request.path), request.query, request.body
        self.assertEqual(ours, made_by_the_sdk(request))

    def test_hubspot(self):
        tools, findings = http_tools("hubspot"), []
        for tool in tools:
            with self.subTest(tool.name):
                for request in tool.requests:
                    self.check(request)
                reply = get_type_hints(counterpart(tool.requests[0])[0])["return"]
                findings += [(field, facts(reply, field.path)) for field in reply_fields(tool)]
                self.assertEqual(declarations(reply, ("no_such_field",)), [])
        self.assertEqual(field_problems("hubspot", findings), [])

        listing = next(tool for tool in tools if tool.name == "hubspot-list-deals").requests[0]
        for change in [{"query": {"count": ["1"]}}, {"query": {"properties": ["a", "b"]}}]:
            self.assertRaises((AssertionError, TypeError), self.check, replace(listing, **change))
        requests = sum(len(tool.requests) for tool in tools)
        print(f"hubspot's SDK: {requests} requests of {len(tools)} tools, and {len(findings)} fields")
