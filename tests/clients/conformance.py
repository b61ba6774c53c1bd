"""Runs the official conformance suite, given as the first argument, against conformance_server.rs, the second."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from stand_ins import serve
from support import running_server

NOT_APPLICABLE = Path(__file__).with_name("conformance_not_applicable.yaml")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0"
WAV = b"RIFF\x24\x00\x00\x00WAVEfmt \xff"

# The suite calls tools by fixed names: what each one's service replies, and whether it asks first.
TOOLS = {
    "test_simple_text": (200, ("text/plain", b"Some text."), False),
    "test_image_content": (200, ("image/png", PNG), False),
    "test_audio_content": (200, ("audio/wav", WAV), False),
    "test_error_handling": (500, {"error": "on purpose"}, False),
    "test_elicitation": (200, {}, True),
    "test_input_required_result_elicitation": (200, {}, True),
    "test_input_required_result_request_state": (200, {"state": "state-ok"}, True),
    "test_input_required_result_tampered_state": (200, {}, True),
    "test_streaming_elicitation": (200, {}, True),
    "test_logging_tool": (200, {}, False),
}


def write_tools(folder):
    origin = serve(lambda _method, path, _body: TOOLS[path[1:].split("?")[0]][:2])
    for name, (_, _, asks) in TOOLS.items():
        definition = {
            "name": name,
            "description": "A tool that the conformance suite calls.",
            "parameters": {"message": {"type": "string"}},
            "requires_approval": asks,
            "execution": {"type": "http", "method": "GET", "url": f"{origin}/{name}?message={{message}}"},
        }
        (folder / f"{name}.yaml").write_text(json.dumps(definition))
    for name in ["test_tool_with_progress", "test_trigger_tool_change"]:
        definition = {"name": name, "description": "A handler.", "execution": {"type": "function", "code": "handler"}}
        (folder / f"{name}.yaml").write_text(json.dumps(definition))


def write_skill(folder):
    (folder / "references").mkdir(parents=True)
    (folder / "references" / "rules.md").write_text("Oldest first.")
    (folder / "SKILL.md").write_text(f"---\nname: {folder.name}\ndescription: Sort reports.\n---\nRead the rules.")


def run_suite(*arguments):
    command = [sys.argv[1], "server", f"--expected-failures={NOT_APPLICABLE}", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode != 0:
        sys.exit(ran.stdout + ran.stderr)
    return ran.stdout


with tempfile.TemporaryDirectory() as folder:
    write_tools(Path(folder))
    write_skill(Path(folder) / "triage")
    with running_server([sys.argv[2], folder], {}) as url:
        for revision in ["2025-06-18", "2025-11-25", "2026-07-28"]:
            report = run_suite(f"--url={url}", "--suite=all", f"--spec-version={revision}")
            scenarios = re.findall(r"^[✓✗] ([\w-]+):", report, re.MULTILINE)
            passed = [name for name in scenarios if f"- {name}\n" not in NOT_APPLICABLE.read_text()]
            assert "tools-call-with-progress" in passed, report
            print(f"{revision}: {len(passed)} scenarios passed: {', '.join(passed)}")
        for scenario in ["sep-2640-skills-directory", "sep-2640-skills-enumeration", "sep-2640-skills-manifest"]:
            print(scenario, re.search(r"Passed: [1-9].*", run_suite(f"--url={url}", f"--scenario={scenario}"))[0])
