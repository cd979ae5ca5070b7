"""Evidence as a file: a zip of the log, as JSON, and the arrays' raw bytes. Nothing in it is pickled."""

import io
import json
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from autograder.model.errors import AutograderError
from autograder.model.evidence import DTYPES, Evidence, Log
from autograder.model.files import write_whole
from autograder.model.recipes import Recipe

FORMATS = (1, 2)
"""The second has recipes."""
MAX_BYTES = 5 << 30
WORTH_COMPRESSING = 1 << 20
"""Below this, the time that it adds to every regrade matters more than the space."""


class EvidenceError(AutograderError):
    """Stored evidence that cannot be read."""


def dumps(evidence: Evidence, compress: bool = True) -> bytes:
    stored = {"arrays": {key: a for key, a in evidence.arrays.items() if key not in evidence.recipes}}
    index: dict[str, Any] = {"format": 1}
    if evidence.recipes:
        recipes = {key: recipe.model_dump() for key, recipe in evidence.recipes.items()}
        index, stored["parts"] = (
            {"format": 2, "data": evidence.data_digest, "recipes": recipes},
            evidence.parts,
        )
    for kind, arrays in stored.items():
        index[kind] = [[key, array.dtype.name, array.shape] for key, array in arrays.items()]
    members = {
        "index.json": json.dumps(index).encode(),
        "log.json": evidence.log.model_dump_json().encode(),
        "arrays.bin": b"".join(array.tobytes() for arrays in stored.values() for array in arrays.values()),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            method = (
                zipfile.ZIP_DEFLATED if compress and len(content) > WORTH_COMPRESSING else zipfile.ZIP_STORED
            )
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return buffer.getvalue()


def loads(data: bytes) -> Evidence:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise EvidenceError(f"The evidence is larger than {MAX_BYTES >> 20} MB.")
            index = json.loads(archive.read("index.json"))
            if index["format"] not in FORMATS:
                raise EvidenceError(
                    f"The evidence has format {index['format']}. Upgrade autograder to read it."
                )
            evidence = Evidence(Log.model_validate_json(archive.read("log.json")))
            content, offset = archive.read("arrays.bin"), 0
        for arrays, listed in ((evidence.arrays, index["arrays"]), (evidence.parts, index.get("parts", []))):
            for key, dtype, shape in listed:
                if dtype not in DTYPES:
                    raise ValueError(f"arrays of {dtype} are not allowed")
                arrays[key] = np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape)
                offset += arrays[key].nbytes
        if index["format"] == 2:
            evidence.recipes = {key: Recipe.model_validate(r) for key, r in index["recipes"].items()}
            evidence.data_digest = index["data"]
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        OverflowError,
        RuntimeError,
    ) as error:
        raise EvidenceError(f"The evidence is damaged: {error}") from error
    return evidence


def save(evidence: Evidence, path: Path) -> None:
    write_whole(path, dumps(evidence), durable=True)


def load(path: Path) -> Evidence:
    try:
        return loads(path.read_bytes())
    except OSError as error:
        raise EvidenceError(f"The evidence in {path} cannot be read: {error.strerror}.") from error
