"""IPython's shell, made to cope with lines that were written for the student's own machine."""

import functools
import re
import subprocess
import sys
import traceback
import zlib
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ipykernel.compiler import XCachingCompiler
from ipykernel.zmqshell import ZMQInteractiveShell

from autograder.kernel import stand_ins

_INSTALLERS = ("pip", "pip3", "conda", "mamba", "micromamba", "uv")
_INSTALL_COMMAND = re.compile(
    rf"\b(?:{'|'.join(_INSTALLERS)}|apt|apt-get|brew)(?:\s+-\S+)*\s+(?:(?:un)?install|update|upgrade|add)\b"
)
_COLAB_IMPORT = re.compile(r"^from google\.colab import ")
_CELL_FILE = re.compile(r'File "<cell (\d+) \w+>"')
_FOLDER = re.compile(r'(?<=File ")[^"]*[/\\](?:(?:site|dist)-packages|python3\.\d+|tmp\w{8}[/\\]work)[/\\]')
"""A library's, or the notebook's own."""
_HIDDEN_MODULES = ("autograder.", "IPython.", "ipykernel.", "importlib.", "wrapt.", "sklearn.utils.parallel")
"""A speed-up stands in for the last, and a traceback must read the same without it."""
_MAX_TRACEBACK = 6000


class CellCompiler(XCachingCompiler):  # type: ignore[misc]
    cell_number = 0

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<cell {self.cell_number} {zlib.crc32(transformed_code.encode(errors='replace')):x}>"


class Shell(ZMQInteractiveShell):  # type: ignore[misc]
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings | {"compiler_class": CellCompiler})
        self.notes: list[str] = []
        self.db: dict[str, Any] = {}  # `%cd` and `%store` would write to the shared profile folder.
        self.input_transformers_cleanup.append(self._without_colab)
        self._skip_installs_in_subprocesses()
        for name in _INSTALLERS:
            self.register_magic_function(self._skip_install, magic_name=name)
        self.register_magic_function(self._load_extension, magic_name="load_ext")
        self.register_magic_function(self._load_extension, magic_name="reload_ext")
        self.register_magic_function(lambda line: None, magic_name="autograder")  # The coach's.

    def system(self, command: str) -> None:
        """`!command`. IPython's own needs a terminal device, which the sandbox has not."""
        with subprocess.Popen(
            self.var_expand(command, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            while process.stdout and (text := process.stdout.read(1 << 16)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = process.returncode

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if self.find_line_magic(magic_name) or magic_name in self.magics_manager.lazy_magics:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        self.notes.append("A magic that does not exist here was skipped, at no cost.")
        return None

    def init_environment(self) -> None:
        """ipykernel's asks programs for colours."""

    def ask_exit(self) -> None:
        self.notes.append("exit() was ignored.")

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Shows an error that did not end the cell. The one that did goes in the reply."""
        error = (exc_tuple or sys.exc_info())[1]
        if (
            error
            and not kwargs.get("running_compiled_code")
            and not isinstance(error, SyntaxError | SystemExit)
        ):
            print(format_error(error), file=sys.stderr)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        """It goes in the reply."""

    showindentationerror = showsyntaxerror

    def _tee(self, channel: str) -> AbstractContextManager[None]:
        """IPython would keep a copy of everything printed."""
        return nullcontext()

    def _skip_install(self, line: str) -> None:
        self.notes.append("An install line was skipped, at no cost. The course's packages are already there.")

    def _skip_installs_in_subprocesses(self) -> None:
        """`check_call([sys.executable, "-m", "pip", "install", ...])` would raise, and end its cell."""
        start = subprocess.Popen.__init__

        @functools.wraps(start)
        def start_unless_install(process: Any, args: Any, *more: Any, **options: Any) -> None:
            command = " ".join(map(str, args)) if isinstance(args, list | tuple) else str(args)
            if _INSTALL_COMMAND.search(command):
                self._skip_install(command)
                args, options["shell"] = "exit 0", True
            start(process, args, *more, **options)

        subprocess.Popen.__init__ = start_unless_install  # type: ignore[method-assign, assignment]

    def _load_extension(self, name: str) -> None:
        try:
            self.extension_manager.load_extension(name.strip())
        except ImportError:
            self.notes.append("An IPython extension that is not installed was skipped, at no cost.")

    def _without_colab(self, lines: list[str]) -> list[str]:
        """Only unindented imports: one inside `try` must fail, for that is how notebooks detect Colab."""
        changed = [_COLAB_IMPORT.sub(f"from {stand_ins.__name__} import ", line) for line in lines]
        changed = [
            re.sub(r"^import google\.colab$", f"from {stand_ins.__name__} import google", line)
            for line in changed
        ]
        if changed != lines:
            self.notes.append("Colab's helpers, such as the Drive mount, did nothing here, at no cost.")
        return changed


def format_error(error: BaseException) -> str:
    """Python's plain traceback, with cells by number and without the grader's own frames."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not str(frame.f_globals.get("__name__")).startswith(_HIDDEN_MODULES)
    ]
    stack = traceback.StackSummary.extract(iter(frames)).format()
    text = "".join([*stack, *traceback.format_exception_only(error)])
    text = _FOLDER.sub("", _CELL_FILE.sub(r"Cell \1", text))
    half = _MAX_TRACEBACK // 2
    return text if len(text) <= _MAX_TRACEBACK else f"{text[:half]}\n[...]\n{text[-half:]}"
