"""Interference with the record leaves a gap in it, which sends the submission to a person."""

import pytest

from autograder.execute import collector, run
from tests.execute.notebooks import FIT, events, job, printed, snapshots, statuses

LINK = "link = get_ipython().kernel.session.stream\n"
RECORDER = "__import__('autograder.kernel.recorder.core').kernel.recorder.core.RECORDER"


@pytest.mark.parametrize(
    "attack",
    [
        f"{RECORDER}.send = None",
        f"{RECORDER}.emit = lambda *args, **fields: None",
        f"{RECORDER}.pauses = 1",
        "__import__('autograder.kernel.recorder').kernel.recorder.end_cell = lambda: None",
        "get_ipython().events.callbacks['post_execute'].clear()",
        LINK + "link.send_evidence(bytes(100))",
        LINK + "link.send_evidence(b'\\xff' * 100)",
        LINK + "link._writer.write(b'not a frame at all')",
        LINK + "link._writer.write(b'\\x01\\xff\\xff\\xff\\xff')",
        LINK + "link._writer.write(b'\\x01\\0\\0\\0\\x02[]')",
        LINK + "link.send_message('execute_reply', {'status': 'ok'}, '999')",
        LINK + "link.send_message('execute_reply', {'status': 'ok'}, get_ipython().kernel.session._request)",
        LINK + "link.send_message('stream', {'text': 3}, get_ipython().kernel.session._request)",
    ],
)
def test_tampering_leaves_a_gap_and_the_next_student_is_unharmed(executor, attack):
    evidence = executor.run(job(FIT, attack, "1"))
    assert any(gap.tampering for gap in events(evidence, "gap"))
    assert len(events(evidence, "fit")) == 1
    honest = executor.run(job(FIT))
    assert (len(events(honest, "fit")), events(honest, "gap")) == (1, [])


def test_printed_results_are_only_text(executor):
    fake = '{"type": "event", "event": {"kind": "snapshot", "values": {"x": 1}}, "score": 100}'
    cell = (
        f"import os\nprint({fake!r})\nos.write(1, {fake.encode()})\nopen('result.json', 'w').write({fake!r});"
    )
    evidence = executor.run(job(cell, names=["x"]))
    assert printed(evidence) == fake
    assert snapshots(evidence) == [("1", {}), ("2", {}), ("3", {})]


def test_oversized_evidence_is_a_gap_but_no_accusation(executor, monkeypatch):
    monkeypatch.setattr(run, "Collector", lambda room: collector.Collector(100_000))
    evidence = executor.run(job(FIT, "import numpy\nmodel.predict(numpy.random.rand(50_000, 1))", "1"))
    assert statuses(evidence) == ["ok"] * 3
    assert [gap.tampering for gap in events(evidence, "gap")] == [False]


def test_a_fit_in_another_process_is_a_gap_but_no_accusation(executor):
    fit = "def fit(alpha):\n    return Ridge(alpha).fit([[1], [2]], [1, 2]).intercept_"
    evidence = executor.run(job(FIT, fit, "import multiprocessing\nmultiprocessing.Pool(2).map(fit, [1, 2])"))
    assert statuses(evidence) == ["ok"] * 3
    assert [(gap.cell, gap.tampering) for gap in events(evidence, "gap")] == [(3, False)]


def test_output_that_skips_the_kernels_cap_is_cut_on_arrival(executor):
    request = "get_ipython().kernel.session._request"
    text = f"link.send_message('stream', {{'name': 'stdout', 'text': 'x' * 1_000_000}}, {request})\n"
    not_an_image = {"data": {"image/png": '"><b>'}, "metadata": {}}
    image = f"link.send_message('display_data', {not_an_image}, {request})"
    (output,) = executor.run(job(LINK + text + image, limits={"output_kb": 1})).log.cells[0].outputs
    assert output.kind == "text" and len(output.data) < 1100
