"""The examples, added to one course and verified by the grader's wheel."""

import sys
import sysconfig

import pytest

from autograder.authoring.variants import load_variants
from autograder.course.loader import load_course
from tests.installed.test_installed import run, wheel

pytestmark = pytest.mark.slow

EXAMPLES = ("from-scratch", "classifier", "competition", "images")


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    """The command, and a course with every example. The libraries are borrowed, as torch is large."""
    folder = tmp_path_factory.mktemp("installed")
    python, command = folder / "venv/bin/python", folder / "venv/bin/autograder"
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-deps", wheel(repository, folder), cwd=folder)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import autograder; print(autograder.__file__)", cwd=folder)
    run(command, "init", "course", cwd=folder)
    for name in EXAMPLES:
        run(command, "init", "course", "--example", name, cwd=folder)
    return command, load_course(folder / "course")


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_is_sound(installed, monkeypatch, name):
    command, course = installed
    monkeypatch.setenv("XDG_CACHE_HOME", str(course.root.parent / "cache"))
    variants = load_variants(course, course.assignment(name))
    assert len(variants.mistakes) >= 5 and len(variants.alternatives) >= 3
    said = run(command, "verify", name, cwd=course.root)
    assert f"{name} is sound" in said and "Note:" not in said
    run(command, "release", name, cwd=course.root)
