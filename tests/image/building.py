"""Builds and runs images with chroot isolation, which needs no daemon and touches no cgroup."""

import ast
import os
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

BASE = "localhost/autograder-test-base"
IMAGE = "localhost/autograder-test"
CHROOT = ["--isolation=chroot", "--network=host"]
LIMITS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]
_PASSED_ON = ("index-url", "extra-index-url", "find-links", "cert", "trusted-host", "default-timeout")


def ensure_base():
    """Debian with Python, made locally because no image registry may be in reach."""
    if subprocess.run(["podman", "image", "exists", BASE]).returncode == 0:
        return
    with tempfile.TemporaryDirectory() as scratch:
        root, archive = f"{scratch}/root", f"{scratch}/root.tar"
        packages = "--include=python3,python3-venv,ca-certificates"
        subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", root], check=True)
        subprocess.run(["tar", "-C", root, "-cf", archive, "."], check=True)
        subprocess.run(["podman", "import", archive, BASE], check=True)


def pip_settings():
    """Where this machine's pip finds packages. The environment is listed first, and wins."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    settings = {}
    for line in listed.splitlines():
        key, _, value = line.partition("=")
        if (name := key.rpartition(".")[2]) in _PASSED_ON:
            settings.setdefault(name, " ".join(ast.literal_eval(value).split()))
    return settings


def pip_volumes(scratch):
    """They lend a container this machine's pip settings, and the files that those name."""
    settings = pip_settings()
    config = scratch / "pip.conf"
    config.write_text("[global]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items()))
    mounts = {f"{config}:/etc/pip.conf:ro"}
    for name, value in settings.items():
        for place in value.split():
            path = Path(place.removeprefix("file://"))
            if path.is_absolute() and path.exists():
                shared = path if name == "find-links" else path.parent  # An index links to files beside it.
                mounts.add(f"{shared}:{shared}:ro")
    return [f"--volume={mount}" for mount in sorted(mounts)]


def build_options(scratch):
    return [*CHROOT, *LIMITS, *pip_volumes(scratch)]


def build_image(scratch, context):
    ensure_base()
    torch = f"TORCH={os.environ.get('TORCH', 'cpu')}"
    arguments = ["--build-arg", f"BASE={BASE}", "--build-arg", torch, "--tag", IMAGE]
    subprocess.run(["podman", "build", *build_options(scratch), *arguments, context], check=True)


@contextmanager
def container(image):
    command = [
        "buildah",
        "from",
        "--pull=never",
        f"--name=autograder-test-{uuid.uuid4().hex[:8]}",
        *LIMITS,
        image,
    ]
    name = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).strip()
    try:
        yield name
    finally:
        subprocess.run(["buildah", "rm", name], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def inside(name, *command, options=()):
    return ["buildah", "run", *CHROOT, "--terminal=false", *options, name, "--", *map(str, command)]
