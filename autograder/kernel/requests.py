"""The kernel: ipykernel's, with the recorder, answering one request of the grader's at a time."""

import asyncio
import builtins
import importlib.util
import os
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

from traitlets.config import Config

from autograder.kernel import fit_cache, recorder
from autograder.kernel.data_path_calls import DataPathCalls
from autograder.kernel.data_paths import DataPaths
from autograder.kernel.display import Display
from autograder.kernel.own_kill import exit_in_place_of_own_kill
from autograder.kernel.public import load_public_checks, run_public_check
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import when_imported
from autograder.kernel.recorder.student_code import with_place
from autograder.kernel.seeds import seed_generators
from autograder.kernel.shell import Shell, format_error
from autograder.kernel.stand_ins import replace_otter
from autograder.kernel.stream import GraderStream

Reply = dict[str, Any]

_SPARE_MEMORY = 32 << 20
_MAX_MESSAGE = 2000


class Requests:
    """Each public method is a request. An instance holds nothing of a job until `begin`."""

    def __init__(self) -> None:
        self._display = Display()
        self._kernel = _ipython_kernel(self._display)
        self._shell = self._kernel.shell
        # Registered before matplotlib's callback, which closes the cell's figures.
        self._shell.events.register("post_execute", self._end_cell)
        self._shell.events.register("post_run_cell", self._keep_result)
        when_imported("matplotlib", lambda matplotlib: vars(matplotlib).update(use=_keep_backend))
        replace_otter()
        recorder.prepare()
        fit_cache.prepare()

    def serve(self, incoming: int, outgoing: int) -> NoReturn:
        self._stream = self._display.stream = GraderStream(incoming, outgoing)
        self._display.capture_printing()
        self._answer_requests()

    def _answer_requests(self) -> NoReturn:
        while True:
            self._request = self._stream.next_request()
            header = self._request["header"]
            try:
                with self._stream.interruptible():
                    reply: Reply = getattr(self, header["msg_type"])(**self._request["content"]) or {}
            except BaseException as error:
                reply = self._failure(error)
            if self._stream.in_forked_child:
                os._exit(0)
            self._display.close_cell()
            self._stream.forward_child_evidence()
            self._stream.send_message("execute_reply", {"status": "ok"} | reply, header["msg_id"])

    def begin(
        self,
        seed: int,
        generation: int,
        characters: int,
        public_checks: str,
        prelude: str,
        packages: list[str],
        data: list[str],
        reuse: dict[str, bool],
        room: int,
    ) -> Reply:
        """Replies with its process id, and those of `packages` that are not installed."""
        self._work = Path.cwd()
        self._display.characters = characters
        self._loop = asyncio.new_event_loop()
        self._spare = bytes(_SPARE_MEMORY)
        self._public_checks = load_public_checks(public_checks)
        absent = [name for name in packages if not importlib.util.find_spec(name.partition(".")[0])]
        sys.path.insert(0, "")
        if data:
            paths = DataPaths(self._work, data, self._shell.notes.append)
            paths.install()
            self._shell.ast_transformers.append(DataPathCalls(paths))
        sys.argv = ["notebook"]
        exec(compile(prelude, "prelude", "exec"), {"__name__": "prelude"})
        seed_generators(seed)
        RECORDER.room = room
        recorder.start(self._stream.send_evidence, generation)
        fit_cache.start(self._stream if reuse["asks"] else None, reuse["offers"])
        self._generation = generation
        exit_in_place_of_own_kill()
        return {"names": absent, "pid": os.getpid()}

    def execute(self, code: str, number: int) -> Reply:
        self._display.open_cell(self._request["header"]["msg_id"])
        self._shell.compile.cell_number = number
        self._shell.notes.clear()
        self._error: BaseException | None = None
        self._kernel.set_parent(b"", self._request)
        asyncio.set_event_loop(self._loop)
        # With no event loop running, ipykernel never waits, and IPython runs a top-level `await` itself.
        for _ in self._kernel.do_execute(code, silent=False).__await__():
            pass
        self._return_to_folder()
        reply: Reply = self._failure(self._error) if self._error is not None else {}
        return reply | {"notes": list(dict.fromkeys(self._shell.notes))[:20]}

    def snapshot(self, names: list[str]) -> None:
        recorder.snapshot({"names": names}, self._shell.user_ns)

    def checkpoint(self) -> Reply:
        """Keeps the notebook's present state in a fork, which answers requests once it is resumed."""
        if not (pid := self._stream.fork_checkpoint()):
            self._answer_requests()
        return {"pid": pid}

    def ask(self, asks: dict[str, Any]) -> None:
        """The answers go in a record of their own."""
        recorder.start(self._stream.send_evidence, self._generation)
        recorder.snapshot({"asks": asks, "folder": self._work}, self._shell.user_ns)

    def check(self, task: str) -> None:
        for check in self._public_checks.get(task, []):
            run_public_check(check, self._shell.user_ns)

    def _end_cell(self) -> None:
        if self._stream.in_forked_child:
            os._exit(0)
        recorder.end_cell()

    def _keep_result(self, result: Any) -> None:
        if result is not None and self._error is None:  # `%%capture` runs a cell within the cell.
            self._error = (
                result.error_in_exec if result.error_before_exec is None else result.error_before_exec
            )

    def _failure(self, error: BaseException) -> Reply:
        if isinstance(error, MemoryError):
            self._spare = b""  # Room to report in.
        return {
            "status": "error",
            "ename": type(error).__name__.replace("_ArrayMemoryError", "MemoryError"),
            "evalue": _message(error),
            "traceback": [format_error(error)],
            "shadowed": self._shadowed_builtins(error),
        }

    def _shadowed_builtins(self, error: BaseException) -> list[str]:
        namespace = self._shell.user_ns
        frames = [
            frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_globals is namespace
        ]
        used = frames[-1].f_code.co_names if frames else ()
        return [name for name in used if name in vars(builtins) and not callable(namespace.get(name, len))]

    def _return_to_folder(self) -> None:
        """A move within the notebook's folder stands. Outside it there is nothing to read."""
        try:
            is_lost = self._work.parent not in Path.cwd().parents
        except OSError:
            is_lost = True
        if is_lost and self._work.is_dir():
            os.chdir(self._work)
            self._shell.notes.append("The cell left the notebook's folder, and later cells ran in it again.")


def _ipython_kernel(session: Display) -> Any:
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # ipykernel does without, and starts sooner.
    from ipykernel.ipkernel import IPythonKernel
    from traitlets.log import get_logger

    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"xmode": "Minimal"}})
    return IPythonKernel.instance(session=session, shell_class=Shell, config=config, log=get_logger())


def _keep_backend(backend: str, *, force: bool = True) -> None:
    """Replaces `matplotlib.use`: a window cannot open, and figures drawn off screen would not be shown."""


def _message(error: BaseException) -> str:
    try:
        return with_place(str(error.msg if isinstance(error, SyntaxError) else error)[:_MAX_MESSAGE], error)
    except Exception:
        return ""
