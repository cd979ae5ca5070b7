"""A stand-in for Docker and Podman. It notes each call, and `run` starts the worker as a plain process."""

import json
import os
import shutil
import sys
from pathlib import Path

WITHOUT_LANDLOCK = """
from autograder.execute.linux import landlock
from autograder.execute.container.worker import main
landlock.abi_version = lambda: 0
# Docker refuses this call, and a user namespace would by itself keep a notebook out of other processes.
import errno, pyseccomp
docker = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
docker.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
docker.load()
main()
"""
OTHER_NUMPY = """
from autograder.execute.container import wire
from autograder.execute.container import worker
wire.installed_version = {"numpy": "1.0"}.get
worker.main()
"""

settings, verb, arguments = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]
folder = Path(settings["folder"])
with (folder / "calls").open("a") as calls:
    print(json.dumps([settings["name"], verb, *arguments]), file=calls)

if verb == settings.get("fails"):
    sys.exit(f"{verb} went wrong")
if verb == "image":
    sys.exit(not (folder / arguments[-1]).exists())
if verb == "build":
    shutil.copytree(arguments[-1], folder / arguments[-2].removeprefix("--tag="))
if verb == "run":
    program = settings.get("python", [sys.executable])
    worker = ["-c", globals()[settings["worker"]]] if "worker" in settings else arguments[-3:]
    os.execve(program[0], [*program, *worker], {"PATH": os.defpath, **settings["environment"]})
