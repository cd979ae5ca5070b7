"""The key of a call: a digest of everything that its result could depend on."""

import hashlib
import platform
import sys
from functools import cache
from typing import Any

import numpy as np

from autograder.kernel.fit_cache.unmodified import LIBRARIES
from autograder.kernel.fit_cache_entries import FORMAT, SEARCH

_PLAIN = (type(None), bool, int, float, str)


class NotReusable(Exception):
    """The call cannot be shown to give what the solution's gave, so it is computed."""


def key_of(prefix: bytes, estimator: type, *parts: Any) -> bytes:
    return prefix + _digest(_Hasher(), estimator, parts)


def search_key(what: Any, settings: dict[str, Any], *parts: Any) -> tuple[bytes, dict[str, Any]]:
    """With the key come the objects that were given, by their place, since a result may hold them."""
    require_quiet(settings)
    hasher = _SearchHasher()
    key = SEARCH + _digest(hasher, what, (settings, parts))
    return key, {str(place): item for place, item in enumerate(hasher.given)}


def with_one_job(settings: dict[str, Any]) -> dict[str, Any]:
    """joblib's work runs in this process, in order, however many jobs are asked for."""
    jobs = settings.get("n_jobs")
    return {**settings, "n_jobs": None} if type(jobs) is int and jobs else settings


def _digest(hasher: "_Hasher", estimator: Any, parts: tuple[Any, ...]) -> bytes:
    if not LIBRARIES.are_unmodified():
        raise NotReusable("the library was changed")
    library = sys.modules[estimator.__module__.partition(".")[0]]
    configs = sys.modules["sklearn"].get_config(), library.get_config(), np.geterr()
    hasher.add((machine(), library.__version__, estimator.__module__, estimator.__name__, configs, parts))
    return hasher.digest()


def require_quiet(settings: dict[str, Any]) -> None:
    if settings.get("verbose") or settings.get("verbosity"):
        raise NotReusable("it prints")
    if settings.get("memory") or settings.get("svd_solver") == "arpack":
        raise NotReusable("it writes files, or takes random numbers from the system")


@cache
def machine() -> str:
    """Numerical libraries choose their routines by the processor's instructions."""
    versions = [sys.modules[name].__version__ for name in ("numpy", "scipy", "sklearn")]
    instructions = np.show_config(mode="dicts").get("SIMD Extensions")
    return repr((FORMAT, sys.version, sys.platform, platform.machine(), instructions, versions))


class _Hasher:
    """Takes exact types only: a subclass could behave in any way."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._words: list[str] = []

    def digest(self) -> bytes:
        self._hash.update(repr(self._words).encode(errors="backslashreplace"))
        return self._hash.digest()

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in _PLAIN:
            self._words.append(repr(value))
        elif kind is list or kind is tuple:
            self._words.append(f"{kind.__name__} {len(value)}")
            for item in value:
                self.add(item)
        elif kind is dict:
            self._words.append(f"dict {len(value)}")
            self.add([*value, *value.values()])
        elif kind is bytes:
            self._words.append(f"bytes {len(value)}")
            self._hash.update(value)
        elif kind is np.ndarray or (isinstance(value, np.generic) and kind.__module__ == "numpy"):
            self._array(value)
        elif kind in LIBRARIES.classes and (hasattr(kind, "get_params") or hasattr(kind, "get_n_splits")):
            self._words.append(f"estimator {kind.__module__} {kind.__name__}")
            require_quiet(vars(value))
            self.add(vars(value))
            if kind.__module__.startswith("xgboost."):
                self.add((sys.modules["xgboost"].__version__, sys.modules["xgboost"].get_config()))
        elif (pandas := sys.modules.get("pandas")) and kind in (pandas.DataFrame, pandas.Series):
            self._words.append(f"pandas {pandas.__version__} {kind.__name__}")
            self._table(value)
        else:
            raise NotReusable(f"it was given a {kind.__name__}")

    def _array(self, values: Any) -> None:
        flags = values.flags
        layout = values.shape, values.strides, flags.writeable, flags.aligned
        self._words.append(f"{type(values).__name__} {values.dtype.str} {layout}")
        if values.dtype.kind == "O":
            self.add(values.tolist())
        elif values.dtype.kind in "biufU":
            self._hash.update(values.tobytes("A"))
        else:
            raise NotReusable(f"it was given {values.dtype}")

    def _table(self, table: Any) -> None:
        """The index is left out, as no fit reads it."""
        if table.ndim == 1:
            if not isinstance(table.dtype, np.dtype) and table.dtype != "str":
                raise NotReusable(f"it was given {table.dtype}")
            self.add((table.name, str(table.dtype), table.to_numpy()))
            return
        self.add((str(table.columns.dtype), table.columns.tolist()))
        dtypes = set(table.dtypes.tolist())
        if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            self._array(table.to_numpy())
        else:
            for _, column in table.items():
                self._table(column)


class _SearchHasher(_Hasher):
    """A search's result can hold the very objects of its grid.

    Its steps can align tables by their index, where all labels serve alike so long as none repeats.
    """

    def __init__(self) -> None:
        super().__init__()
        self.given: list[Any] = []
        self._places: dict[int, int] = {}

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in (list, dict, np.ndarray) or kind in LIBRARIES.classes:
            self._words.append(f"object {self._places.setdefault(id(value), len(self.given))}")
            self.given.append(value)
        elif kind.__name__ in ("DataFrame", "Series") and not value.index.is_unique:
            self.add(value.index.to_numpy())
        super().add(value)
