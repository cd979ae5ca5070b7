"""A file of predictions gives the same numbers however it was written, or a message that names the cause."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import predictions_in
from autograder.model.errors import CourseError, WrongAnswer

VALUES = [2.5, -1.0, 1200.25, 0.0, 7.0]
IDS = {"numbers": [31, 7, 12, 40, 9], "text": ["k3", "a1", "z9", "b2", "m5"], "positions": [3, 0, 4, 1, 2]}


def savetxt(values, **options):
    np.savetxt(text := io.StringIO(), values, **options)
    return text.getvalue()


WAYS = {
    "plain": lambda t: t.to_csv(index=False),
    "index": lambda t: t.to_csv(),
    "no-header": lambda t: t.to_csv(index=False, header=False),
    "index-no-header": lambda t: t.to_csv(header=False),
    "sorted": lambda t: t.sort_values("rent").to_csv(),
    "sorted-new-index": lambda t: t.sort_values("rent", ignore_index=True).to_csv(),
    "sorted-no-header": lambda t: t.sort_values("id").to_csv(index=False, header=False),
    "sorted-index-alone": lambda t: t.rent.sort_values().to_csv(),
    "columns-swapped": lambda t: t[["rent", "id"]][::-1].to_csv(index=False),
    "other-names": lambda t: t.set_axis(["Flat", "y hat"], axis=1)[::-1].to_csv(index=False),
    "unnamed-columns": lambda t: t.set_axis([0, 1], axis=1).to_csv(index=False),
    "unnamed-with-index": lambda t: t.set_axis([0, 1], axis=1).to_csv(),
    "values-with-index": lambda t: t.rent.to_csv(),
    "ids-as-index": lambda t: pd.Series(t.rent.to_numpy(), t.id.to_numpy())[::-1].to_csv(),
    "values": lambda t: t.rent.to_csv(index=False),
    "unnamed-values": lambda t: t.rent.rename(None).to_csv(index=False),
    "no-index-label": lambda t: t.to_csv(index_label=False),
    "with-features": lambda t: t.assign(area=1.5, rooms="two").to_csv(),
    "with-features-own-name": lambda t: t.rename(columns={"rent": "y_pred"}).assign(area=1.5).to_csv(),
    "semicolons": lambda t: t.to_csv(sep=";", decimal=","),
    "tabs-windows": lambda t: "\ufeff" + t.to_csv(sep="\t", lineterminator="\r\n"),
    "quoted": lambda t: t.to_csv(quoting=1),
    "title-and-gaps": lambda t: "My predictions\n\n" + t.to_csv().replace("\n", "\n\n,,\n"),
    "savetxt": lambda t: savetxt(t.rent),
    "savetxt-header": lambda t: savetxt(t.rent, header="rent"),
    "savetxt-spaces": lambda t: savetxt(np.c_[t.index, t.rent][::-1], header="row rent"),
    "one-line": lambda t: ",".join(map(str, t.rent)),
    "brackets": lambda t: "".join(f"{one}, [{rent}]\n" for one, rent in zip(t.id, t.rent, strict=True)),
}


@pytest.mark.parametrize("ids", IDS)
def test_every_usual_way_gives_the_same_predictions(ids):
    table = pd.DataFrame({"id": IDS[ids], "rent": VALUES})
    for name, way in WAYS.items():
        if ids != "positions" or name not in ("sorted-index-alone", "savetxt-spaces"):  # Those are ambiguous.
            assert list(predictions_in(way(table).encode(), table.id, "rent")) == VALUES, name


@pytest.mark.parametrize("labels", [["spam", "not spam", "spam"], [0, 1, 1], [True, False, True]])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_class_labels_need_no_ids(labels, index, header):
    text = pd.Series(labels, name="label").to_csv(index=index, header=header)
    assert list(predictions_in(text.encode(), range(3))) == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds 0 predictions, and should hold 3"),
        (b"id,rent\n7,1.5\n8,2.5\n", "holds 2 predictions"),
        (b"1.5\n2.5\n3.5\n4.5\n", "holds 4 predictions"),
        (b"id,rent\n7,1.5\n8,2.5\n8,3.5\n", "`id` does not hold each test row's id once"),
        (b"17,1.5\n18,2.5\n19,3.5\n", "2 columns that could be the predictions"),
        (b"id,a,b\n7,.1,.9\n8,.2,.8\n9,.3,.7\n", "a column called `prediction`"),
        (b"id,rent\n7,1.5\n8,\n9,nan\n", "no finite prediction for 2 rows"),
        (b"id,rent\n7,n/a\n8,2.5\n9,3.5\n", "`n/a` is not a plain number"),
        (b"id\n7\n8\n9\n", "no column of predictions"),
        (b"7,1.5\n8\n9,3.5\n", "the same number of columns"),
        (b"\x93NUMPY\x01\x00", "not UTF-8 text"),
        # Reading a roster lifts the csv module's limit on a field for the whole process.
        (b"1" * 200_000, "cannot be read as CSV|holds 1 prediction"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_scored_is_told_why(content, message):
    with pytest.raises(WrongAnswer, match=message):
        predictions_in(content, [7, 8, 9])


def test_repeated_ids_are_the_authors_error():
    with pytest.raises(CourseError, match="no id twice"):
        predictions_in(b"1\n2\n", [7, 7])


@given(
    st.lists(st.floats(-1e9, 1e9).filter(lambda x: x % 1), min_size=3, max_size=8),
    st.randoms(),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.booleans(),
)
def test_no_order_of_rows_or_columns_changes_a_prediction(values, random, separator, index, header):
    table = pd.DataFrame({"id": random.sample(range(100, 200), len(values)), "y": values})
    mixed = table.iloc[random.sample(range(len(table)), len(table)), random.sample([0, 1], 2)]
    text = mixed.to_csv(sep=separator, index=index, header=header)
    assert list(predictions_in(text.encode(), table.id)) == values


@given(st.lists(st.text('0178.,;"e- \tid[', max_size=6), min_size=2, max_size=5))
def test_any_text_gives_a_prediction_for_each_row_or_a_message(lines):
    with suppress(WrongAnswer):
        assert len(predictions_in("\n".join(lines).encode(), [7, 8, 0])) == 3
