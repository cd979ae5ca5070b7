"""Audits the model-labelled notebooks of tests/judge/audit/cases, and prints how many it got right.

Run it from the repository's root: python -m benchmarks.audit_accuracy
"""

import tempfile
from collections import Counter
from pathlib import Path

import nbformat

from autograder.course.config import Limits
from autograder.workflows.audit.running import audit_notebooks, find_notebooks
from tests.support.audit_cases import cases


def main() -> None:
    by_name = {case.path.stem: case for case in cases()}
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, case in by_name.items():
            nbformat.write(case.notebook, Path(folder, f"{name}.ipynb"))
        for audit, _ in audit_notebooks(find_notebooks(Path(folder)), None, Limits(), None, None):
            case = by_name[audit.notebook]
            mistakes = case.mistakes(audit)
            tally.update(
                faults=len(case.faults),
                found=sum(rule not in mistakes for rule in case.faults),
                false_fails="fail" in mistakes.values(),
                right=not mistakes,
                incomplete=not audit.complete,
            )
            for rule, verdict in mistakes.items():
                print(f"{audit.notebook}: {rule} is {verdict}, not {' or '.join(case.fair_verdicts(rule))}")
    print(f"Notebooks with every verdict right: {tally['right']} of {len(by_name)}")
    print(f"Faults found: {tally['found']} of {tally['faults']} ({tally['found'] / tally['faults']:.1%})")
    print(f"Notebooks with a false fail: {tally['false_fails']}")
    print(f"Notebooks that ran only in part: {tally['incomplete']}")


if __name__ == "__main__":
    main()
