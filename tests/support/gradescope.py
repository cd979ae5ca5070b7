"""Gradescope's folders, under any root."""

import json
import shutil
import subprocess
import zipfile

from tests.support.classroom import write_files


def unpack(archive, root):
    """As Gradescope does when it builds the image."""
    with zipfile.ZipFile(archive) as bundle:
        for member in bundle.infolist():
            bundle.extract(member, root / "source")
            (root / "source" / member.filename).chmod(member.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    for name in ("submission", "results"):
        (root / name).mkdir()
    (root / "submission_metadata.json").write_text('{"users": [{"email": "student-01@example.org"}]}')
    return root


def submit(root, files, environment=None, command=None):
    """The results.json that `run_autograder` leaves."""
    write_files(root / "submission", files)
    subprocess.run(command or [root / "run_autograder"], cwd=root, env=environment, check=True)
    return json.loads((root / "results" / "results.json").read_text())


def entry(results, start):
    (found,) = [test for test in results["tests"] if test["name"].startswith(start)]
    return found
