"""Writes a small class of `grouped-cv` submissions to grade: sample_class.py OUT_DIR"""

import argparse
from pathlib import Path

import nbformat

from autograder.authoring.solution import student_notebook, worked_notebook
from autograder.authoring.variants import Variant, apply, load_variants
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.course.loader import load_course

COURSE = Path(__file__).resolve().parent.parent

CRASH = Variant.model_validate(
    {"name": "crash", "edits": [{"replace": 'param_name="max_depth"', "with": 'param_name="depth"'}]}
)

ANSWERS = {
    "correct": (
        "The line has the bias. Its training and validation RMSE meet at 10.37 and 10.63 MPa, well above "
        "the 6.05 of boosted trees, so more rows would be wasted on it. The tree has the variance: 1.18 on "
        "its training rows against 8.30 on new ones, and more mixes or an average of trees would close "
        "that gap. Random folds leave the same mix at another age among the training rows, and the tree "
        "looks it up, which is why it goes from 6.85 to 8.36 when mixes are kept whole. A line has too few "
        "coefficients to remember a mix. I would quote the MLP's grouped RMSE of 6.46 MPa, since it was "
        "measured on new mixes."
    ),
    "pandas-style": (
        "Both of the line's curves level off together, which is bias. The tree fits its training rows "
        "almost perfectly and does much worse on the others, which is variance. Limiting its depth or "
        "using a forest should help. With random folds the tree has already seen most mixes, so part of "
        "its score is memory. The line cannot memorise, and scores about the same either way. For a new "
        "mix I would quote the grouped error of the winner."
    ),
    "split-by-row": (
        "The line underfits, because even its training error is high. The tree overfits, and more data "
        "would help it. Random folds flatter the tree because similar rows end up on both sides. I would "
        "quote my test RMSE, as it is lower than the grouped one and the test rows were held out."
    ),
    "leaky-scaler": (
        "The line has high bias, at 10.63 MPa however many rows it gets. The tree has high variance, as "
        "the gap between its curves shows. Its validation curve is flat beyond depth 8, so pruning costs "
        "nothing. Random folds share mixes between training and validation, and a tree can exploit that. A "
        "line cannot. I would tell the engineer to expect an error of 5.67 MPa, from the test mixes."
    ),
    "over-budget": (
        "The tree has the bias and the line has the variance. I tried eight leaf sizes, and none of them "
        "beat the MLP. Random folds give better scores because the data are shuffled. I would quote 4.85 "
        "MPa, which is the best result that I got."
    ),
    "half-a-figure": "The line is too simple and the tree is too complex.",
    "tests-every-model": (
        "The line is biased, since its two learning curves meet far above the boosted trees. The tree has "
        "the variance, with a training error near zero. Its validation error is still falling, so more "
        "mixes would help. Random folds put other ages of a mix in the training rows, so the tree scores "
        "6.85 there and 8.36 on new mixes. To be safe I ran all six models on the test rows. I would quote "
        "3.94 MPa for the MLP."
    ),
    "crash": (
        "My validation curve raised an error that I could not fix, so I have no curves to point to. From "
        "task 4, the line is at 10.6 MPa under both kinds of fold, which looks like bias. The tree goes "
        "from 6.85 to 8.36, so I think that it memorises mixes and has the variance. I would quote the "
        "test RMSE of 5.67 MPa."
    ),
}


def sample_class() -> dict[str, nbformat.NotebookNode]:
    """Notebooks by student. A name from `variants.yml` gets that variant's edits."""
    course = load_course(COURSE)
    assignment = course.assignment("grouped-cv")
    listed = load_variants(course, assignment)
    variants = {variant.name: variant for variant in (*listed.mistakes, *listed.alternatives, CRASH)}
    coded = [task.id for task in assignment.tasks if not task.written]

    notebooks = {"blank": student_notebook(course, assignment)}
    for student, answer in ANSWERS.items():
        notebook = worked_notebook(course, assignment, done=coded)
        for cell in notebook.cells:
            cell.source = cell.source.replace(ANSWER_PLACEHOLDER, answer)
        notebooks[student] = notebook if student == "correct" else apply(variants[student], notebook)[0]
    return notebooks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    folder = parser.parse_args().out_dir
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = sample_class()
    for student, notebook in notebooks.items():
        nbformat.write(notebook, folder / f"{student}.ipynb")
    print(f"Wrote {len(notebooks)} submissions to {folder}")


if __name__ == "__main__":
    main()
