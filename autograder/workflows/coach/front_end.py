"""What JupyterLab, Notebook, VS Code and Colab tell a kernel about the notebook."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


def _request_metadata(shell: Any) -> dict[str, Any]:
    return (getattr(shell, "parent_header", None) or {}).get("metadata") or {}


def cell_id(shell: Any) -> str | None:
    """Of the running cell. Notebook 6 and a terminal send none, and VS Code's is not the saved one."""
    metadata = _request_metadata(shell)
    found: str | None = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    return found


def deleted_cells(shell: Any) -> list[str]:
    """The ids of those deleted since the last cell ran. Only JupyterLab and Notebook 7 say."""
    return list(_request_metadata(shell).get("deletedCells") or ())


def notebook_hint(shell: Any) -> Path | None:
    """The notebook's file when the kernel started. It may have been renamed since."""
    if opened := shell.user_ns.get("__vsc_ipynb_file__"):
        return Path(opened)
    # Some servers give it relative to their own root, and the kernel starts in the notebook's folder.
    return Path(Path(session).name).absolute() if (session := os.environ.get("JPY_SESSION_NAME")) else None


def colab_notebook(shell: Any) -> dict[str, Any] | None:
    """Colab keeps the notebook in Drive, out of the kernel's reach, so the page is asked for it."""
    if "colab" not in _request_metadata(shell):
        return None
    reply = import_module("google.colab._message").blocking_request("get_ipynb", timeout_sec=30)
    return dict(reply["ipynb"]) if reply else None
