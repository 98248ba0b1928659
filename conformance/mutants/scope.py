"""Which mutants of a reference count, and why some cannot be caught. FORMAT.toml says both."""

import hashlib
import json
import subprocess
import tomllib
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass(frozen=True)
class Mutant:
    name: str
    """As cargo-mutants knows it, with a line and a column."""
    place: str
    """`FILE: FUNCTION`, where FILE is below `src`."""
    change: str
    """`FILE: replace < with > in FUNCTION`."""
    ordinal: int
    """Which of the mutants with this change it is, from 1."""

    @property
    def key(self) -> str:
        """A name that outlasts edits to other functions."""
        return f"{self.change} #{self.ordinal}"

    def rank(self, seed: int) -> bytes:
        return hashlib.sha256(f"{seed} {self.key}".encode()).digest()


def all_mutants(tree: Path, format_name: str) -> list[Mutant]:
    command = ["cargo", "mutants", "--package", f"wireproof-{format_name}", "--list", "--json"]
    listing = subprocess.run(command, cwd=tree, check=True, stdout=subprocess.PIPE).stdout
    seen: Counter[str] = Counter()
    mutants = []
    for entry in json.loads(listing):
        file = entry["file"].split("/src/", 1)[1]
        function = (entry["function"] or {}).get("function_name", "")
        change = file + ": " + entry["name"].split(": ", 1)[1]
        seen[change] += 1
        mutants.append(Mutant(entry["name"], f"{file}: {function}", change, seen[change]))
    return mutants


def covers(pattern: str, mutant: Mutant) -> bool:
    """A pattern is `FILE` or `FILE: FUNCTION`, and `*` stands for any text."""
    whole = pattern if ": " in pattern else f"{pattern}: *"
    return fnmatchcase(mutant.place, whole.replace("[", "[[]"))


class Scope:
    def __init__(self, tree: Path, format_name: str) -> None:
        self.file = tree / f"conformance/mutants/{format_name}.toml"
        entries = tomllib.loads(self.file.read_text("utf-8"))
        self.outside = [code for entry in entries.get("outside", []) for code in entry["code"]]
        self.reasons: dict[str, str] = {
            mutant: entry["why"]
            for entry in entries.get("survivor", [])
            for mutant in entry["mutants"]
        }
        self.everything = all_mutants(tree, format_name)
        self.mutants = [
            mutant
            for mutant in self.everything
            if not any(covers(pattern, mutant) for pattern in self.outside)
        ]

    def reason(self, mutant: Mutant) -> str | None:
        return self.reasons.get(mutant.key) or self.reasons.get(mutant.change)

    def stale_entries(self) -> list[str]:
        names = {name for mutant in self.mutants for name in (mutant.key, mutant.change)}
        return [name for name in self.reasons if name not in names] + [
            pattern
            for pattern in self.outside
            if not any(covers(pattern, mutant) for mutant in self.everything)
        ]
