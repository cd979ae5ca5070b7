"""A real JupyterLab on the loopback address, with no settings but its own, and a notebook open in it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

from tests.support.browser import PATIENCE

OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]
NO_NEWS = "@jupyterlab/apputils-extension/notification.jupyterlab-settings"


@contextmanager
def jupyterlab(folder, home):
    """Yields the address of a file in `folder`, with `{}` for its name."""
    (settings := home / "settings" / NO_NEWS).parent.mkdir(parents=True)
    settings.write_text('{"fetchNews": "false", "checkForUpdates": false}')
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= dict.fromkeys(folders, str(home)) | {"JUPYTERLAB_SETTINGS_DIR": str(home / "settings")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options, *OFFLINE],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            server = _started(process, home)
            yield f"{server['url']}doc/tree/{{}}?token={server['token']}"
        finally:
            process.terminate()


def _started(process, home):
    deadline = time.monotonic() + PATIENCE / 1000
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, ValueError):
            return json.loads((home / f"jpserver-{process.pid}.json").read_bytes())
        time.sleep(0.1)
    raise AssertionError((home / "log").read_text())


class LabPage:
    def __init__(self, page, address):
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        self.cells = page.locator(".jp-Notebook .jp-CodeCell")
        self._count = 0

    def run(self, position, source=None):
        """Types into a code cell and runs it. Returns the notes under it."""
        cell = self.cells.nth(position)
        cell.locator(".cm-content").click()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source.strip())
        self.page.keyboard.press("ControlOrMeta+Enter")
        self._count += 1
        expect(cell.locator(".jp-InputPrompt")).to_have_text(f"[{self._count}]:")
        return cell.get_by_role("note")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )
