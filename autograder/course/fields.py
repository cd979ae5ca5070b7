"""Building blocks of the config schema."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _in_lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


ANY_CASE = BeforeValidator(_in_lower_case)
TaskId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$"), BeforeValidator(_as_text)]
TaskIds = Annotated[list[TaskId], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_as_list)]


class ConfigSection(BaseModel):
    """A mapping in the config. Each field's docstring is its entry in the reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)
