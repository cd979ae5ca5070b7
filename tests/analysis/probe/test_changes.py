import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.analysis.probe.changes import Changes
from autograder.analysis.probe.comparison import rows_moved
from autograder.analysis.probe.table import SplitTable
from autograder.course.dataset import load_dataset, write_changed
from autograder.course.invariants import CsvLayout
from tests.support.data_sets import reviews
from tests.support.method import lab

WAYS = (
    "features_and_labels",
    "like_training_rows",
    "like_watched_rows",
    "features",
    "features_slightly",
    "labels",
)


def frame_of(seed, size=120):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "target": rng.normal(size=size).round(3) if seed % 2 else rng.choice(["no", "yes"], size),
            "size": np.where(rng.random(size) < 0.2, np.nan, rng.lognormal(size=size).round(3)),
            "depth": rng.normal(size=size).round(3),
            "kind": rng.choice(list("abcdefghijklmnopqrstuvwxyz"), size, p=np.arange(26) / 325),
            "rooms": rng.integers(1, 5, size),
            "name": [f'plot, "{n}"' for n in rng.permutation(size)],
            "site": rng.integers(0, 12, size),
        }
    )
    return pd.concat([frame, frame[:5]], ignore_index=True)


def split(frame, test, **more):
    return SplitTable(frame, 0, np.setdiff1d(np.arange(len(frame)), test), np.asarray(test), [6], **more)


def at_random(seed):
    return split(frame_of(seed), np.random.default_rng(seed).permutation(125)[:40])


@given(st.integers(0, 10_000), st.sampled_from(WAYS))
def test_a_change_keeps_all_that_sound_work_may_rest_on(seed, way):
    table = at_random(seed)
    change = getattr(Changes(table), way)()
    before, after = table.frame, change.applied_to(table.frame)
    assert not after.equals(before)
    assert after.iloc[table.training].equals(before.iloc[table.training])
    watched = table.test[change.before]
    assert after.iloc[watched, 1:].equals(before.iloc[watched, 1:])
    assert after.isna().equals(before.isna()) and after.dtypes.equals(before.dtypes)
    assert after.duplicated().equals(before.duplicated())
    assert after[["name", "site"]].equals(before[["name", "site"]])
    for name in ("kind", "rooms", *["target"] * (seed % 2 == 0)):
        assert list(after[name].unique()) == list(before[name].unique())


@given(st.integers(0, 10_000))
def test_the_two_main_changes_alter_different_halves(seed):
    changes = Changes(at_random(seed))
    one, other = changes.features_and_labels().altered, changes.like_training_rows().altered
    assert not set(one) & set(other) and len(one) + len(other) >= 25


@given(st.integers(0, 10_000))
def test_a_reworded_text_keeps_its_length_and_repeats_no_other(seed):
    frame = reviews(40, seed % 50)
    test = np.random.default_rng(seed).permutation(40)[:16]
    table = SplitTable(frame, 2, np.setdiff1d(np.arange(40), test), test, texts=[0])
    change = Changes(table).features_and_labels()
    before, after = frame.text, change.applied_to(frame).text
    assert set(np.flatnonzero(before != after)) <= set(test[change.altered]) and not after.equals(before)
    assert after.str.len().equals(before.str.len()) and after.duplicated().equals(before.duplicated())


def test_a_group_changes_whole_or_not_at_all():
    frame = frame_of(1)
    table = split(frame, np.flatnonzero(frame.site % 3 == 0), groups=frame.site.to_numpy())
    change = Changes(table).features_and_labels()
    assert not set(frame.site[table.test[change.altered]]) & set(frame.site[table.test[change.before]])


