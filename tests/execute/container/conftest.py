import json
import sys
from pathlib import Path

import pytest


class StandIn:
    """`engine.py` under the name of an engine, alone on the path so that no real one is reached."""

    def __init__(self, folder, patch):
        self.folder = folder
        patch.setenv("PATH", str(folder))
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        for name in ("AUTOGRADER_ENGINE", "AUTOGRADER_IMAGE", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
            patch.delenv(name, raising=False)

    def install(self, name, **behaviour):
        program = self.folder / name
        usual = {"folder": str(self.folder), "name": name, "environment": {"HOME": str(Path.home())}}
        settings = json.dumps(usual | behaviour)
        script = Path(__file__).with_name("engine.py")
        program.write_text(f"#!/bin/sh\nexec '{sys.executable}' '{script}' '{settings}' \"$@\"\n")
        program.chmod(0o755)

    def calls(self, verb):
        lines = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [call for call in lines if call[1] == verb]


@pytest.fixture
def engine(tmp_path, monkeypatch):
    (folder := tmp_path / "engine").mkdir()
    return StandIn(folder, monkeypatch)
