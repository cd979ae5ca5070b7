"""Grades the generated sound and leaking notebooks, and prints what was caught and what the probe cost.

Run it from the repository's root: python -m benchmarks.probe [--seed N] [--models N] [PART OF A NAME]
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.support.generated_notebooks import cases, grade_cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", type=int, default=2, help="how many models each split and way gets")
    options = parser.parse_args()
    chosen = [case for case in cases(options.models, options.seed) if options.only in case.name]
    started, verdicts, runs, shares = time.monotonic(), defaultdict(Counter), defaultdict(list), []
    with tempfile.TemporaryDirectory() as folder:
        for graded in grade_cases(Path(folder), chosen, options.seed):
            case, probe = graded.case, graded.probe
            verdicts[case.way if case.leaks else "All sound notebooks"][graded.verdict] += 1
            verdicts["All leaking notebooks"][graded.verdict] += case.leaks
            runs[probe.outcome].append(probe.runs)
            shares += [graded.seconds / graded.first_run_seconds] * bool(probe.runs)
            if graded.verdict != ("fail" if case.leaks else "pass"):
                print(
                    f"{case.name}: {graded.verdict} after {probe.runs} more runs. {graded.message}",
                    flush=True,
                )
    print("\n| Notebooks | `fail` | `review` | `pass` |\n|---|---|---|---|")
    for way, counts in sorted(verdicts.items()):
        print(f"| {way} | {counts['fail']} | {counts['review']} | {counts['pass']} |")
    print("\n| The probe's outcome | Notebooks | Further runs, median | Most |\n|---|---|---|---|")
    for outcome, counts in sorted(runs.items()):
        print(f"| {outcome} | {len(counts)} | {statistics.median(counts):g} | {max(counts)} |")
    if shares:
        print(f"\nA probed notebook took a median of {statistics.median(shares):.1f} times its first run.")
    print(f"{len(chosen)} notebooks in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
