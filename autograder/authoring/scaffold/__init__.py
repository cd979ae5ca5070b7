"""Starts a course from the small one in `course/`, and adds those in `examples/` to a course."""

import shutil
from pathlib import Path

from autograder.authoring.config_merge import merged_config
from autograder.course.loader import CONFIG_NAME, load_course
from autograder.course.yaml_file import choices
from autograder.model.errors import AutograderError
from autograder.model.files import write_whole

_STARTER = Path(__file__).parent / "course"
_EXAMPLES = Path(__file__).parent / "examples"
# Written here because packaging tools drop files whose names start with a dot.
_GIT_FILES = {
    ".gitignore": "/dist/\n/out/\n.venv/\n__pycache__/\n.ipynb_checkpoints/\n.OTTER_LOG\n",
    ".gitattributes": "# These are compared byte for byte.\n/assignments/** -text\n/data/** -text\n",
}


def create_course(folder: Path, template: Path = _STARTER) -> list[Path]:
    """Returns the course's files. Nothing that exists is overwritten."""
    sources = _sources(template, folder)
    _copy(sources, "Name a new folder.")
    for name, text in _GIT_FILES.items():
        if not (folder / name).exists():
            (folder / name).write_text(text)
    return list(sources)


def add_example(folder: Path, name: str) -> list[Path]:
    """Returns the files written. In a folder with no course, the example becomes the course."""
    _require_templates()
    examples = sorted(config.parent.name for config in _EXAMPLES.glob(f"*/{CONFIG_NAME}"))
    if name not in examples:
        raise AutograderError(f"There is no example `{name}`. {choices(name, examples)}")
    return add_course(folder, _EXAMPLES / name)


def add_course(folder: Path, template: Path) -> list[Path]:
    """Adds the assignments and the files of the course in `template`."""
    config = folder / CONFIG_NAME
    if not config.exists():
        return create_course(folder, template)
    course, example = load_course(folder).config, load_course(template).config
    ids = {assignment.id.lower() for assignment in example.assignments}
    taken = [f"the assignment `{own.id}`" for own in course.assignments if own.id.lower() in ids]
    taken = taken or [f"the data file `{file}`" for file in example.data if file in course.data]
    if taken:
        raise AutograderError(f"Nothing was written, as {config} already has {' and '.join(taken)}.")
    sources = _sources(template, folder)
    text = merged_config(config, sources.pop(config))
    _copy(sources, "Move them away first.")
    write_whole(config.resolve(), text)
    return [*sources, config]


def _require_templates() -> None:
    if not (_STARTER / CONFIG_NAME).is_file():
        raise AutograderError("This is the students' copy of the grader, which has no starter course.")


def _sources(template: Path, folder: Path) -> dict[Path, Path]:
    _require_templates()
    return {
        folder / path.relative_to(template): path
        for path in sorted(template.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def _copy(sources: dict[Path, Path], remedy: str) -> None:
    if taken := [str(target) for target in sources if target.exists() or target.is_symlink()]:
        raise AutograderError(f"Nothing was written, as these exist: {', '.join(taken)}. {remedy}")
    for target in sources:
        target.parent.mkdir(parents=True, exist_ok=True)
    for target, source in sources.items():
        shutil.copyfile(source, target)
