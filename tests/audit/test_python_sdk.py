"""Each of the two SDKs verifies the other's audit log. Run by .ci/audit."""

import json
import os
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from matimo.policy.audit_sink import JsonlFileSink, canonical_json, redact_secrets, verify_audit_log

TOOL = {
    "name": "take",
    "description": "Takes anything.",
    "parameters": {"data": {"type": "object", "description": "Anything."}},
    "execution": {"type": "command", "command": "true"},
}


def awkward_data():
    rng = random.Random(14)
    doubles = (struct.unpack("d", rng.randbytes(8))[0] for _ in range(500))
    floats = [rng.uniform(-1, 1) * 10 ** rng.randint(-12, 24) for _ in range(500)]
    return {
        "floats": [
            2.0,
            -0.0,
            1e-4,
            9.9e-5,
            1e-5,
            9e-6,
            1e-7,
            1e16,
            1e22,
            5e-324,
            *floats,
            *(x for x in doubles if x - x == 0),
        ],
        "integers": [0, -(2**63), 2**64 - 1],
        "text": "".join(map(chr, range(0x100))) + "\u2028\ufeff🦀",
        "\uff5e": {"b": None, "B": True, "": [], "🦀": {}, "\uff5e": 1, "apiKey": "sk-1"},
    }


class Logs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.folder / "audit.jsonl"
        (self.folder / "tools").mkdir()
        (self.folder / "tools/take.yaml").write_text(json.dumps(TOOL))
        self.configure("")

    def configure(self, more):
        (self.folder / "matimo.toml").write_text(f"[audit]\nfile = 'audit.jsonl'\narguments = true\n{more}")

    def matimo(self, *arguments, stdin=None):
        command = [os.environ["MATIMO"], *arguments, "--json"]
        ran = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, text=True, check=False)
        return json.loads(ran.stdout)

    def take(self, data, *flags):
        return self.matimo("run", "take", "--args", "-", *flags, stdin=json.dumps({"data": data}))

    def events(self):
        return [json.loads(line)["event"] for line in self.log.read_bytes().splitlines()]

    def assert_both_accept(self, entries):
        theirs = verify_audit_log(self.log)
        self.assertEqual((theirs.valid, theirs.entries), (True, entries), theirs)
        self.assertEqual(self.matimo("audit", "verify", self.log).get("entries"), entries)

    def test_python_accepts_ours(self):
        data = awkward_data()
        # A large float with many digits may be a rounded integer, so it is not a valid argument.
        data["floats"] = [x for x in data["floats"] if abs(x) < 2**53] + [1e16, 1e23, -1.5e300]
        self.assertEqual(self.take(data, "--yes").get("error"), None)
        self.assertEqual(self.take({})["error"]["code"], "APPROVAL_REQUIRED")
        self.assert_both_accept(3)
        self.assertIn(canonical_json({"data": redact_secrets(data)}).encode(), self.log.read_bytes())

    def test_python_accepts_ours_after_a_crash_and_a_rotation(self):
        self.take({}, "--yes")
        with self.log.open("a") as log:
            log.write('{"event":{"agentId":"a')
        self.take({})
        self.assert_both_accept(4)
        self.configure("rotate_at_bytes = 1")
        self.take({})
        self.assert_both_accept(2)

    def test_each_continues_the_others_log(self):
        for _ in range(2):
            JsonlFileSink(self.log).write({"type": "tools:reloaded", "metadata": awkward_data()})
            self.take({})
        self.assert_both_accept(4)

    def test_both_name_the_same_bad_line(self):
        sink = JsonlFileSink(self.log)
        for count in range(3):
            sink.write({"loaded": count})
        self.log.write_text(self.log.read_text().replace('"loaded":1', '"loaded":7'))
        ours = self.matimo("audit", "verify", self.log)["error"]["details"]["line"]
        self.assertEqual((ours, verify_audit_log(self.log).line), (2, 2))

    @unittest.skipUnless(os.environ.get("CONFORMANCE"), "needs Matimo's conformance files")
    def test_conformance(self):
        root = Path(os.environ["CONFORMANCE"])
        chain = json.loads((root / "audit/hash-chain.json").read_text())
        self.log.write_text("".join(json.dumps(entry["expected"]) + "\n" for entry in chain["entries"]))
        self.assert_both_accept(len(chain["entries"]))

        self.take(dict.fromkeys(chain["secretKeys"], "shown"), "--yes")
        self.take("not an object")
        executed, failed = self.events()[-2:]
        redacted = {key: value == chain["redacted"] for key, value in executed["arguments"]["data"].items()}
        self.assertEqual(redacted, chain["secretKeys"])
        shapes = json.loads((root / "events/execution-events.json").read_text())["events"]
        for event in (executed, failed):
            self.assertLessEqual(set(shapes[event["type"]]["required"]), set(event))