@pytest.mark.parametrize("shown_by", ["the file's order", "a file that runs backwards", "dates", "a number"])
def test_only_later_rows_change_where_the_test_rows_come_last(shown_by):
    frame, time = frame_of(1)[:120], np.arange(120)
    if shown_by == "a file that runs backwards":
        time = time[::-1]
    elif shown_by != "the file's order":
        time = np.random.default_rng(0).permutation(time)
        days = (pd.Timestamp("2024-01-01") + pd.to_timedelta(time, "D")).strftime("%d/%m/%Y")
        frame = frame.assign(when=days if shown_by == "dates" else time / 24)
    table = split(frame, np.flatnonzero(time >= 80))
    for way in WAYS:
        change = getattr(Changes(table), way)()
        after, last_watched = change.applied_to(frame), time[table.test[change.before]].max()
        assert after[time < last_watched].equals(frame[time < last_watched])
        assert after[time == last_watched].iloc[:, 1:].equals(frame[time == last_watched].iloc[:, 1:])
        assert after.iloc[:, 7:].equals(frame.iloc[:, 7:])


def test_exchanging_places_moves_no_label():
    table = at_random(2)
    change = Changes(split(table.frame.assign(site=0), table.test)).places()
    before, after = table.frame, change.applied_to(table.frame)
    assert after.target.equals(before.target)
    assert list(after.name[table.test[change.after]]) == list(before.name[table.test[change.before]])
    assert (change.before != change.after).any() and not change.accuses


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"sep": "\t", "skiprows": 2, "encoding": "utf-16"},
    ],
)
def test_the_changed_file_reads_as_the_changed_table(tmp_path, layout):
    frame = frame_of(1).assign(kind=lambda table: table.kind + "é")
    layout = CsvLayout(**layout)
    lines = frame.to_csv(index=False, sep=layout.sep, decimal=layout.decimal).splitlines(keepends=True)
    lines[9:9] = ["\n", layout.sep * 6 + "\n"]
    (tmp_path / "a.csv").write_text("A title\n\n" * bool(layout.skiprows) + "".join(lines), layout.encoding)
    assignment = lab({"csv": layout.model_dump(), "where": {"rooms": 2}})
    read = load_dataset(assignment, {"table.csv": tmp_path / "a.csv"}).frame
    table = SplitTable(
        read.reset_index(drop=True), 0, np.arange(1, len(read), 2), np.arange(0, len(read), 2), [4]
    )
    change = Changes(table).features_and_labels()
    (folder := tmp_path / "copy").mkdir()
    files, moves = {"data/table.csv": tmp_path / "a.csv"}, (change.rows, change.sources)
    copies = write_changed(assignment.dataset, files, read.index.to_numpy(), moves, folder)
    changed = load_dataset(assignment, {"table.csv": copies["data/table.csv"]}).frame
    assert changed.equals(change.applied_to(read)) and not changed.equals(read)


@given(st.integers(0, 10_000))
def test_predictions_in_another_order_have_not_moved(seed):
    rng, change = np.random.default_rng(seed), Changes(at_random(1)).features_and_labels()
    truth = rng.normal(size=40)
    first = (truth + rng.normal(size=40) / 3)[:, None]
    second = first.copy()
    second[change.altered] = rng.normal(size=(len(change.altered), 1))
    assert rows_moved(first, second, change, truth) == 0
    assert rows_moved(np.sort(first, axis=0), np.sort(second, axis=0), change, truth) == 0
    assert rows_moved(first, second + 1e-3, change, truth) == len(change.before)
    assert rows_moved(first, second.astype(np.float32), change, truth) == 0


def test_class_labels_accuse_only_in_the_order_of_the_test_rows():
    change = Changes(at_random(2)).features_and_labels()
    truth = np.arange(40) % 2.0
    flipped = truth.copy()
    flipped[change.before[:2]] = 1 - flipped[change.before[:2]]
    assert rows_moved(truth[:, None], flipped[:, None], change, truth) == 2
    order = np.random.default_rng(0).permutation(40)
    assert rows_moved(truth[order, None], truth[order[::-1], None], change, truth) is None
