"""The image that notebooks run in: this very grader, on the versions of the libraries installed here."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

from autograder.execute.container.engine import Engine
from autograder.execute.launcher import SandboxError
from autograder.execute.requirements import pinned_requirements
from autograder.execute.wheel import build_wheel

IMAGE_VARIABLE = "AUTOGRADER_IMAGE"

# An installed grader has no checkout to build the repository's Dockerfile from.
_RECIPE = """\
ARG BASE=python:{python}-slim
FROM ${{BASE}}
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 libseccomp2 \\
    && python3 -m venv /opt/autograder
ENV PATH=/opt/autograder/bin:$PATH
ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
COPY requirements.txt /opt/
RUN pip install --no-cache-dir --requirement /opt/requirements.txt
COPY {wheel} /opt/
RUN pip install --no-cache-dir --no-deps --force-reinstall /opt/{wheel}
USER nobody
"""


def ensure_image(engine: Engine, packages: Collection[str]) -> str:
    """The image's name. It is built on first use, and again when the grader or a library has changed."""
    if named := os.environ.get(IMAGE_VARIABLE):
        if not engine.has_image(named):
            raise SandboxError(f"{IMAGE_VARIABLE} names the image {named}. Build or pull it first.")
        return named
    wheel_name, wheel = build_wheel()
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    context = {
        "Dockerfile": _RECIPE.format(python=python, wheel=wheel_name).encode(),
        "requirements.txt": pinned_requirements(packages).encode(),
        wheel_name: wheel,
    }
    image = f"autograder-sandbox:{hashlib.sha256(b''.join(context.values())).hexdigest()[:12]}"
    if not engine.has_image(image):
        print(f"Building the image {image}. This takes a few minutes, once.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="autograder-image-") as folder:
            for name, content in context.items():
                Path(folder, name).write_bytes(content)
            engine.build(image, Path(folder))
    return image
