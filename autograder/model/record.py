"""The base of everything that arrives from the sandbox: an unknown field is refused."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid")
