"""Gradescope's export: a folder for each submission, and one file that says whose each is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

import yaml

from autograder.intake.identity import Identity
from autograder.intake.platform import Delivery, Platform
from autograder.intake.times import parse_time
from autograder.intake.tree import Entry
from autograder.model.errors import AutograderError

_MAX_METADATA_MB = 500


class Gradescope(Platform):
    def recognises(self, parts: Sequence[str]) -> bool:
        return "/".join(parts).casefold() == "submission_metadata.yml"

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        folders = defaultdict(list)
        for entry in entries:
            folders[entry.parts[0]].append(entry)
        for metadata in (entry for entry in entries if self.recognises(entry.parts)):
            try:
                yield from _described(metadata, folders)
            except (yaml.YAMLError, AttributeError, KeyError, TypeError, AutograderError) as error:
                raise AutograderError(f"{metadata.path} is not as Gradescope writes it: {error}") from error


def _described(metadata: Entry, folders: dict[str, list[Entry]]) -> Iterator[Delivery]:
    """Those who handed in together become a group, named after its folder."""
    # The base loader builds no objects, passes over Ruby's tags and keeps an id's leading zeros.
    described = yaml.load(metadata.read(_MAX_METADATA_MB), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    for folder, details in described.items():
        created = details.get(":created_at")
        created = created["utc"] if isinstance(created, dict) else created
        submitted_at = parse_time(created, UTC) if created else None
        people = [_submitter(submitter, folder) for submitter in details.get(":submitters") or []]
        for person in people:
            member = replace(person, group=folder) if len(people) > 1 else person
            yield Delivery(member, list(folders[folder]), submitted_at)


def _submitter(submitter: dict[str, Any], folder: str) -> Identity:
    name, sid, email = (submitter.get(key, "").strip() for key in (":name", ":sid", ":email"))
    if sid or email:
        return Identity(sid or email, name, email, {"sid": sid})
    return Identity(name or folder, name, ids={"gradescope": f"{folder}/{name}"})
