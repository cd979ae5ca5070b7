"""The words that reports use for rules, verdicts and numbers."""

from typing import NamedTuple

from autograder.model.results import INTEGRITY


class RuleWording(NamedTuple):
    title: str
    fault: str
    """What breaking it is called."""
    why: str = ""


RULES = {
    "split_disjoint": RuleWording(
        "A clean split",
        "Faulty split",
        "Held-out rows stand in for new data only if the training rows hold none of them.",
    ),
    "no_leakage": RuleWording(
        "No leakage",
        "Leakage",
        "Whatever is fitted on held-out rows has learnt from them, so the score on those rows flatters it.",
    ),
    "search_budget": RuleWording(
        "Search within the budget",
        "Search over budget",
        "The more configurations you try, the more of the winner's lead is luck.",
    ),
    "test_once": RuleWording(
        "Test rows used once",
        "Test rows misused",
        "A test score is a fair estimate only if no choice was made after seeing it.",
    ),
    "figure_panels": RuleWording(
        "Required figures",
        "Missing or faulty figure",
        "A reader can check a claim only from a labelled figure of your own results.",
    ),
    "time_order": RuleWording(
        "No training on the future",
        "Trained on the future",
        "A forecast cannot use rows that come after the ones it predicts.",
    ),
    INTEGRITY: RuleWording("A whole record of the run", "Gap in the record"),
}

VERDICTS = {"fail": "Broken", "review": "To be reviewed", "pass": "Kept", "not_run": "Not reached"}
"""In the order in which a report lists them."""

STATUSES = {
    "graded": "Graded",
    "unreadable": "Unreadable file",
    "wrong_assignment": "Wrong assignment",
    "grader_error": "Grader error",
}


def rule(invariant: str) -> RuleWording:
    plain = invariant.replace("_", " ").capitalize()
    return RULES.get(invariant, RuleWording(plain, plain))


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0:g}"
