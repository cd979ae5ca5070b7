"""Times the comparison of a large class, and counts its hits: python -m benchmarks.similarity

The class is generated. A few of its members hand in another's code with new names, quotes and cell order.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

from autograder.workflows.similarity.background import Similarity
from tests.support.classroom import new_book
from tests.support.written_class import disguised, hand_in_written, honest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--looks", type=int, default=8, help="A student's own statements in each of 8 tasks.")
    options = parser.parse_args()

    work = [honest(seed, options.looks) for seed in range(options.students - options.copies)]
    planted = {(source, len(work) + source) for source in range(options.copies)}
    work += [disguised(work[source], source) for source in range(options.copies)]
    with tempfile.TemporaryDirectory() as scratch, new_book(Path(scratch)) as book:
        with book.transaction():
            for number, cells in enumerate(work):
                hand_in_written(book, f"student_{number:04}", cells)
        similarity, started = Similarity(), time.perf_counter()
        while (progress := similarity.progress(book)).under_way:
            time.sleep(0.5)
        seconds = time.perf_counter() - started
    if progress.report is None:
        sys.exit("The comparison failed.")

    found = {(int(pair.first.student[-4:]), int(pair.second.student[-4:])) for pair in progress.report.pairs}
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    characters = sum(len(cell.source) for cells in work for cell in cells) // len(work)
    print(f"{len(work)} submissions of {characters:,} characters on average:")
    print(f"  {seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss >> 10} MB")
    print(f"  {len(found & planted)} of {len(planted)} copies listed, and {len(found - planted)} other pairs")


if __name__ == "__main__":
    main()
