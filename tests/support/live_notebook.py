"""A front end for tests of the coach: it runs cells in a real kernel and keeps their outputs up to date."""

import os
import sys
import textwrap
import time
from contextlib import contextmanager

import nbformat
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from autograder.execute.launcher import KERNEL_ENVIRONMENT
from autograder.model.notebook import COACH_OUTPUT

PATIENCE = 600
REQUEST_METADATA = {
    "jupyterlab": lambda cell: {"cellId": cell},
    "vscode": lambda cell: {"cellId": f"vscode-notebook-cell:/work.ipynb#W{cell}sZmlsZQ%3D%3D"},
    "colab": lambda cell: {"colab": {"cell_id": cell}},
    "classic": lambda cell: {},
}
_AFRESH = """
get_ipython().extension_manager.unload_extension("autograder")
get_ipython().run_line_magic("reset", "-f")
getattr(__import__("sys").modules.get("autograder.workflows.coach.extension"), "EXTENSIONS", {{}}).clear()
__import__("os").chdir({!r})
"""
COACH = '__import__("sys").modules["autograder.workflows.coach.extension"].EXTENSIONS[get_ipython()].coach'
_PROBE_IS_RUNNING = f"print({COACH}.probe.is_running)"


class Kernel:
    def __init__(self, manager):
        self.manager, self.client = manager, manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(PATIENCE)

    def execute(self, code, metadata=None, silent=False):
        """Yields the messages that it gives rise to, and any update that came since the last request."""
        content = {"code": code, "silent": silent, "store_history": not silent, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            if message["msg_type"] == "update_display_data":
                yield message
            elif message["parent_header"].get("msg_id") == request["msg_id"]:
                if message["content"].get("execution_state") == "idle":
                    self.client.get_shell_msg(timeout=PATIENCE)
                    return
                yield message

    def notebook(self, folder, front_end="jupyterlab"):
        """As after a restart in `folder`, but with the libraries still imported."""
        messages = list(self.execute(_AFRESH.format(str(folder)), silent=True))
        assert not [message for message in messages if message["msg_type"] == "error"], messages
        return LiveNotebook(self, folder, front_end)


@contextmanager
def running_kernel(folder, python=sys.executable):
    manager = KernelManager()
    manager._kernel_spec = KernelSpec(
        argv=[str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    )
    threads = {name: value for name, value in KERNEL_ENVIRONMENT.items() if "THREAD" in name}
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    manager.start_kernel(cwd=folder, env=environment | threads | {"IPYTHONDIR": str(folder / ".ipython")})
    try:
        kernel = Kernel(manager)
        yield kernel
        kernel.client.stop_channels()
    finally:
        manager.shutdown_kernel(now=True)


class LiveNotebook:
    def __init__(self, kernel, folder, front_end):
        self.kernel, self.folder, self.front_end = kernel, folder, front_end
        self.document = nbformat.v4.new_notebook()
        self._deleted, self._displays = [], {}

    def cell(self, name):
        found = [cell for cell in self.document.cells if cell.id == name]
        if not found:
            self.document.cells.append(nbformat.v4.new_code_cell(id=name))
        return found[0] if found else self.document.cells[-1]

    def open(self, path):
        self.document = nbformat.v4.to_notebook_json(nbformat.reader.parse_json(path.read_text("utf-8-sig")))
        for position, cell in enumerate(self.document.cells):
            cell["id"] = f"cell-{position + 1}"
        self.document.nbformat_minor = 5

    def save(self, name="work.ipynb"):
        (self.folder / name).write_text(nbformat.v4.writes_json(self.document), encoding="utf-8")

    def delete(self, name):
        self.document.cells.remove(self.cell(name))
        self._deleted.append(name)

    def run(self, name, source=None, may_fail=False, on_print=None):
        """Runs a cell, which is added at the end if it is new. Returns the text of the notes under it."""
        cell = self.cell(name)
        cell.source, cell.outputs = cell.source if source is None else textwrap.dedent(source).strip(), []
        metadata = REQUEST_METADATA[self.front_end](name)
        if self.front_end == "jupyterlab":
            metadata["deletedCells"], self._deleted = self._deleted, []
        for message in self.kernel.execute(cell.source, metadata):
            kind, content = message["msg_type"], message["content"]
            display_id = (content.get("transient") or {}).get("display_id")
            if kind == "execute_input":
                cell.execution_count = content["execution_count"]
            elif kind == "update_display_data":
                self._update(content)
            elif kind in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))
                self._displays[display_id] = cell.outputs[-1]
                if kind == "stream" and on_print:
                    on_print()
        errors = [output for output in cell.outputs if output.output_type == "error"]
        assert may_fail or not errors, "\n".join(errors[0].traceback)
        return self.notes.get(name, "")

    def _update(self, content):
        if output := self._displays.get(content["transient"]["display_id"]):
            output.update(data=content["data"], metadata=content["metadata"])

    def wait_for_probe(self):
        """As a student who does nothing meanwhile. Returns the notes."""
        while self.evaluate(_PROBE_IS_RUNNING).strip() == "True":
            time.sleep(0.1)
        self.evaluate("")
        return self.notes

    def run_all(self, may_fail=False):
        for cell in [cell for cell in self.document.cells if cell.cell_type == "code"]:
            self.run(cell.id, may_fail=may_fail)

    def label(self, name):
        return f"[{self.cell(name).execution_count}]"

    def own_outputs(self, name):
        return [
            output for output in self.cell(name).outputs if COACH_OUTPUT not in output.get("metadata", {})
        ]

    @property
    def notes(self):
        """The coach's text on the screen, by cell."""
        texts = {
            cell.id: "\n".join(
                output.data["text/plain"]
                for output in cell.get("outputs", ())
                if COACH_OUTPUT in output.get("metadata", {})
            ).strip()
            for cell in self.document.cells
        }
        return {name: text for name, text in texts.items() if text}

    def evaluate(self, code):
        """What `code` prints, out of the coach's sight."""
        messages = list(self.kernel.execute(code, silent=True))
        assert not [message for message in messages if message["msg_type"] == "error"], messages
        for message in (message for message in messages if message["msg_type"] == "update_display_data"):
            self._update(message["content"])
        return "".join(message["content"]["text"] for message in messages if message["msg_type"] == "stream")
