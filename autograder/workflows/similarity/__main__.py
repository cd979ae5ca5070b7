"""What the server starts to compare a class. It prints the report as a line of JSON, then a line a pair."""

import json
import sys
from pathlib import Path

from autograder.gradebook.book import Gradebook
from autograder.workflows.similarity.compare import ClassComparison

if __name__ == "__main__":
    with Gradebook.open(Path(sys.argv[1]), to_read=True) as book:
        comparison = ClassComparison(book)
    print(json.dumps(comparison.report().model_dump()))
    for rows in comparison.sides():
        print(json.dumps(rows))
