"""The packages that an Otter zip asks for, held against those installed."""

import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.execute.requirements import installed_version
from autograder.model.errors import CourseError

# Otter's own templates list these to run notebooks and print PDFs, which the grader does without.
_TOOLING = re.compile(
    r"python|pip|setuptools|otter-grader|jupyter.*|notebook|nb.*|ipykernel|ipython|tornado|pypdf2?|pdfkit|"
    r"playwright|gspread|google-.*|oauth2client|docker|python-on-whales"
)


@dataclass(frozen=True)
class Requirements:
    pip: list[Requirement]
    others: list[str]
    """Conda's packages, which need not be Python's, and lines such as addresses. They cannot be checked."""

    @classmethod
    def read(cls, files: Mapping[str, bytes], source: Path) -> Self:
        lines = files.get("requirements.txt", b"").decode("utf-8-sig", errors="replace").splitlines()
        others = []
        try:
            for entry in (yaml.safe_load(files.get("environment.yml", b"")) or {}).get("dependencies") or []:
                if isinstance(entry, dict):
                    lines += map(str, entry.get("pip") or [])
                else:
                    others.append(re.split(r"[^\w.-]", str(entry).rpartition("::")[2])[0])
        except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
            raise CourseError(f"{source}: environment.yml is not a conda environment file.") from error
        pip = []
        for line in filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in lines)):
            try:
                pip.append(Requirement(line))
            except InvalidRequirement:
                others.append(line)
        return cls(
            [r for r in pip if not _is_tooling(r.name) and (not r.marker or r.marker.evaluate())],
            [name for name in others if not _is_tooling(name)],
        )

    def names(self) -> list[str]:
        return [requirement.name for requirement in self.pip]

    def require_installed(self, source: Path) -> None:
        if missing := [
            str(requirement) for requirement in self.pip if not installed_version(requirement.name)
        ]:
            raise CourseError(
                f"Nothing was graded: {source.name} needs packages that are not installed. Install them with"
                f"\n  {shlex.join([sys.executable, '-m', 'pip', 'install', *missing])}"
            )

    def differences(self) -> list[str]:
        """What might make a score differ from that in Otter's own environment."""
        return [
            f"{requirement.name} {version} is installed, and the zip asks for {requirement.specifier}."
            for requirement in self.pip
            if (version := installed_version(requirement.name))
            and not requirement.specifier.contains(version, prereleases=True)
        ] + [
            f"The zip also lists {name!r}, which was not found. If notebooks need it, install it and regrade."
            for name in self.others
            if not (name and installed_version(name))
        ]

    def lists(self, module: str) -> bool:
        """Conda's name for a package often adds to its module's, as in pytorch and python-graphviz."""
        spelling = re.compile(rf"(py|python-)?{re.escape(canonicalize_name(module))}(-base|-cpu)?")
        return any(spelling.fullmatch(canonicalize_name(name)) for name in [*self.names(), *self.others])


def _is_tooling(name: str) -> bool:
    return bool(_TOOLING.fullmatch(canonicalize_name(name)))
