"""Counts the faults in a self-test subject that a default `wireproof run` catches.

    python3 conformance/selftest/measure.py jjson-c --round 2
    python3 conformance/selftest/measure.py --sound

A subject is a folder here, named FORMAT-LANGUAGE, with a `build` script and a `faults.toml`.
WIREPROOF names the binary. The status is 1 if a sound subject fails, or a fault is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
FAILURES = ("fail", "crash", "timeout")

Json = dict[str, Any]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    everyone = sorted(path.parent.name for path in HERE.glob("*/faults.toml"))
    parser.add_argument("subjects", nargs="*", default=everyone, help="all of them by default")
    parser.add_argument("--sound", action="store_true", help="run each legal style, and no fault")
    parser.add_argument("--kind", default="tuned", help="the kind of fault (default: tuned)")
    parser.add_argument("--round", type=int, help="only the faults of this round")
    parser.add_argument("--fault", action="append", help="only this fault (repeatable)")
    parser.add_argument("--option", action="append", default=[], help="a word to add to `run`")
    return parser.parse_args()


def run(subject: str, program: Path, options: list[str], **switches: str) -> Json:
    """The JSON report of a run with these switches in the subject's environment."""
    wireproof = os.environ.get("WIREPROOF", HERE / "../../target/release/wireproof")
    report = program.with_suffix(".json")
    command = [wireproof, "run", subject.split("-")[0], "--json", report, *options, "--", program]
    ended = subprocess.run(
        command, env=os.environ | switches, capture_output=True, text=True, check=False
    )
    if ended.returncode not in (0, 1):
        sys.exit(f"{subject} with {switches} could not be judged:\n{ended.stderr}")
    return dict(json.loads(report.read_text()))


def failures(report: Json, outcomes: tuple[str, ...] = FAILURES) -> list[str]:
    return [result["id"] for result in report["results"] if result["outcome"] in outcomes]


def check_styles(subject: str, program: Path, styles: list[str], options: list[str]) -> bool:
    passed = True
    for style in styles:
        failed = failures(run(subject, program, options, STYLE=style))
        print(f"{'FAILED' if failed else 'passed':7} {subject} {style}", *failed[:5], flush=True)
        passed &= not failed
    return passed


def count_faults(subject: str, program: Path, faults: list[Json], options: list[str]) -> bool:
    caught: Counter[int] = Counter()
    for fault in faults:
        report = run(subject, program, ["--fail-fast", *options], FAULT=fault["name"])
        failed, warned = failures(report), failures(report, ("warn",))
        # Some faults of durability break only a SHOULD, for which a warning is the verdict.
        is_caught = bool(failed or warned and fault["kind"] == "durability")
        caught[fault["round"]] += is_caught
        verdict = "caught" if failed else "warned" if warned else "MISSED"
        print(f"{verdict:7} {fault['name']:36}", *(failed or warned)[:1], flush=True)
    for number, planted in sorted(Counter(fault["round"] for fault in faults).items()):
        print(f"{subject}, round {number}: {caught[number]} of {planted} faults caught")
    return caught.total() == len(faults)


def measure(subject: str, scratch: Path, args: argparse.Namespace) -> bool:
    program = scratch / subject
    subprocess.run([HERE / subject / "build", program], check=True)
    listed = tomllib.loads((HERE / subject / "faults.toml").read_text())
    # A failure counts as a catch only if the subject has none while no fault is on.
    styles = ["", *listed["styles"]] if args.sound else [""]
    if not check_styles(subject, program, styles, args.option):
        return False
    faults = [
        fault
        for fault in listed["fault"]
        if fault["kind"] == args.kind
        and args.round in (None, fault["round"])
        and (not args.fault or fault["name"] in args.fault)
    ]
    return args.sound or count_faults(subject, program, faults, args.option)


def main() -> int:
    args = arguments()
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(subject, Path(scratch), args) for subject in args.subjects]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
