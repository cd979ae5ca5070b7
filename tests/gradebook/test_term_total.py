"""How a term's scores add up. A score is points, or the state of work that has none."""

from itertools import combinations

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from autograder.course import consistency
from autograder.course.config import Assignment, Config
from autograder.course.term import TermRules
from autograder.gradebook.term_total import TermEntry, term_total


def total(*work, **rules):
    """Each of `work` is a score, its maximum, and the assignment's keys."""
    entries = []
    for number, (score, most, keys) in enumerate(work):
        tasks = [{"id": 1, "title": "", "points": most}]
        assignment = Assignment(id=f"lab{number}", title="Lab", tasks=tasks, **keys)
        entries.append(
            TermEntry(assignment, None, *((score,) if isinstance(score, str) else ("scored", score)))
        )
    rules = TermRules(**rules)
    named = {entry.assignment.id: entry for entry in entries}
    return term_total(None, named, rules, rules.is_weighted(e.assignment.weight for e in entries))


LAB, EXAM, EXTRA = {"category": "labs"}, {"weight": 60}, {"extra_credit": True}
LABS = {"categories": {"labs": {"weight": 40, "drop_lowest": 1}}}


@pytest.mark.parametrize(
    ("work", "rules", "expected"),
    [
        ([(7, 10, {}), (22, 20, {}), ("missing", 5, {}), ("upcoming", 9, {})], {}, (29, 35)),
        ([(7, 10, {}), (3, 10, {}), (9, 10, {})], {"drop_lowest": 1}, (16, 20)),
        ([(7, 10, {})], {"drop_lowest": 2}, (7, 10)),
        ([(8, 10, {}), ("excused", 20, {})], {}, (24, 30)),
        ([(8, 10, {}), (2, 5, EXTRA), ("missing", 5, EXTRA)], {"drop_lowest": 1}, (10, 10)),
        ([("waiting", 10, {}), ("excused", 10, {})], {}, (None, 0)),
        ([(5, 10, {"weight": 1}), (100, 100, {"weight": 3})], {}, (87.5, 100)),
        ([(5, 10, {"weight": 1}), ("excused", 10, {"weight": 3})], {}, (50, 100)),
        ([(5, 10, {"weight": 50}), (1, 2, {"weight": 5} | EXTRA)], {}, (55, 100)),
        ([(10, 10, LAB), ("missing", 10, LAB), (15, 30, LAB), (50, 100, EXAM)], LABS, (55, 100)),
        ([(8, 10, LAB), ("excused", 10, LAB), ("upcoming", 100, EXAM)], LABS, (80, 100)),
        ([(8, 10, LAB), (1, 10, LAB | EXTRA), ("unscored", 100, EXAM)], LABS, (36, 100)),
        ([(5, 10, LAB | EXTRA), ("missing", 10, LAB | EXTRA), (30, 60, EXAM)], LABS, (66.67, 100)),
    ],
)
def test_the_total(work, rules, expected):
    found = total(*work, **rules)
    assert (found.total, found.out_of) == expected


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 50)), min_size=3, max_size=7), st.integers(1, 2))
def test_no_other_choice_of_drops_is_better(scores, drops):
    work = [(score, 10, LAB | {"weight": weight}) for score, weight in scores]
    found = total(*work, categories={"labs": {"weight": 1, "drop_lowest": drops}})
    best = max(
        10 * sum(score * weight for score, weight in kept) / sum(weight for _, weight in kept)
        for kept in combinations(scores, len(scores) - drops)
    )
    assert found.total == pytest.approx(best, abs=0.006)
    assert sum(entry.dropped for entry in found.entries.values()) == drops


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("category: labs", "weight: 1", None),
        ("category: lab", "weight: 1", "Did you mean `labs`"),
        ("category: labs", "", "needs a `weight`, or a `category`"),
        ("category: labs", "category: labs, weight: 2", "another assignment in `labs`"),
        ("weight: 1", "weight: 1, opens: 2027-02-02T00:00Z, deadline: {due: 2027-02-01T00:00Z}", "before"),
    ],
)
def test_a_config_must_say_what_each_assignment_counts_for(first, second, message):
    same = "title: Lab, tasks: [{id: 1, title: One, points: 1}]"
    config = f"""{{course: C, term: {{categories: {{labs: {{weight: 1}}}}}},
        assignments: [{{id: a, {same}, {first}}}, {{id: b, {same}, {second}}}]}}"""
    found = [text for _, text in consistency.problems(Config(**yaml.safe_load(config)))]
    assert [message in text for text in found] == [True] * bool(message)


@pytest.mark.parametrize(
    ("keys", "refused"),
    [
        ("deadline: {due: 2027-02-01T00:00Z}", True),
        ("deadline: {due: 2027-02-01T00:00Z}, max_slip_days: 0", False),
        ("deadline: {due: 2027-02-01T00:00Z, penalty_per_day: 1}", False),
        ("deadline: {due: 2027-02-01T00:00Z, closes: 2027-02-05T00:00Z}", False),
    ],
)
def test_slip_days_are_not_offered_where_uploads_stop_at_the_deadline(keys, refused):
    config = f"""{{course: C, term: {{slip_days: 2}},
        assignments: [{{id: a, title: Lab, tasks: [{{id: 1, title: One, points: 1}}], {keys}}}]}}"""
    found = [text for _, text in consistency.problems(Config(**yaml.safe_load(config)))]
    assert ["no slip day" in text for text in found] == [True] * refused
