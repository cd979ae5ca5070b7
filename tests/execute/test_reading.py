import contextlib
import json
import tracemalloc

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.tasks import split_into_parts
from autograder.model.notebook import MAX_CELLS, Unreadable, read_notebook

CELLS = [
    {"cell_type": "markdown", "source": ["## Task 1\n", "Größe"]},
    {"cell_type": "code", "source": ["x = 1\n", "x"], "metadata": {"autograder": {"task": "1"}}},
]
CLEAN = json.dumps({"nbformat": 4, "nbformat_minor": 5, "cells": CELLS}, indent=1, ensure_ascii=False)


def saved(**document):
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\\n", "\\r\\n").encode(),
        CLEAN.encode("utf-16"),
        saved(cells=CELLS),
        saved(nbformat=4, nbformat_minor=0, metadata=None, cells=[cell | {"id": "same"} for cell in CELLS]),
        saved(metadata={"kernelspec": {"name": "conda-env-ml-py"}}, cells=[*CELLS, None]),
    ],
    ids=["clean", "bom-crlf", "crlf-source", "utf-16", "no-version", "stray-ids", "foreign-kernel"],
)
def test_a_notebook_reads_the_same_however_it_was_saved(data):
    notebook = read_notebook(data)
    nbformat.validate(notebook)
    assert [cell.source for cell in notebook.cells] == ["## Task 1\nGröße", "x = 1\nx"]
    assert notebook.cells[1].metadata.autograder.task == "1"


def test_format_3_keeps_its_headings_code_and_outputs():
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Task 1"]},
        {"cell_type": "code", "input": ["6 * 7"], "outputs": [{"output_type": "pyout", "text": ["42"]}]},
    ]
    heading, code = read_notebook(saved(nbformat=3, worksheets=[{"cells": cells}])).cells
    assert (heading.cell_type, heading.source, code.source) == ("markdown", "## Task 1", "6 * 7")
    assert code.outputs[0].data == {"text/plain": "42"}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7 ...", "a PDF"),
        (b"PK\x03\x04...", "zip"),
        (b"<!DOCTYPE html>", "web page"),
        (b"import numpy", "script"),
        (CLEAN.replace(' "cells"', '<<<<<<< HEAD\n "cells"').encode(), "merge conflict"),
        (CLEAN.replace('"code",', '"code"').encode(), "line 14"),
        (CLEAN.encode("latin-1"), "UTF-8"),
        (b"[1]", "no notebook"),
        (b"[" * 100_000, "damaged"),
        (saved(nbformat=4), "no list of cells"),
        (saved(cells=[]), "no cells"),
        (saved(nbformat=5, cells=CELLS), "format 5"),
        (saved(cells=[{}] * (MAX_CELLS + 1)), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_its_reason(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_notebook(data)


def test_a_notebook_cut_anywhere_is_reported_as_cut_off():
    data = saved(cells=CELLS, metadata={"trusted": True, "count": None, "scale": -1.5})
    for length in range(1, len(data)):
        with pytest.raises(Unreadable, match="cut off"):
            read_notebook(data[:length])


WORDS = st.sampled_from(
    [
        "cell_type",
        "code",
        "heading",
        "source",
        "input",
        "level",
        "outputs",
        "data",
        "text",
        "ename",
        "metadata",
        "autograder",
        "task",
        "�",
    ]
)
JSON = st.recursive(
    st.none() | st.integers(0, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=20,
)
CELL = st.fixed_dictionaries(
    {"cell_type": st.sampled_from(["code", "heading", "raw", None])},
    optional=dict.fromkeys(["source", "level", "outputs", "metadata"], JSON),
)


@given(st.lists(CELL | JSON, max_size=4))
def test_any_cells_give_a_valid_notebook_or_a_reason(cells):
    with contextlib.suppress(Unreadable):
        notebook = read_notebook(saved(cells=cells))
        nbformat.validate(notebook)
        assert nbformat.writes(notebook).encode()
        assert len(split_into_parts(notebook, None)) == len(notebook.cells)


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ({"output_type": "stream", "name": "stdout", "text": ["step\n"]}, 1),
        ({"data": {"text/html": "x"}}, 500),
    ],
)
def test_a_flood_of_saved_outputs_takes_little_memory(output, kept):
    data = json.dumps(
        {"cells": [{"cell_type": "code", "source": "1", "outputs": [output] * 20_000}]}
    ).encode()
    tracemalloc.start()
    try:
        (cell,) = read_notebook(data).cells
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(cell.outputs) == kept
    if kept == 1:
        assert cell.outputs[0].data["text/plain"] == "step\n" * 20_000 and peak < 4 * len(data)
