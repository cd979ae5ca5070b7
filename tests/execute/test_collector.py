"""The collector reads bytes that a student's process wrote, so nothing may get it to raise."""

import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.checks import questions_for
from autograder.execute.collector import Collector
from autograder.kernel import recorder
from autograder.kernel.recorder import wire
from autograder.model import evidence_file
from autograder.model.events import Gap
from tests.support.method import IMPORTS, SPLIT, judge_for, lab, made_up_table

WORK = """
scaler = StandardScaler().fit(X_dev)
make_pipeline(PCA(2), Ridge()).fit(scaler.transform(X_dev), y_dev).score(scaler.transform(X_test), y_test)
plt.plot([1, 2]); plt.close()
"""
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 1 << 70)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["$", "items", "key"]), inner)
    ),
    max_leaves=4,
)


@cache
def genuine():
    sent, namespace = [], {"table": made_up_table()}
    recorder.start(sent.append)
    try:
        exec(IMPORTS + SPLIT + WORK, namespace)
        recorder.snapshot(questions_for(lab())["1"].model_dump(), namespace)
        recorder.end_cell()
    finally:
        recorder.start(None)
    return b"".join(sent)


def frames(stream):
    while stream:
        header, payload, _ = wire.PREFIX.unpack_from(stream)
        middle = wire.PREFIX.size + header
        yield json.loads(stream[wire.PREFIX.size : middle]), stream[middle : middle + payload]
        stream = stream[middle + payload :]


def chained(messages):
    stream, chain = b"", 0
    for message, payload in messages:
        data, chain = wire.frame(message, payload, chain)
        stream += data
    return stream


def collect(*chunks):
    collector = Collector()
    collector.at(2, "1")
    for chunk in chunks:
        collector.feed(chunk)
    return collector


def gaps(collector):
    return [event.tampering for event in collector.evidence.log.events if isinstance(event, Gap)]


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@given(st.integers(1, 5000))
@settings(max_examples=10)
def test_chunking_changes_nothing(size):
    stream = genuine()
    pieces = collect(*(stream[at : at + size] for at in range(0, len(stream), size)))
    assert evidence_file.dumps(pieces.evidence) == evidence_file.dumps(collect(stream).evidence)
    assert (pieces.cells_ended, gaps(pieces)) == (1, [])


@given(st.data())
def test_a_changed_byte_is_noticed_or_stalls_the_record(data):
    stream = bytearray(genuine())
    stream[data.draw(st.integers(0, len(stream) - 1))] ^= data.draw(st.integers(1, 255))
    collector = collect(bytes(stream))
    assert gaps(collector) == [True] or collector.cells_ended == 0


@given(data=st.data())
@settings(max_examples=100)
def test_well_framed_nonsense_is_stored_and_judged(tmp_path_factory, data):
    messages = list(frames(genuine()))
    keys = sorted({message["key"] for message, _ in messages if "key" in message})
    for _ in range(data.draw(st.integers(1, 3))):
        message, _ = data.draw(st.sampled_from(messages))
        holder, key = data.draw(st.sampled_from(list(places(message))))
        holder[key] = data.draw(JSON | st.sampled_from(keys))
    evidence = evidence_file.loads(evidence_file.dumps(collect(chained(messages)).evidence))
    assert judge_for(tmp_path_factory.getbasetemp(), lab())(evidence).status == "graded"


@pytest.mark.parametrize(
    "message",
    [
        {"type": "array", "key": "k", "dtype": "object", "shape": [1]},
        {"type": "array", "key": "k", "dtype": "float64", "shape": [2]},
        {"type": "array", "key": "k", "dtype": "float64", "shape": [0, 1 << 30, 1 << 30]},
        {"type": "table", "key": "k", "pool": "absent", "index": None, "columns": []},
        {
            "type": "event",
            "event": {"kind": "fit", "id": "f", "role": "model", "config": "absent", "rows": None},
        },
        {"type": "result", "score": 100},
    ],
)
def test_malformed_frames_end_the_record_with_a_gap(message):
    collector = collect(chained([(message, bytes(8)), ({"type": "end"}, b"")]))
    assert (gaps(collector), collector.cells_ended) == ([True], 0)


def test_the_sandbox_cannot_say_where_an_event_happened():
    event = {"kind": "public_check", "title": "\ud800", "passed": True, "cell": 9, "task": "7"}
    [stored] = evidence_file.loads(
        evidence_file.dumps(collect(chained([({"type": "event", "event": event}, b"")])).evidence)
    ).log.events
    assert (stored.cell, stored.task, stored.title) == (2, "1", "?")


def test_a_record_past_its_limit_is_cut_without_blame():
    collector = Collector(room=1000)
    collector.feed(genuine())
    assert gaps(collector) == [False]


def test_a_replay_adds_no_events():
    collector = collect(genuine())
    events = len(collector.evidence.log.events)
    collector.new_stream()
    collector.muted = True
    collector.feed(genuine())
    assert (len(collector.evidence.log.events), collector.cells_ended) == (events, 2)


@given(st.data())
def test_a_damaged_file_is_refused_or_read_whole(data):
    evidence = collect(genuine()).evidence
    content = bytearray(evidence_file.dumps(evidence))
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        read = evidence_file.loads(bytes(content))
    except evidence_file.EvidenceError:
        return
    assert read.log == evidence.log
    assert all(
        np.array_equal(read.arrays[key], array, equal_nan=True) for key, array in evidence.arrays.items()
    )


def test_a_newer_format_is_refused(monkeypatch):
    content = evidence_file.dumps(Collector().evidence)
    monkeypatch.setattr(evidence_file, "FORMATS", (0,))
    with pytest.raises(evidence_file.EvidenceError, match="Upgrade autograder"):
        evidence_file.loads(content)


def test_a_large_array_that_an_interrupt_cut_short_is_dropped():
    large = {"type": "array", "dtype": "uint8", "shape": [2 * wire.PIECE]}
    piece = bytes(wire.PIECE)
    sent = [(large | {"key": "cut"}, piece), (large | {"key": "whole"}, piece), ({"type": "piece"}, piece)]
    collector = collect(chained(sent))
    assert (list(collector.evidence.arrays), gaps(collector)) == (["whole"], [])
    assert gaps(collect(chained([*sent, ({"type": "piece"}, b"more")]))) == [True]
