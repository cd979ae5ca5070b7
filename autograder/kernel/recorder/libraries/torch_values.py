"""Describes tensors, modules and data sets for snapshots, and reports `random_split`."""

import copy
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.libraries.torch_batches import Array
from autograder.kernel.recorder.libraries.torch_settings import layer_settings, layers, optimiser_settings
from autograder.kernel.recorder.libraries.torch_states import read_weights, state_of
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.reports import report_split
from autograder.kernel.recorder.snapshots import undisturbed

MOST_ITEMS_READ = 20_000
MOST_VALUES_READ = 8_000_000
MOST_WEIGHTS = 100_000
"""A larger layer is described without its weights."""

Columns = tuple[Array | None, Array | None]
"""A data set's features and target."""


def install() -> None:
    when_imported("torch", _patch)
    DESCRIBERS.append(_describe)


def _patch(torch: Any) -> None:
    wrap(torch.utils.data.dataset, "random_split", _random_split, aliases=[torch.utils.data])


def _random_split(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    subsets = original(*args, **kwargs)
    if recording() and subsets:
        with RECORDER.guarded():
            rows, target = (RECORDER.table(column) for column in columns_of(subsets[0].dataset))
            training = max(subsets, key=len)
            ordered = [training, *(subset for subset in subsets if subset is not training)]
            report_split("random_split", rows, target, [subset.indices for subset in ordered])
    return subsets


def _describe(value: Any, encode: Encoder) -> Any:
    if not (torch := sys.modules.get("torch")):
        return None
    if isinstance(value, torch.Tensor):
        return encode(_array(value) if value.ndim else value.item())
    if isinstance(value, torch.nn.Module):
        return _describe_module(value, encode)
    if isinstance(value, torch.optim.Optimizer):
        return encode.object(value, optimiser_settings(value))
    if isinstance(value, torch.utils.data.Dataset | torch.utils.data.DataLoader):
        attributes = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        features, target = columns_of(value)
        return encode.object(value, attributes={**attributes, "features": features, "target": target})
    if isinstance(value, torch.dtype | torch.device):
        return str(value)
    return None


def _describe_module(module: Any, encode: Encoder) -> Any:
    parameters, parts = list(module.parameters()), layers(module)
    settings = layer_settings(module) | ({"layers": parts} if module._modules else {})
    if module._modules and parts[0] is module:
        settings["layers"] = parts[1:]
    if not encode.fitted:
        return encode.object(module, settings)
    attributes = {
        **{name: child for name, child in module._modules.items() if name.isidentifier()},
        **{name: p for name, p in module._parameters.items() if p is None or p.numel() <= MOST_WEIGHTS},
        "parameter_count": sum(parameter.numel() for parameter in parameters),
        "training": module.training,
    }
    return encode.object(module, settings, attributes, state_of(read_weights(parameters)))


def columns_of(data: Any) -> Columns:
    kinds = sys.modules["torch"].utils.data
    if isinstance(data, kinds.DataLoader):
        chosen = data.sampler if isinstance(data.sampler, list | np.ndarray) else None
        return _taken(columns_of(data.dataset), getattr(data.sampler, "indices", chosen))
    if isinstance(data, kinds.Subset):
        return _taken(columns_of(data.dataset), data.indices)
    if isinstance(data, kinds.ConcatDataset):
        features, targets = zip(*map(columns_of, data.datasets), strict=True)
        return _joined(features), _joined(targets)
    if isinstance(data, kinds.TensorDataset):
        return _array(data.tensors[0]), _array(data.tensors[1]) if len(data.tensors) > 1 else None
    if _is_array(data):
        return _array(data), None
    if isinstance(data, kinds.IterableDataset) or not hasattr(data, "__len__"):
        return None, None
    # Reading its two arrays runs none of the student's code, which might add noise or draw random numbers.
    held = [_array(v) for v in getattr(data, "__dict__", {}).values() if _is_array(v) and len(v) == len(data)]
    if len(held) == 2:
        features_first = sorted(held, key=lambda array: (-array.size, -array.ndim))
        return features_first[0], features_first[1]
    return _read_items(data)


def _read_items(data: Any) -> Columns:
    if not 0 < len(data) <= MOST_ITEMS_READ:
        return None, None
    try:
        with RECORDER.paused(), undisturbed():
            spare = copy.deepcopy(data)
            if len(data) * _fields(spare[0])[0].size > MOST_VALUES_READ:
                return None, None
            columns = list(zip(*(_fields(spare[place]) for place in range(len(data))), strict=True))
        return np.stack(columns[0]), np.stack(columns[1]) if len(columns) > 1 else None
    except Exception:  # a faulty `__getitem__` is for the student's own call to report
        return None, None


def _fields(item: Any) -> list[Array]:
    if isinstance(item, Mapping):
        item = tuple(item.values())
    is_record = isinstance(item, tuple) or (isinstance(item, list) and np.ndim(_array(item[0])) > 0)
    return [_array(field) for field in item[:2]] if is_record else [_array(item)]


def _taken(columns: Columns, indices: Any) -> Columns:
    if indices is None:
        return columns
    places = _array(indices).astype(int)
    features, target = (None if column is None else column[places] for column in columns)
    return features, target


def _joined(parts: tuple[Any, ...]) -> Array | None:
    return None if any(part is None for part in parts) else np.concatenate(parts)


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | sys.modules["torch"].Tensor) and value.ndim > 0


def _array(value: Any) -> Array:
    torch = sys.modules["torch"]
    if isinstance(value, torch.Tensor):
        value = value.detach().clone()
        value = (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    return np.asarray(value)
