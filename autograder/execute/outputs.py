"""A cell's outputs as evidence."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.kernel.output_budget import KINDS, OutputBudget
from autograder.model.cells import Output
from autograder.model.notebook import MAX_OUTPUTS

_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def plain(text: str) -> str:
    """Text without colour codes or half surrogate pairs."""
    return _COLOURS.sub("", text).encode(errors="replace").decode()


def kept_outputs(outputs: Iterable[Mapping[str, Any]], budget: OutputBudget) -> list[Output]:
    """Notebook outputs as evidence, with neighbouring texts joined."""
    kept: list[Output] = []
    for output in outputs:
        is_stream = output["output_type"] == "stream"
        for mime, value in budget.bundle(
            {"text/plain": output["text"]} if is_stream else output.get("data", {})
        ).items():
            kind = KINDS[mime]
            data = plain(value) + ("\n" if kind == "text" and not is_stream and value[-1] != "\n" else "")
            if kind == "png" and not _BASE64.fullmatch(data := "".join(data.split())):
                continue
            if kind == "text" and kept and kept[-1].kind == "text":
                kept[-1].data += data
            elif len(kept) < MAX_OUTPUTS:
                kept.append(Output(kind=kind, data=data))
    for shown in kept:
        if shown.kind == "text" and "\r" in shown.data:  # A progress bar leaves only its last state.
            shown.data = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in shown.data.split("\n"))
    return kept
