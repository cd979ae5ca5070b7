import shutil

import pytest

from tests.installed.test_installed import CHECKOUT, run


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A copy of the files that a package is built from, as they are now, in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(CHECKOUT / "autograder", folder / "autograder", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message=Copy"]):
        run("git", *command, cwd=folder)
    return folder
