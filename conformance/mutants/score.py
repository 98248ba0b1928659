"""Measures how many mutants of a reference the corpus catches. See docs/figures.md#mutation-score."""

import argparse
import json
import math
import os
import re
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from scope import Mutant, Scope
from trial import Result, Trials, copy_checkout

ROOT = Path(__file__).resolve().parents[2]
FORMATS = ["tdbin", "tsvz", "jjson"]
GOAL_PERCENT = 90


def shard(text: str) -> tuple[int, int]:
    index, count = map(int, text.split("/"))
    if not 1 <= index <= count:
        raise ValueError(text)
    return index, count


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutation-score", description=__doc__)
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("--seed", type=int, default=1, help="picks the sample (default: 1)")
    parser.add_argument("--count", type=int, default=120, help="viable mutants (default: 120)")
    parser.add_argument("--shard", type=shard, default=(1, 1), metavar="I/N", help="one share")
    parser.add_argument("--only", default="", metavar="REGEX", help="mutants so named, no others")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every result")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--list", action="store_true", help="print the mutants in scope, and stop")
    mode.add_argument("--again", type=Path, metavar="FILE", help="try the survivors of a run")
    mode.add_argument("--sum", type=Path, nargs="+", metavar="FILE", help="add up shards' results")
    return parser.parse_args()


def load(file: Path) -> list[Result]:
    return [Result(**entry) for entry in json.loads(file.read_text("utf-8"))]


def sample(trials: Trials, queue: list[Mutant], count: int) -> list[Result]:
    """Takes mutants from the queue until `count` of them have compiled."""
    results: list[Result] = []
    while queue and (lacking := count - sum(it.outcome != "unviable" for it in results)):
        results += trials.run(queue[:lacking])
        queue = queue[lacking:]
    return results


def measure(args: argparse.Namespace) -> list[Result]:
    index, shards = args.shard
    tree = ROOT / f"target/mutants/{index}"
    copy_checkout(ROOT, tree)
    scope = Scope(tree, args.format)
    queue = [mutant for mutant in scope.mutants if re.search(args.only, mutant.key)]
    if args.again:
        survivors = {it.key for it in load(args.again) if it.outcome == "survived"}
        queue = [mutant for mutant in queue if mutant.key in survivors]
    queue = sorted(queue, key=lambda mutant: mutant.rank(args.seed))[index - 1 :: shards]
    trials = Trials(tree, os.environ["WIREPROOF"], args.format, scope.everything)
    if not trials.passes_unmutated():
        sys.exit("The reference has to pass before it is mutated.")
    results = sample(trials, queue, math.ceil(args.count / shards))
    reasons = {mutant.key: scope.reason(mutant) for mutant in queue}
    for result in results:
        if result.outcome == "survived":
            result.note = reasons[result.key]
    return results


def summarise(format_name: str, results: list[Result]) -> bool:
    survivors = [result for result in results if result.outcome == "survived"]
    for survivor in survivors:
        print(f"{survivor.mutant}\n    {survivor.key}\n    {survivor.note or 'UNEXPLAINED'}")
    tally = Counter(result.outcome for result in results)
    viable = tally["caught"] + tally["survived"]
    percent = 100 * tally["caught"] / max(viable, 1)
    print(
        f"{format_name}: {tally['caught']} of {viable} viable mutants caught ({percent:.1f}%);",
        f"{sum(it.note is None for it in survivors)} of {len(survivors)} survivors unexplained;",
        f"{tally['unviable']} did not compile",
    )
    return percent >= GOAL_PERCENT


def list_scope(format_name: str) -> bool:
    scope = Scope(ROOT, format_name)
    print("\n".join(mutant.key for mutant in scope.mutants))
    print(f"{len(scope.mutants)} of {len(scope.everything)} mutants are in scope", file=sys.stderr)
    stale = scope.stale_entries()
    for entry in stale:
        print(f"{scope.file.name}: nothing matches {entry!r}", file=sys.stderr)
    return not stale


def main() -> bool:
    args = arguments()
    if args.list:
        return list_scope(args.format)
    results = [it for file in args.sum for it in load(file)] if args.sum else measure(args)
    if args.json:
        args.json.write_text(json.dumps([asdict(it) for it in results], indent=1) + "\n", "utf-8")
    return summarise(args.format, results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
