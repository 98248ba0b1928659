#!/usr/bin/env python3
"""Measures the processor time that guided search, blind search and AFL++ take to a fault.

The subject is conformance/selftest/jjson-c, with each fault made to abort so that AFL++ sees it.
Guided search and AFL++ start from the stored cases. A trial has one core, ends at its first
finding, and is charged for all its processes from their start. It needs Linux and AFL++.
WIREPROOF names a binary to use in place of target/release/wireproof.
"""

import argparse
import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUBJECT = ROOT / "conformance/selftest/jjson-c"
ENGINES = ("guided", "blind", "afl")
LONGEST_SEED = 4096
AFL_SETTINGS = (
    "BENCH_UNTIL_CRASH",
    "I_DONT_CARE_ABOUT_MISSING_CRASHES",
    "NO_AFFINITY",
    "NO_UI",
    "SKIP_CPUFREQ",
)


@dataclass
class Trial:
    fault: str
    engine: str
    seed: int
    found: bool = False
    seconds: float = 0


def tree_seconds(process: int) -> float:
    """The processor time of a process and of all below it, living or waited for."""
    try:
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(child) for listed in lists for child in listed.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(tree_seconds, children))


def run(command: list[str | Path], variables: dict[str, str], limit: float) -> tuple[int, float]:
    """The exit status and the processor time of a command, which is interrupted at the limit."""
    process = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
    seconds = 0.0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        seconds = max(seconds, tree_seconds(process.pid))
        if seconds >= limit:
            process.send_signal(signal.SIGINT)
            return process.wait(), seconds
        time.sleep(min(0.02 + seconds / 50, 0.5))
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    return process.returncode, max(seconds, ended[2].ru_utime + ended[2].ru_stime)


def prepare(wireproof: str, work: Path) -> None:
    instrumented = os.environ | {"CC": "afl-clang-fast", "AFL_QUIET": "1"}
    subprocess.run([SUBJECT / "build", work / "blind"], check=True)
    subprocess.run([SUBJECT / "build", work / "guided"], env=instrumented, check=True)
    subprocess.run([SUBJECT / "build", work / "afl", "afl"], env=instrumented, check=True)
    subprocess.run(
        [wireproof, "export", "--format", "jjson", work / "export"],
        stdout=subprocess.DEVNULL,
        check=True,
    )
    # Of a family, guided search takes the first member.
    paths = [
        path for name in ("input.bin", "input-0000.bin") for path in (work / "export").rglob(name)
    ]
    (work / "seeds").mkdir()
    for number, seed in enumerate(sorted({path.read_bytes() for path in paths})):
        if 0 < len(seed) <= LONGEST_SEED:
            (work / "seeds" / str(number)).write_bytes(seed)


def measure(trial: Trial, wireproof: str, work: Path, limit: float) -> Trial:
    variables = {"FAULT": trial.fault, "FAULT_ABORTS": "1"}
    subject, out = work / trial.engine, Path(tempfile.mkdtemp(dir=work))
    if trial.engine == "afl":
        # AFL++ passes over a seed that crashes, so the seeds are tried first.
        status, trial.seconds = run([subject, *(work / "seeds").iterdir()], variables, limit)
        trial.found = status == -signal.SIGABRT
        if not trial.found:
            variables |= {f"AFL_{name}": "1" for name in AFL_SETTINGS}
            command: list[str | Path] = [
                "afl-fuzz",
                "-s",
                str(trial.seed),
                "-t",
                "10000",
                "-i",
                work / "seeds",
                "-o",
                out,
                subject,
            ]
            status, trial.seconds = run(command, variables, limit)
            trial.found = any(out.glob("default/crashes/id*"))
    else:
        options = [
            "--seed",
            str(trial.seed),
            "--time",
            "100000",
            "--timeout",
            "60",
            "--jobs",
            "1",
            "--fail-fast",
        ]
        folders: list[str | Path] = ["--out", out / "findings", "--corpus", out / "corpus"]
        command = [wireproof, "fuzz", "jjson", *options, *folders, "--", subject]
        status, trial.seconds = run(command, variables, limit)
        trial.found = any(out.glob("findings/*"))
    if not trial.found and trial.seconds < limit:
        raise SystemExit(f"{trial} ended early, with status {status}")
    print(json.dumps(asdict(trial)), flush=True)
    return trial


def summarise(trials: list[Trial], kind: str) -> None:
    for engine in dict.fromkeys(trial.engine for trial in trials):
        own = [trial for trial in trials if trial.engine == engine]
        found = sum(trial.found for trial in own)
        median = statistics.median(trial.seconds for trial in own)
        bound = "" if 2 * found > len(own) else "over "
        print(
            f"{kind} faults, {engine}: {found} of {len(own)} trials found; median {bound}{median:.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", help="names or kinds (deep, tuned) [default: all]")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--limit", type=float, default=60, help="processor seconds for one trial")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="trials side by side")
    arguments = parser.parse_args()
    planted = tomllib.loads((SUBJECT / "faults.toml").read_text())["fault"]
    wanted = set(arguments.faults)
    kinds = {
        it["name"]: it["kind"] for it in planted if not wanted or wanted & {it["name"], it["kind"]}
    }
    wireproof = os.environ.get("WIREPROOF") or str(ROOT / "target/release/wireproof")
    trials = [
        Trial(fault, engine, seed)
        for seed in arguments.seeds
        for fault in kinds
        for engine in arguments.engines
    ]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        prepare(wireproof, Path(folder))
        trials = list(
            pool.map(lambda trial: measure(trial, wireproof, Path(folder), arguments.limit), trials)
        )
    for kind in dict.fromkeys(kinds.values()):
        summarise([trial for trial in trials if kinds[trial.fault] == kind], kind)


if __name__ == "__main__":
    main()
