"""Starts a course from the small one in `course/`."""

import shutil
from pathlib import Path

from autograder.model.errors import AutograderError

_TEMPLATE = Path(__file__).parent / "course"
# Written here because packaging tools drop files whose names start with a dot.
_GIT_FILES = {
    ".gitignore": "/dist/\n/out/\n.venv/\n__pycache__/\n.ipynb_checkpoints/\n.OTTER_LOG\n",
    ".gitattributes": "# These are compared byte for byte.\n/assignments/** -text\n/data/** -text\n",
}


def create_course(folder: Path) -> list[Path]:
    """Returns the course's files. Nothing that exists is overwritten."""
    sources = {
        folder / path.relative_to(_TEMPLATE): path
        for path in sorted(_TEMPLATE.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    if not sources:
        raise AutograderError("This is the students' copy of the grader, which has no starter course.")
    if taken := [str(target) for target in sources if target.exists()]:
        raise AutograderError(f"Nothing was written, as these exist: {', '.join(taken)}. Name a new folder.")
    for target, source in sources.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    for name, text in _GIT_FILES.items():
        if not (folder / name).exists():
            (folder / name).write_text(text)
    return list(sources)
