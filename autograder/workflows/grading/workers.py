"""Spreads a queue of work over the cores, with only a few items under way however long it is."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import cpu_count

from autograder.execute.cluster import NOTEBOOKS_AT_ONCE

POLL_SECONDS = 0.5
Item = TypeVar("Item")
Done = TypeVar("Done")

_inherited: list[Callable[[Any], Any]] = []
"""In a forked worker, its work. Graded checks cannot be pickled, so they come through the fork."""


def worker_count(asked: int | None, scheduler: str | None = None) -> int:
    return asked or (NOTEBOOKS_AT_ONCE if scheduler else int(cpu_count()))


def in_threads(
    work: Callable[[Item], Done],
    items: Iterator[Item],
    workers: int,
    arrivals: Callable[[], Iterable[Item]] = list,
) -> Iterator[tuple[Item, Done]]:
    """For work that waits on a sandbox. Results come in the order in which they finish.

    `arrivals` is asked at least every `POLL_SECONDS` for new items, which go before the rest of `items`.
    """
    return _stream(ThreadPoolExecutor(workers), work, items, 2 * workers, arrivals)


def in_forks(
    work: Callable[[Item], Done], items: Iterator[Item], workers: int
) -> Iterator[tuple[Item, Done]]:
    """For work that holds the interpreter's lock. The workers are trusted, and never run a student's code."""
    workers = min(workers, cpu_count())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (work,))
    return _stream(pool, _do_inherited, items, 4 * workers)


def _begin(work: Callable[[Any], Any]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _inherited.append(work)
    # Reading evidence makes many short-lived objects, and collecting as often as usual doubles its time.
    gc.freeze()
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do_inherited(item: Any) -> Any:
    return _inherited[0](item)


def _stream(
    pool: Executor,
    work: Callable[[Item], Done],
    items: Iterator[Item],
    most: int,
    arrivals: Callable[[], Iterable[Item]] = list,
) -> Iterator[tuple[Item, Done]]:
    running: dict[Future[Done], Item] = {}
    arrived: deque[Item] = deque()
    try:
        while True:
            arrived += arrivals()
            first = (arrived.popleft() for _ in range(len(arrived)))
            for item in islice(chain(first, items), most - len(running)):
                running[pool.submit(work, item)] = item
            if not running:
                return
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        # After Ctrl-C, closing the executor is what ends the notebooks that still run.
        pool.shutdown(wait=not running, cancel_futures=True)
