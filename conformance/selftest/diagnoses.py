"""Counts the planted faults that get exactly one diagnosis, with the right rule.

    python3 conformance/selftest/diagnoses.py jjson-c tdbin-go
    python3 conformance/selftest/diagnoses.py --triples 20

A diagnosis is `right` if it names the fault's `rule`, and `also` if it names another that the
fault breaks. `--triples` plants three faults at once in the Python TDBIN codec, and expects
three diagnoses. WIREPROOF names the binary. The status is 1 if fewer than nine in ten
are one of those two.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import HERE, run

PYTHON_CODEC = [sys.executable, str(HERE / "../planted/tdbin.py")]


def singles(subject: str, scratch: Path, args: argparse.Namespace) -> Iterator[str]:
    program = scratch / subject
    subprocess.run([HERE / subject / "build", program], check=True)
    for fault in tomllib.loads((HERE / subject / "faults.toml").read_text())["fault"]:
        if fault["kind"] != "tuned" or args.round not in (None, fault["round"]):
            continue
        diagnoses = run(subject, program, args.option, FAULT=fault["name"])["diagnoses"]
        rules = [diagnosis["rule"] for diagnosis in diagnoses]
        # A fault that no case catches has nothing to diagnose. measure.py counts those.
        if not rules:
            continue
        if len(rules) > 1:
            verdict = "split"
        elif rules[0] == fault["rule"]:
            verdict = "right"
        else:
            verdict = "also" if rules[0] in fault.get("also", []) else "wrong"
        print(f"{verdict:7} {fault['name']:32} {fault['rule']:24}", *rules, flush=True)
        yield verdict


def triples(count: int, scratch: Path, options: list[str]) -> Iterator[str]:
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
        yield "right" if len(rules) == 3 else "split" if len(rules) > 3 else "joined"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("subjects", nargs="*")
    parser.add_argument("--round", type=int, help="only the faults of this round")
    parser.add_argument("--triples", type=int, default=0, help="how many to try")
    parser.add_argument("--option", action="append", default=[], help="a word to add to `run`")
    args = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        trials = {name: singles(name, Path(scratch), args) for name in args.subjects}
        if args.triples:
            trials["three at once"] = triples(args.triples, Path(scratch), args.option)
        for name, trial in trials.items():
            verdicts = Counter(trial)
            print(f"{name}:", ", ".join(f"{count} {it}" for it, count in verdicts.most_common()))
            passed &= 10 * (verdicts["right"] + verdicts["also"]) >= 9 * verdicts.total()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
