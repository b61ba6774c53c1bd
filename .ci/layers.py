#!/usr/bin/env python3
"""Checks the runtime's structure: no two modules import each other, and its core stays small."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "matimo-runtime" / "src"
MAX_CORE_LINES = 8_000
MODULE = re.compile(r"^((?:#\[.*\]\n)*)(?:pub(?:\(\w+\))? )?mod (\w+);", re.MULTILINE)


def files(file: Path, *, optional: bool) -> Iterator[Path]:
    """The file and those of its modules; those behind a feature only if `optional`."""
    yield file
    for attributes, name in MODULE.findall(file.read_text()):
        if optional or "cfg(" not in attributes:
            alone = file.with_name(f"{name}.rs")
            yield from files(alone if alone.exists() else file.parent / name / "mod.rs", optional=optional)


def without_tests(file: Path) -> str:
    return file.read_text().split("#[cfg(test)]\nmod tests {")[0]


def imports(file: Path) -> Iterator[str]:
    """The first name after each `crate::`, outside comments, macros' expansions and tests."""
    code = re.sub(r"//.*", "", without_tests(file))
    for group, name in re.findall(r"(?<![$\w])crate::(?:\{([^;]*)\};|(\w+))", code):
        yield from [name] if name else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^}]*\}", "", group))


def main() -> int:
    root = SOURCE / "lib.rs"
    modules = {name for _, name in MODULE.findall(root.read_text())}
    graph: dict[str, set[str]] = {name: set() for name in modules}
    problems = []
    for file in set(files(root, optional=True)) - {root}:
        owner = file.relative_to(SOURCE).parts[0].removesuffix(".rs")
        names = set(imports(file)) - {owner}
        graph[owner] |= names & modules
        if hidden := sorted(names - modules):
            problems.append(f"{file.relative_to(SOURCE)} takes {hidden} from the root, which hides their module")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        problems.append(f"modules import each other: {' <- '.join(error.args[1])}")
    lines = sum(len(file.read_text().splitlines()) for file in files(root, optional=False))
    print(f"{len(modules)} modules; {lines} lines without features")
    if lines >= MAX_CORE_LINES:
        problems.append(f"the runtime without features must stay under {MAX_CORE_LINES} lines")
    print(*sorted(problems), sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
