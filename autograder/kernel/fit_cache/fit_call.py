"""One call of `fit`: its key, and the fitted state as an entry."""

from collections.abc import Callable
from functools import cache
from typing import Any

from autograder.kernel.fit_cache.effects import leave_warnings_as_a_call_would
from autograder.kernel.fit_cache.keys import NotReusable, key_of, require_quiet, with_one_job
from autograder.kernel.fit_cache.packing import pack, unpack
from autograder.kernel.fit_cache.plain_values import PlainValues, plain_values
from autograder.kernel.fit_cache.policies import ReusePolicy, draw_unused_seeds
from autograder.kernel.fit_cache_entries import FIT
from autograder.kernel.recorder.calls import current

_IMMUTABLE = (type(None), bool, int, float, str, tuple)
_NOT_LEARNED = ("_parent_callback_ctx",)
"""A pipeline or a search sets it for the length of the call. Callbacks are kept elsewhere."""


class FitCall:
    def __init__(
        self,
        policy: ReusePolicy,
        original: Any,
        estimator: Any,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        self._policy, self._original, self._estimator = policy, original, estimator
        self._args, self._kwargs = args, kwargs
        names = _setting_names(type(estimator))  # type: ignore[arg-type]
        self.settings = {name: vars(estimator)[name] for name in names}
        self.extra_attributes = vars(estimator).keys() - {*names, *_NOT_LEARNED}
        """What an earlier fit, or the student, left on the object."""
        self._shared = {name: value for name, value in self.settings.items() if type(value) not in _IMMUTABLE}
        self._members = current().members
        """The recorder's list of the models fitted inside this one. A reused fit must fill it too."""
        self._earlier_members = len(self._members or ())
        self._plain: PlainValues | None = None

    def key(self) -> bytes:
        settings, policy = self.settings, self._policy
        require_quiet(settings)
        if settings.get("warm_start") or not policy.is_deterministic(settings):
            raise NotReusable("another run could give another fit")
        if self.extra_attributes and not policy.ignores_earlier_fits:
            raise NotReusable("it may build on its last fit")
        if "eval_set" in self._kwargs and self._kwargs.get("verbose", True):
            raise NotReusable("it prints")
        if policy.reads_values_alone and len(self._args) == 2 and not self._kwargs:
            self._plain = plain_values(self._estimator.get_params(deep=False), *self._args)
        data = [self._plain.rows, self._plain.target] if self._plain else self._args
        call = self._original.__qualname__, data, self._kwargs, self._members is None
        return key_of(
            FIT, type(self._estimator), with_one_job(settings) if policy.is_forest else settings, call
        )

    def entry(self, seconds: float) -> bytes:
        learned = {
            name: value
            for name, value in vars(self._estimator).items()
            if name not in _NOT_LEARNED and (name not in self.settings or value is not self.settings[name])
        }
        members = [
            model for model in (self._members or ())[self._earlier_members :] if model is not self._estimator
        ]
        return pack((learned, members), seconds, self._shared, [*self._args, *self._kwargs.values()])

    def restore(self, entry: bytes) -> None:
        learned, members = unpack(entry, self._shared)
        learned = self._plain.named(learned) if self._plain else learned
        if not self.extra_attributes <= learned.keys():
            raise NotReusable("the fit would not replace all that is on the object")
        draw_unused_seeds(self._policy.unused_seeds(self.settings))
        leave_warnings_as_a_call_would()
        vars(self._estimator).update(learned)
        if self._members is not None:
            self._members += [self._estimator, *members]


@cache
def _setting_names(estimator: Callable[[], Any]) -> list[str]:
    return list(vars(estimator()))
