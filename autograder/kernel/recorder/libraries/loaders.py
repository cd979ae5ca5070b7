"""Reports tables as they are loaded, so that an audit knows the data before the notebook changed it."""

from functools import partial
from typing import Any

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.reports import run_and_report

READERS = (
    *("read_csv", "read_table", "read_fwf", "read_json", "read_excel", "read_parquet", "read_feather"),
    *("read_pickle", "read_stata", "read_sql", "read_sql_query"),
)
POLARS_READERS = ("read_csv", "read_json", "read_excel", "read_parquet", "read_ipc")
MAX_CELLS = 3_000_000


def install() -> None:
    when_imported("pandas", lambda pandas: _patch(pandas, READERS))
    when_imported("numpy", lambda numpy: _patch(numpy, ("loadtxt", "genfromtxt", "load")))
    when_imported("polars", lambda polars: _patch(polars, POLARS_READERS))
    when_imported("sklearn.datasets", _patch_datasets)


def _patch_datasets(datasets: Any) -> None:
    _patch(
        datasets, tuple(name for name in datasets.__all__ if name.startswith(("load_", "make_", "fetch_")))
    )


def _patch(module: Any, names: tuple[str, ...]) -> None:
    for name in names:
        wrap(module, name, partial(run_and_report, partial(_loaded, name)))


def _loaded(name: str, result: Any, given: dict[str, Any]) -> None:
    if isinstance(result, dict):
        data, target = result.get("data"), result.get("target")
    else:
        data, target = result[:2] if isinstance(result, tuple) and len(result) > 1 else (result, None)
    # Grading needs none of these, so they must never use up the room for the rows that it does need.
    shape: Any = getattr(data, "shape", ())
    is_kept = len(shape) == 2 and 0 < shape[0] * shape[1] <= MAX_CELLS and RECORDER.has_room_to_spare()
    if is_kept and (rows := RECORDER.table(data)):
        RECORDER.emit("load", name=name, rows=rows, target=RECORDER.table(target))
