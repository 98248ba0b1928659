"""Counts the planted faults that get exactly one diagnosis, with the right rule.

    python3 conformance/selftest/diagnoses.py jjson-c tdbin-go
    python3 conformance/selftest/diagnoses.py --triples 20

A diagnosis is `right` if it names the fault's `rule`, and `also` if it names another that the
fault breaks. `--triples` plants three faults at once in the Python TDBIN codec, in `tdbin-go`
and in `tsvz-go`, and expects three diagnoses. WIREPROOF names the binary. The status is 1 if fewer
than nine in ten are one of those two.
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
from typing import Any

from measure import HERE, run

PYTHON_CODEC = [sys.executable, str(HERE / "../planted/tdbin.py")]


def built(subject: str, scratch: Path) -> tuple[Path, list[dict[str, Any]]]:
    """The subject's program, and its tuned faults."""
    program = scratch / subject
    subprocess.run([HERE / subject / "build", program], check=True)
    faults = tomllib.loads((HERE / subject / "faults.toml").read_text())["fault"]
    return program, [fault for fault in faults if fault["kind"] == "tuned"]


def singles(subject: str, scratch: Path, args: argparse.Namespace) -> Iterator[str]:
    program, faults = built(subject, scratch)
    for fault in faults:
        if args.round not in (None, fault["round"]):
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


def counted(faults: list[str], diagnoses: list[dict[str, str]]) -> str:
    rules = [diagnosis["rule"] for diagnosis in diagnoses]
    print(len(rules), *faults, *rules, flush=True)
    return "right" if len(rules) == 3 else "split" if len(rules) > 3 else "joined"


def python_triples(count: int, scratch: Path, options: list[str]) -> Iterator[str]:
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
        count -= 1
        yield counted(command[2:], run("tdbin", program, options)["diagnoses"])


def triples(subject: str, count: int, scratch: Path, options: list[str]) -> Iterator[str]:
    program, faults = built(subject, scratch)
    chooser = random.Random(1)
    for _ in range(count):
        names = [fault["name"] for fault in chooser.sample(faults, 3)]
        yield counted(names, run(subject, program, options, FAULT=",".join(names))["diagnoses"])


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
            trials["three in Python"] = python_triples(args.triples, Path(scratch), args.option)
            for name in ("tdbin-go", "tsvz-go"):
                trials[f"three in {name}"] = triples(name, args.triples, Path(scratch), args.option)
        for name, trial in trials.items():
            verdicts = Counter(trial)
            print(f"{name}:", ", ".join(f"{count} {it}" for it, count in verdicts.most_common()))
            passed &= 10 * (verdicts["right"] + verdicts["also"]) >= 9 * verdicts.total()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
