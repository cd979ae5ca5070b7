"""Otter zips and notebooks, written by hand for tests that need no `otter assign`."""

import json

import nbformat

from tests.support.classroom import zipped

OPENING = 'import otter\ngrader = otter.Notebook("hw.ipynb")'


def ok_file(name, *cases, **settings):
    """Each case is a doctest, or a mapping with its `code`. They are public unless they say otherwise."""
    cases = [{"hidden": False} | ({"code": case} if isinstance(case, str) else case) for case in cases]
    test = {"name": name, "suites": [{"type": "doctest", "cases": cases}], **settings}
    return f"OK_FORMAT = True\ntest = {test!r}\n"


def otter_zip(path, tests, files=None, **config):
    members = {f"tests/{name}.py": source for name, source in tests.items()}
    path.write_bytes(zipped({"otter_config.json": json.dumps(config), **members, **(files or {})}))
    return path


def notebook(*cells, name=None):
    """Each cell is its source, or its source and its metadata."""
    pairs = [(cell, {}) if isinstance(cell, str) else cell for cell in cells]
    code = [nbformat.v4.new_code_cell(source, metadata=metadata) for source, metadata in pairs]
    metadata = {"otter": {"assignment_name": name}} if name else {}
    return nbformat.writes(nbformat.v4.new_notebook(cells=code, metadata=metadata))


def result_of(out, student):
    return json.loads((out / student / "result.json").read_text())


def scores_of(out, student):
    return {task["id"]: task["score"] for task in result_of(out, student)["tasks"]}
