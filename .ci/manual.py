#!/usr/bin/env python3
"""Runs the manual's YAML through the checker, and follows the tutorial in a new crate.

usage: manual.py PATH/TO/matimo

A block whose first line is a comment with a path is that file, beside the page's other such blocks. Any other
YAML block is a definition, or the part of one that is missing from `SAMPLE`. A `yaml,invalid` block must fail.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PATH_COMMENT = re.compile(r"(?:#|//) (\S+\.(?:yaml|rs))\n")
SAMPLE = {
    "name": "sample",
    "description": "A sample.",
    "execution": "{type: http, method: POST, url: 'https://api.example'}",
}


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def completed(text: str) -> str:
    def has(key: str) -> bool:
        return re.search(f"^{re.escape(key)}:", text, re.MULTILINE) is not None

    is_tool = not has("type") and (has("parameters") or not has("$defs"))
    return text + "".join(f"{key}: {value}\n" for key, value in SAMPLE.items() if is_tool and not has(key))


def trees(page: Path) -> Iterator[tuple[dict[str, str], bool]]:
    """Each set of files that the page shows, and whether it should be valid."""
    named = {}
    for language, flags, text in BLOCK.findall(page.read_text()):
        path = PATH_COMMENT.match(text)
        if language == "yaml" and path and not flags:
            named[path[1]] = completed(text)
        elif language == "yaml":
            yield {"sample.yaml": completed(text)}, not flags
    if named:
        yield named, True


def yaml_problems(matimo: str, page: Path) -> Iterator[str]:
    for files, is_valid in trees(page):
        with tempfile.TemporaryDirectory() as folder:
            # Types and provider files are checked only beside a tool.
            for name, text in ({"beside.yaml": completed("name: beside\n")} | files).items():
                write(Path(folder, name), text)
            done = subprocess.run([matimo, "check", folder], capture_output=True, text=True, check=False)
        # A fragment in the wrong place would be one unknown key, with nothing under it checked.
        passes = done.returncode == 0 and "unknown key" not in done.stderr
        if passes != is_valid or done.returncode not in (0, 1):
            yield f"{page.relative_to(PROJECT)}: {done.stdout}{done.stderr}"


def follow_tutorial() -> None:
    """The tutorial's `main` calls a real service, so it is built and not run."""
    env = os.environ | {
        "MATIMO": str(PROJECT),
        "CARGO_TARGET_DIR": str(PROJECT / "target" / "outside"),
        "CARGO_PROFILE_DEV_DEBUG": "false",
    }
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder, "triage")
        for language, _, text in BLOCK.findall((PROJECT / "docs" / "tutorial.md").read_text()):
            if language == "sh":
                subprocess.run(["bash", "-ec", text], cwd=folder, env=env, check=True)
                shutil.copy(PROJECT / "Cargo.lock", crate)
            elif path := PATH_COMMENT.match(text):
                write(crate / path[1], text)
        subprocess.run(["cargo", "test", "--quiet", "--test", "triage"], cwd=crate, env=env, check=True)


def main() -> int:
    pages = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
    problems = [problem for page in pages for problem in yaml_problems(sys.argv[1], page)]
    listed = (PROJECT / "docs" / "SUMMARY.md").read_text() + "(SUMMARY.md)"
    problems += [f"docs/SUMMARY.md does not list {page.name}" for page in pages[1:] if f"({page.name})" not in listed]
    print(*problems, sep="\n")
    if not problems:
        follow_tutorial()
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
