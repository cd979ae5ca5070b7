"""The configuration of a student's own estimator: what its constructor was given, less tables of data."""

import enum
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.kernel.recorder.calls import recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import Encoder
from autograder.kernel.recorder.fingerprints import attributes, is_code
from autograder.kernel.recorder.matrix import is_array
from autograder.kernel.recorder.patching import arguments
from autograder.kernel.recorder.states import Registry
from autograder.kernel.recorder.student_code import is_own

MAX_ITEMS = 24
"""A longer list or mapping is data, such as row numbers or a vocabulary."""
NO_SETTINGS = ("name", "label", "title", "description", "fold", "rng")


@dataclass(frozen=True)
class _Settings:
    values: dict[str, Any]
    left: dict[str, Any]
    """The attributes of the same names, as the constructor or the last fit left them."""


_SETTINGS: Registry[_Settings] = Registry()


class _SettingsEncoder(Encoder):
    def __init__(self) -> None:
        super().__init__(fitted=False)

    def _compound(self, value: Any) -> Any:
        if len(value) > MAX_ITEMS if isinstance(value, Mapping | list | tuple | set) else is_array(value):
            return None
        if isinstance(value, enum.Enum):
            return str(value)
        if is_own(type(value)) and not (is_code(value) or isinstance(value, Mapping | list | tuple)):
            return self.object(value) | {"params": _current(value, self)}
        return super()._compound(value)


def construct(constructor: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    result = constructor(*args, **kwargs)
    if recording():
        with RECORDER.guarded():
            encode, (_, *given) = _SettingsEncoder(), arguments(constructor, args, kwargs).items()
            keep(args[0], {name: encode(value) for name, value in given if name not in NO_SETTINGS})
    return result


def settings_of(model: Any) -> dict[str, Any]:
    """Encoded. A setting that the notebook has since assigned counts, and one that a fit changed does not."""
    return _current(model, _SettingsEncoder())


def keep(model: Any, values: dict[str, Any]) -> None:
    _SETTINGS.set(model, _Settings(values, _attributes(model, values, _SettingsEncoder())))


def configuration(model: Any, values: dict[str, Any]) -> str:
    return RECORDER.config(Encoder().object(model) | {"params": values})


def _current(model: Any, encode: Encoder) -> dict[str, Any]:
    if not (known := _SETTINGS.get(model)):  # a dataclass, or a helper such as a kernel or a layer
        names = [
            name for name in inspect.signature(type(model).__init__).parameters if name not in NO_SETTINGS
        ]
        return _attributes(model, names, encode)
    now = _attributes(model, known.values, encode)
    return known.values | {name: value for name, value in now.items() if value != known.left.get(name)}


def _attributes(model: Any, names: Any, encode: Encoder) -> dict[str, Any]:
    held = attributes(model)
    return {name: encode(held[name]) for name in names if name in held}
