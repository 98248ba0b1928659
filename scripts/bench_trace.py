#!/usr/bin/env python3
"""Times `wireproof trace` against ripgrep on a generated tree of a million lines.

usage: scripts/bench_trace.py [WIREPROOF]

Without an argument it builds the release binary. It fails if tracing takes more than twice as long.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = 4000
LINES_PER_FILE = 250
LINES_PER_REFERENCE = 100
ROUNDS = 31
MOST = 2.0
PATTERN = r"\[(TDBIN|JJSON|TSVZ)-[A-Z0-9*-]+\]|§[0-9]+(\.[0-9]+)*"
WORDS = [
    "offset",
    "record",
    "length",
    "buffer",
    "column",
    "reader",
    "marker",
    "value",
    "state",
    "part",
]


def references() -> list[str]:
    texts = [
        (ROOT / f"vectors/catalogue/{name}.toml").read_text("utf-8")
        for name in ("tdbin", "tsvz", "jjson")
    ]
    ids = [rule["id"] for text in texts for rule in tomllib.loads(text)["rule"]]
    return [rule if rule.startswith("§") else f"[{rule}]" for rule in ids]


def make_tree(tree: Path) -> None:
    dice = random.Random(1)
    cited = references()
    for number in range(FILES):
        extension = ("rs", "py", "go", "ts")[number % 4]
        lines = [
            "    let {} = {}.{}({})?;".format(*dice.choices(WORDS, k=4))
            for _ in range(LINES_PER_FILE)
        ]
        for index in range(LINES_PER_FILE):
            if dice.randrange(LINES_PER_REFERENCE) == 0:
                lines[index] += f" // see {dice.choice(cited)}"
        if extension == "rs":
            lines[-50], lines[-49], lines[-1] = "#[cfg(test)]", "mod tests {", "}"
        path = (
            tree
            / f"package{number // 40}"
            / ("tests" if number % 5 == 0 else "src")
            / f"file{number}.{extension}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")
    (tree / ".gitignore").write_text("target/\n*.log\n")
    subprocess.run(["git", "init", "--quiet"], cwd=tree, check=True)


def seconds(command: list[str], tree: Path, output: Path) -> float:
    with output.open("wb") as file:
        start = time.perf_counter()
        subprocess.run(command, cwd=tree, stdout=file, check=True)
        return time.perf_counter() - start


def main() -> int:
    if len(sys.argv) < 2:
        subprocess.run(
            ["cargo", "build", "--quiet", "--release", "-p", "wireproof"], cwd=ROOT, check=True
        )
    binary = str(
        Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "target/release/wireproof"
    )
    commands = {
        "ripgrep": ["rg", "--no-config", "--line-number", PATTERN, "."],
        "trace": [binary, "trace"],
        "trace --json": [binary, "trace", "--json", "-"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_tree(folder / "tree")
        # The commands take turns, so that a busy moment slows all of them.
        rounds = [
            {
                name: seconds(command, folder / "tree", folder / name)
                for name, command in commands.items()
            }
            for _ in range(ROUNDS)
        ]
        found = len((folder / "ripgrep").read_bytes().splitlines())
        traced = sum(
            len(rule["references"])
            for rule in json.loads((folder / "trace --json").read_bytes())["rules"]
        )
    if found != traced:
        print(f"ripgrep found {found} references, and wireproof {traced}")
        return 1
    print(
        f"{FILES * LINES_PER_FILE} lines in {FILES} files, {found} references, medians of {ROUNDS} rounds"
    )
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:<13} {median * 1000:6.1f} ms  {median / medians['ripgrep']:.2f}x")
    return int(max(medians.values()) > MOST * medians["ripgrep"])


if __name__ == "__main__":
    sys.exit(main())
