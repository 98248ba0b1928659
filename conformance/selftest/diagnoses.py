"""Counts the planted faults that get exactly one diagnosis, with the right rule.

    python3 conformance/selftest/diagnoses.py jjson-c tdbin-go
    python3 conformance/selftest/diagnoses.py --triples 20

`--triples` plants three faults at once in the Python TDBIN codec, and expects three diagnoses.
WIREPROOF names the binary. The status is 1 if fewer than nine in ten are right.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from measure import HERE, run

PYTHON_CODEC = [sys.executable, str(HERE / "../planted/tdbin.py")]


def singles(subject: str, scratch: Path, options: list[str]) -> Iterator[bool]:
    program = scratch / subject
    subprocess.run([HERE / subject / "build", program], check=True)
    for fault in tomllib.loads((HERE / subject / "faults.toml").read_text())["fault"]:
        if fault["kind"] != "tuned":
            continue
        diagnoses = run(subject, program, options, FAULT=fault["name"])["diagnoses"]
        rules = [diagnosis["rule"] for diagnosis in diagnoses]
        is_right = rules == [fault["rule"]]
        verdict = "right" if is_right else "WRONG" if rules else "missed"
        print(f"{verdict:7} {fault['name']:32} {fault['rule']:24}", *rules, flush=True)
        # A fault that no case catches has nothing to diagnose. measure.py counts those.
        if rules:
            yield is_right


def triples(count: int, scratch: Path, options: list[str]) -> Iterator[bool]:
    faults = subprocess.check_output([*PYTHON_CODEC, "--list"], text=True).split()
    program = scratch / "codec"
    chooser = random.Random(1)
    while count:
        command = [*PYTHON_CODEC, *chooser.sample(faults, 3)]
        # Two faults may edit the same line.
        if subprocess.run(command, input=b"", capture_output=True, check=False).returncode:
            continue
        program.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        program.chmod(0o755)
        rules = [diagnosis["rule"] for diagnosis in run("tdbin", program, options)["diagnoses"]]
        print(len(rules), *command[2:], *rules, flush=True)
        count -= 1
        yield len(rules) == 3


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("subjects", nargs="*")
    parser.add_argument("--triples", type=int, default=0, help="how many to try")
    parser.add_argument("--option", action="append", default=[], help="a word to add to `run`")
    args = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        trials = {name: singles(name, Path(scratch), args.option) for name in args.subjects}
        if args.triples:
            trials["three at once"] = triples(args.triples, Path(scratch), args.option)
        for name, trial in trials.items():
            results = list(trial)
            print(f"{name}: {sum(results)} of {len(results)} right")
            passed &= 10 * sum(results) >= 9 * len(results)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
