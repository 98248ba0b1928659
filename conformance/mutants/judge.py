"""The only test that a mutant meets: the corpus, run by a wireproof that is not mutated.

usage: judge.py WIREPROOF FORMAT CASES SUBJECT

cargo starts this as the runner of SUBJECT. It fails if a case fails or warns.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CAUGHT = "caught by "
UNJUDGED = 3
# Cases come in order of topic, so a thin slice of them all meets most mutants sooner.
SLICE = ["--shard", "1/12"]
# No standard operation adds or rotates a part, so these cases use the reference's own.
ROTATION = str(Path(__file__).with_name("tsvz-rotation.toml"))


def runs(format_name: str, cases: str) -> list[tuple[list[str], list[str]]]:
    """The options of each run, for wireproof and for the subject."""
    corpus = ["--vectors", cases]
    if format_name != "tsvz":
        return [(corpus, [])]
    revised, original = [*corpus, "--draft", "revised"], [*corpus, "--draft", "original"]
    follow_revised = ["--x-draft", "revised"]
    rotation = ["--vectors", ROTATION]
    return [(original + SLICE, []), (revised, follow_revised), (original, []), (rotation, [])]


def objection(command: list[str], subject: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        status = subprocess.run([*command, "--json", str(report), "--", *subject], check=False)
        if status.returncode == UNJUDGED:
            return "the first requests (unusable)"
        results = json.loads(report.read_text("utf-8"))["results"]
    wrong = [result for result in results if result["outcome"] not in ("pass", "skip")]
    return f"{wrong[0]['id']} ({wrong[0]['outcome']})" if wrong else None


def main() -> int:
    wireproof, format_name, cases, subject = sys.argv[1:5]
    command = [wireproof, "run", format_name, "--require", "all"]
    command += ["--fail-fast", "--jobs", "1", "--timeout", "20"]
    for options, subject_options in runs(format_name, cases):
        if found := objection(command + options, [subject, format_name, *subject_options]):
            print(CAUGHT + found)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
