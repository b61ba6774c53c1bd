#!/usr/bin/env python3
"""Fuzzes one target with libFuzzer, on stable Rust. It needs a C++ compiler.

usage: fuzz/run.py checker|openapi|resolver|swagger|template [SECONDS [LIBFUZZER OPTIONS]]

Seeds come from the project's tools and tests. The corpus and any findings are kept in target/fuzz/TARGET.
To repeat a finding: FUZZ_TARGET=checker cargo run -p matimo-fuzz FILE
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUSTFLAGS = (
    "--cfg fuzzing -Cdebug-assertions -Coverflow-checks -Cpasses=sancov-module"
    " -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters"
    " -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares"
)
# No input this small has reason to take longer, or more memory.
BOUNDS = ["-max_len=8192", "-timeout=5", "-rss_limit_mb=1024"]


def read(*globs: str) -> Iterator[str]:
    return (file.read_text() for glob in globs for file in sorted(ROOT.glob(glob)))


def definitions() -> Iterator[str]:
    yield from read("tools/**/*.yaml", "tests/tools/**/*.yaml", "matimo-spec/tests/checker/*.yaml")
    for cases in read("matimo-spec/tests/checker/cases/*.txt"):
        for case in re.split(r"(?m)^=== .*\n", re.sub(r" #~ .*", "", cases)):
            execution = "" if "execution" in case else "execution: {type: command, command: ls}\n"
            yield f"name: t\n{case}{execution}"


def descriptions() -> Iterator[str]:
    head = "openapi: 3.1.0\ninfo: {title: Shop}\n"
    yield from read("matimo-openapi/tests/suite/*.yaml")
    for source in read("matimo-openapi/tests/suite/*.rs"):
        for literal in re.findall(r'(?s)"((?:[^"\\]|\\.)*)"', source):
            text = literal.replace("\\n", "\n").replace('\\"', '"')
            if text.startswith("swagger:"):
                yield text
            elif "paths:" in text:
                yield head + text
            elif text.startswith("{schema:"):
                for media in ("application/json", "multipart/form-data", "application/x-www-form-urlencoded"):
                    yield f"{head}paths:\n  /a:\n    post:\n      requestBody:\n        content: {{{media}: {text}}}"


def swagger_descriptions() -> Iterator[str]:
    """Among all descriptions these are so few that the Swagger reader would get little of the time."""
    yield from (text for text in descriptions() if re.search(r"(?m)^swagger:", text))
    head = "swagger: '2.0'\nhost: shop.test\npaths:\n  /a:\n    post:\n"
    for text in descriptions():
        for media in re.findall(r"(?s)content: \{application/json: \{(schema:.*)\}\}$", text):
            yield f"{head}      parameters: [{{name: b, in: body, {media}}}]\n      responses: {{200: {{{media}}}}}"
            yield f"{head}      parameters: [{{name: f, in: formData, {media}}}, {{name: q, in: query, {media}}}]"


def templates() -> Iterator[str]:
    for definition in definitions():
        for value in re.findall(r"(?m): '?([^'\n]*\{\w+\}[^'\n]*)", definition):
            yield re.sub(r"\{[a-z_]+\}", "{id}", value)


SEEDS = {
    "checker": definitions,
    "openapi": descriptions,
    "resolver": definitions,
    "swagger": swagger_descriptions,
    "template": templates,
}


def dictionary(target: str) -> str:
    """The words that the code under test knows, as keys and as values."""
    sources = read(f"matimo-{'openapi' if target in ('openapi', 'swagger') else 'spec'}/src/**/*.rs")
    words = {word for source in sources for word in re.findall(r'"([\w$/+.-]{2,40})"', source, re.ASCII)}
    symbols = ["{{", "}}", "{id}", "{API_KEY}", "&a ", "*a", "<<: ", "://"]
    return "".join(f'"{word}"\n' for word in [*symbols, *sorted(words), *(f"{word}: " for word in sorted(words))])


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(__doc__)
    target, seconds, options = sys.argv[1], "".join(sys.argv[2:3]) or "300", sys.argv[3:]
    # With a target named, build scripts and macros are not instrumented.
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    build = ["cargo", "build", "--release", "--package", "matimo-fuzz", "--target", host]
    subprocess.run(build, cwd=ROOT, env={**os.environ, "RUSTFLAGS": RUSTFLAGS}, check=True)

    folder = ROOT / "target/fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(sorted(set(SEEDS[target]()))):
        (folder / f"corpus/seed-{number}").write_text(seed)
    (folder / "words").write_text(dictionary(target))
    fuzzer = ROOT / "target" / host / "release/matimo-fuzz"
    command = [str(fuzzer), "corpus", "-dict=words", f"-max_total_time={seconds}", *BOUNDS, *options]
    sys.exit(subprocess.run(command, cwd=folder, env={**os.environ, "FUZZ_TARGET": target}).returncode)


if __name__ == "__main__":
    main()
