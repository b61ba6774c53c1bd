"""Our packs beside the Python SDK's: its users find their tools here."""

import os
import re
import tomllib
import unittest
from importlib.util import find_spec
from pathlib import Path

import yaml
from calls import TOOLS, matimo

CORPUS = Path(os.environ["CORPUS"])
PROVIDERS = ["github", "gmail", "hubspot", "mailchimp", "microsoft", "notion", "postgres", "slack", "twilio"]


def definitions(root):
    """Each tool by name, as written, but with the credentials that it turns out to need."""
    found = {}
    for file in root.rglob("definition.yaml"):
        written = yaml.safe_load(file.read_text(encoding="utf-8"))
        if "execution" in written:
            checked = matimo("show", written["name"], "--tools", root)
            names = {parameter["name"] for parameter in checked["parameters"]}
            parameters = {name: it for name, it in (written.get("parameters") or {}).items() if name in names}
            found[written["name"]] = {**written, "parameters": parameters, "credentials": checked["credentials"]}
    return found


def variables_in_code(provider):
    """The credentials that a pack of function tools reads in its Python, which no definition lists."""
    files = Path(find_spec(f"matimo_{provider}").origin).parent.rglob("*.py")
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    return set(re.findall(rf"""["'](?:MATIMO_)?({provider.upper()}_[A-Z_]+)["']""", code))


def variables(tool):
    return {name.removeprefix("MATIMO_") for name in tool["credentials"]}


def requires_approval(tool):
    return tool.get("requires_approval", tool["execution"].get("method") == "DELETE")


def differences(theirs, ours):
    """Whatever could stop a call that worked, or let one through that used to ask."""
    for name, parameter in theirs["parameters"].items():
        if name not in ours["parameters"]:
            yield f"has no {name}"
        elif ours["parameters"][name]["type"] != parameter["type"]:
            yield f"takes {name} as {ours['parameters'][name]['type']}"
    for name, parameter in ours["parameters"].items():
        if parameter.get("required") and not theirs["parameters"].get(name, {}).get("required"):
            yield f"needs {name}"
    yield from (f"does not read {name}" for name in variables(theirs) - variables(ours))
    if requires_approval(theirs) != requires_approval(ours):
        words = {True: "requires approval", "model": "requires approval for a model", False: "requires no approval"}
        yield words[requires_approval(ours)]


class Switching(unittest.TestCase):
    maxDiff = None

    def test_every_tool_has_a_counterpart(self):
        deliberate = tomllib.loads(Path(__file__).with_name("differences.toml").read_text(encoding="utf-8"))
        for provider in PROVIDERS:
            theirs, ours = definitions(CORPUS / provider), definitions(TOOLS / provider)
            with self.subTest(provider):
                if not any(map(variables, theirs.values())):
                    in_code = variables_in_code(provider)
                    self.assertTrue(in_code)
                    self.assertEqual(in_code.difference(*map(variables, ours.values())), set())
                self.assertEqual(theirs.keys() - ours.keys(), set())
                found = {name: sorted(differences(tool, ours[name])) for name, tool in theirs.items()}
                listed = {name: sorted(entries) for name, entries in deliberate.get(provider, {}).items()}
                self.assertEqual({name: entries for name, entries in found.items() if entries}, listed)
