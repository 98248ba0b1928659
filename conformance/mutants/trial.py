"""Runs cargo-mutants on a copy of the checkout, so that no mutant is ever left in it."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from judge import CAUGHT
from scope import Mutant

PROFILE = "--profile=mutants"
SUBJECT = "--example=references"
PACKAGE = "wireproof-harness"
# The judge stops a subject that hangs. This is only for a machine that has stalled.
STALLED_SECONDS = 1800


@dataclass
class Result:
    mutant: str
    key: str
    outcome: str
    """`caught`, `survived` or `unviable`."""
    note: str | None
    """The case that caught it, or the recorded reason why none can."""


def copy_checkout(checkout: Path, tree: Path) -> None:
    """Writes only what differs, so that cargo keeps its earlier work."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.check_output(command, cwd=checkout, text=True)
    names = {Path(name) for name in listing.split("\0") if (checkout / name).is_file()}
    for name in names:
        content, copy = (checkout / name).read_bytes(), tree / name
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    for copy in [*tree.glob("impl/**/*"), *tree.glob("vectors/**/*")]:
        if copy.is_file() and copy.relative_to(tree) not in names:
            copy.unlink()


class Trials:
    def __init__(
        self, tree: Path, wireproof: str, format_name: str, everything: list[Mutant]
    ) -> None:
        self.tree = tree
        self.everything = everything
        self.format_name = format_name
        judge = [sys.executable, str(tree / "conformance/mutants/judge.py"), wireproof]
        judge += [format_name, str(tree / "vectors/cases" / format_name)]
        self.cargo_options = [
            SUBJECT,
            f"--config=target.'cfg(all())'.runner={json.dumps(judge)}",
            f"--config=build.target-dir={json.dumps(str(tree / 'target'))}",
        ]

    def passes_unmutated(self) -> bool:
        command = ["cargo", "test", "--quiet", PROFILE, "--package", PACKAGE, *self.cargo_options]
        ran = subprocess.run(command, cwd=self.tree, check=False, stdout=subprocess.PIPE, text=True)
        if ran.returncode != 0:
            print(ran.stdout, file=sys.stderr)
        return ran.returncode == 0

    def run(self, mutants: list[Mutant]) -> list[Result]:
        output = self.tree / "mutants.out"
        # `--re` lets some kinds of mutant through, but `--iterate` skips all that are listed as done.
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        others = set(self.everything) - set(mutants)
        (output / "caught.txt").write_text("".join(f"{it.name}\n" for it in others), "utf-8")
        command = ["cargo", "mutants", "--in-place", "--baseline=skip", "--no-shuffle", PROFILE]
        command += [f"--package=wireproof-{self.format_name}", f"--test-package={PACKAGE}"]
        command += [f"--timeout={STALLED_SECONDS}", "--iterate", "--caught", "--unviable"]
        command += [f"--cargo-arg={option}" for option in self.cargo_options]
        subprocess.run(command, cwd=self.tree, check=False, stdout=sys.stderr)
        outcomes = json.loads((output / "outcomes.json").read_text("utf-8"))["outcomes"]
        by_name = {outcome["scenario"]["Mutant"]["name"]: outcome for outcome in outcomes}
        results = []
        for mutant in mutants:
            outcome = by_name[mutant.name]
            log = (output / outcome["log_path"]).read_text("utf-8", "replace")
            results.append(result(mutant, outcome["summary"], log))
        return results


def result(mutant: Mutant, summary: str, log: str) -> Result:
    if summary == "Unviable":
        return Result(mutant.name, mutant.key, "unviable", None)
    if summary == "MissedMutant":
        return Result(mutant.name, mutant.key, "survived", None)
    # A judge that broke down must not count as one that objected.
    case = re.search(f"^{CAUGHT}(.*)$", log, re.MULTILINE)
    if case is None:
        raise RuntimeError(f"{mutant.name} was not judged:\n{log}")
    return Result(mutant.name, mutant.key, "caught", case[1])
