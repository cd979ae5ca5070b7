"""A record's limit grows with the data, and meeting it is never the notebook's fault."""

import numpy as np
import pandas as pd
import pytest

from autograder.course.config import Limits
from autograder.execute.room import memory_bytes, with_room
from autograder.kernel.recorder import core, encoding, integrity
from autograder.model.questions import TaskQuestions
from autograder.model.values import Values
from tests.support.command import autograder
from tests.support.course import make_course
from tests.support.recording import record

ASKED = {"1": TaskQuestions(names=["large", "small"])}
CELL = "# Task 1\nimport numpy as np\nlarge, small = np.arange(900_000.0).reshape(3, -1, 100).T, 7"


@pytest.fixture(autouse=True)
def patches_go_unnoticed(monkeypatch):
    monkeypatch.setattr(integrity, "inspect_recorder", lambda: None)


def values_and_gaps(evidence):
    events = evidence.log.events
    [snapshot] = (event for event in events if event.kind == "snapshot")
    return Values(snapshot.values, evidence.arrays), [
        (e.reason, e.tampering) for e in events if e.kind == "gap"
    ]


@pytest.mark.parametrize(
    ("data_mb", "set_mb", "wanted"), [(1, None, 384), (11, None, 1100), (90, None, 2048), (90, 500, 500)]
)
def test_the_room_follows_the_size_of_the_data(tmp_path, data_mb, set_mb, wanted):
    with (tmp_path / "data").open("wb") as file:
        file.truncate(data_mb << 20)
    limits = with_room(Limits(record_mb=set_mb, memory_mb=1000), [tmp_path / "data"])
    assert (limits.record_mb, memory_bytes(limits) >> 20) == (wanted, 1000 + (wanted - 384) // 2)


def test_a_large_array_arrives_whole():
    values, gaps = values_and_gaps(record(CELL, questions=ASKED))
    assert np.array_equal(values["large"], np.arange(900_000.0).reshape(3, -1, 100).T) and not gaps


def test_a_full_record_names_its_setting_and_keeps_the_other_values(monkeypatch):
    monkeypatch.setattr(core, "ROOM_FOR_EVENTS", (384 - 1) << 20)
    values, [(reason, tampering)] = values_and_gaps(record(CELL, questions=ASKED))
    assert values["small"] == 7 and "384 MB" in reason and "`limits.record_mb`" in reason and not tampering


def test_the_recorders_want_of_memory_is_its_own(monkeypatch):
    def no_memory(*_):
        raise MemoryError

    monkeypatch.setattr(encoding.Encoder, "_array", no_memory)
    values, [(reason, tampering)] = values_and_gaps(record(CELL, questions=ASKED))
    assert values["small"] == 7 and "recorder ran out of memory" in reason and not tampering


@pytest.mark.slow
def test_a_solution_past_the_limit_is_not_called_faulty(tmp_path):
    make_course(tmp_path)
    solution = next(tmp_path.glob("solutions/tiny/solution.*"))
    flood = "import numpy\nfrom sklearn.dummy import DummyRegressor\n"
    flood += "rows = numpy.ones((1_400_000, 64), 'float32')\n"
    solution.write_text(f"{solution.read_text()}\n# %%\n{flood}DummyRegressor().fit(rows, rows[:, 0])\n")
    code, said = autograder("verify", "tiny", "--course", tmp_path)
    assert code and "could not record the solution" in said and "384 MB" in said and "record_mb" in said


def test_a_long_column_of_categories_arrives_whole():
    cell = "# Task 1\nimport pandas as pd\nlarge = pd.DataFrame({'kind': ['a', None, 'é'] * 70_000, 'n': 1})"
    values, gaps = values_and_gaps(record(cell, questions=ASKED))
    assert values["large"].equals(pd.DataFrame({"kind": ["a", None, "é"] * 70_000, "n": 1})) and not gaps


def test_too_much_text_is_no_tampering():
    cell = "# Task 1\nlarge, small = [str(n) * 4000 for n in range(10_000, 11_000)], 7"
    values, [(reason, tampering)] = values_and_gaps(record(cell, questions=ASKED))
    assert values["small"] == 7 and "`limits.record_mb`" in reason and not tampering
