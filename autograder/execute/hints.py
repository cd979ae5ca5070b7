"""Names the likely cause of an error that the student would not see on their own machine."""

import re

_ABSOLUTE_PATH = re.compile(r"""(?:^|['"])((?:/|~[/\\]|[A-Za-z]:[/\\])[^'"\n]+?)(?:['"]| not found)""")
_PACKAGE = re.compile(r"No module named '([\w.]+)'|Missing optional dependency '([\w-]+)'")
_USE_RELATIVE = "Use a path relative to the notebook, such as data/NAME for the assignment's data."
_NO_NETWORK = "Notebooks are graded without a network. The assignment's data is in the folder data/."

_BY_NAME = {
    "StdinNotImplementedError": "Nobody is at the keyboard during grading. Replace input() with the value.",
    "SystemExit": "exit() ended this cell early. The later cells still ran.",
    "MemoryError": "The cell asked for more memory than the assignment allows.",
    "URLError": _NO_NETWORK,
    "ConnectionError": _NO_NETWORK,
    "gaierror": _NO_NETWORK,
}
_FILE_ERRORS = {"FileNotFoundError", "PermissionError", "NotADirectoryError", "OSError", "RuntimeError"}


def hint_for(name: str, message: str, shadowed: list[str]) -> str:
    """`shadowed` holds the built-ins that the failing line calls and the notebook has rebound."""
    if "libomp" in message:
        return "On macOS this library needs OpenMP. Install it with `brew install libomp`."
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name in ("ModuleNotFoundError", "ImportError") and (package := _PACKAGE.search(message)):
        return (
            f"The package {package[1] or package[2]} is not installed for grading, and install lines are "
            "skipped. Use the course's packages, and hand in your own modules with the notebook."
        )
    if name in _FILE_ERRORS and (path := _ABSOLUTE_PATH.search(message)):
        shown = path[1].replace("\\\\", "\\")
        return f"{shown} is an absolute path, which is out of reach during grading. {_USE_RELATIVE}"
    if name == "SyntaxError" and "unicodeescape" in message:
        return (
            f"This looks like an absolute Windows path, which is out of reach during grading. {_USE_RELATIVE}"
        )
    if name == "FileNotFoundError":
        return "Only the assignment's own files are present during grading. Its data is in the folder data/."
    if name == "TypeError" and "not callable" in message and shadowed:
        return f"The notebook gave the name {shadowed[0]} a value, which hides Python's own {shadowed[0]}()."
    return ""
