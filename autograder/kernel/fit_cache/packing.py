"""Turns a result into an entry and back. Only kernels do either, and only the solution's entries are kept."""

import io
import pickle
import zlib
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from autograder.kernel.fit_cache.keys import NotReusable
from autograder.kernel.fit_cache.unmodified import LIBRARIES
from autograder.kernel.fit_cache_entries import COST
from autograder.kernel.recorder.states import STATES

_PROTOCOL = 4  # Protocol 5 would give arrays that do not own their memory.
_TRUSTED_BY_NAME = ("sklearn.", "numpy", "builtins", "functools", "_loss")


def pack(value: Any, seconds: float, shared: Mapping[str, Any], inputs: Sequence[Any]) -> bytes:
    """`shared` are objects that the reader has too. They are stored by name, so it gets its own."""
    names = {id(item): name for name, item in shared.items()}
    arrays = [np.asarray(item) for item in inputs if hasattr(item, "__array__")]
    states: dict[int, tuple[Any, str]] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, item: Any) -> str | None:
            if type(item) is np.ndarray and id(item) not in names:
                if any(np.may_share_memory(item, array) for array in arrays):
                    raise NotReusable("it is a view of the input")
            elif type(item).__name__ in ("DataFrame", "Series"):
                raise NotReusable("it holds an index, which the key leaves out")
            elif item is np.random.mtrand._rand:
                raise NotReusable("it keeps the global generator")
            elif (state := STATES.known(item)) and id(item) not in names:
                states[id(item)] = item, state
            return names.get(id(item))

        def reducer_override(self, item: Any) -> Any:
            if type(item) is not np.ndarray or item.flags.forc:
                return NotImplemented
            # Pickling would close the gaps in a view, and a product over it could then round otherwise.
            whole = item.base
            if type(whole) is not np.ndarray or not whole.flags.forc or whole.dtype.hasobject:
                raise NotReusable("a copy would not behave as this view does")
            offset = item.ctypes.data - whole.ctypes.data
            return np.ndarray, (item.shape, item.dtype, whole, offset, item.strides)

    buffer = io.BytesIO()
    packer = Packer(buffer, _PROTOCOL)
    packer.dump(value)
    packer.dump(list(states.values()))  # a search's models have their fitted states already
    return COST.pack(seconds) + zlib.compress(buffer.getvalue(), 1)


def unpack(entry: bytes, shared: Mapping[str, Any]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return shared[name]

    unpacker = Unpacker(io.BytesIO(zlib.decompress(entry[COST.size :])))
    value = unpacker.load()
    for model, state in unpacker.load():
        STATES.set(model, state)
    return value


def contents(estimator: Any) -> bytes:
    """All that a fitted model holds, to be hashed."""

    class Describer(pickle.Pickler):
        def reducer_override(self, item: Any) -> Any:
            if type(item) is np.ndarray and not item.dtype.hasobject:  # NumPy's own way spells out the dtype.
                return tuple, ((item.dtype.str, item.shape, item.flags.c_contiguous, item.tobytes("A")),)
            # Classes and functions are pickled by name, which says nothing about the student's own.
            if isinstance(item, type | FunctionType) and not item.__module__.startswith(_TRUSTED_BY_NAME):
                raise NotReusable(f"it holds {item.__name__}")
            if isinstance(item, type) and hasattr(item, "get_params") and item not in LIBRARIES.classes:
                raise NotReusable(f"{item.__name__} may have been changed")
            return NotImplemented

    buffer = io.BytesIO()
    describer = Describer(buffer)
    describer.fast = True  # No memo, so equal contents give equal bytes whichever objects are shared.
    describer.dump((type(estimator), vars(estimator)))
    return buffer.getvalue()
