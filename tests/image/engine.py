"""Stands where Docker would, and runs the real image under Buildah's chroot isolation.

That applies the image, the user, the environment and the dropped capabilities. The options for the network,
the read-only root, the temporary folder and the limits cannot be applied this way, and are left out.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.image.building import IMAGE, build_options, container, inside

APPLIED = ("--user=", "--env=", "--cap-drop=")


def run(arguments):
    options = [word for word in arguments if word.startswith("--")]
    image, *command = arguments[len(options) :]
    entrypoint = dict(option.partition("=")[::2] for option in options)["--entrypoint"]
    with container(image) as name:
        applied = [option for option in options if option.startswith(APPLIED)]
        return subprocess.run(inside(name, entrypoint, *command, options=applied)).returncode


def build(arguments):
    """On top of the Dockerfile's image, where pip finds the libraries already installed."""
    with tempfile.TemporaryDirectory() as scratch:
        options = [*build_options(Path(scratch)), f"--build-arg=BASE={IMAGE}"]
        return subprocess.run(["podman", "build", *options, *arguments]).returncode


if __name__ == "__main__":
    verb, *arguments = sys.argv[1:]
    if verb in ("run", "build"):
        sys.exit({"run": run, "build": build}[verb](arguments))
    os.execvp("podman", ["podman", verb, *arguments])
