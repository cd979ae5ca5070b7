"""Knows which DataLoader a batch came from, and loads batches in the notebook's own process."""

import copy
import itertools
import sys
from typing import Any
from weakref import WeakKeyDictionary

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.libraries.torch_batches import tensors_in
from autograder.kernel.recorder.patching import when_imported, wrap

_numbers: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
_serial = itertools.count(1)
_last_batch: dict[int, int] = {}
"""The size of the batch just drawn, with the number of its run through a loader."""


def install() -> None:
    when_imported("torch", _patch)


def loader_of(batch_size: int) -> int | None:
    """The run through a loader that has just given a batch of this size."""
    return _last_batch.get(batch_size)


def _patch(torch: Any) -> None:
    wrap(torch.utils.data.DataLoader, "__iter__", _without_workers)
    wrap(torch.utils.data.dataloader._BaseDataLoaderIter, "__next__", _next_batch)


def _without_workers(original: Any, loader: Any, /) -> Any:
    """Keeps the loading in sight and on one core, unless the loader may depend on being in a worker."""
    is_iterable = isinstance(loader.dataset, sys.modules["torch"].utils.data.IterableDataset)
    if RECORDER.in_one_process and loader.num_workers and not (loader.worker_init_fn or is_iterable):
        loader = copy.copy(loader)
        vars(loader).update(num_workers=0, timeout=0)
    return original(loader)


def _next_batch(original: Any, iterator: Any, /) -> Any:
    _last_batch.clear()
    batch = original(iterator)
    if (number := _numbers.get(iterator)) is None:
        number = _numbers[iterator] = next(_serial)
    if (tensors := tensors_in(batch)) and (shape := tensors[0].shape):
        _last_batch[shape[0]] = number
    return batch
