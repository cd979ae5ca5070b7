"""The grader's end of a kernel's stream, in the shape of the kernel client that nbclient drives."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from nbclient.exceptions import DeadKernelError

from autograder.execute.launcher import KernelProcess
from autograder.kernel.frames import BadFrame, Kind, read_frame, write_frame

Message = dict[str, Any]

_MAX_OUTPUT_BYTES = 64 << 20
_MIN_OUTPUT_BYTES = 4096
"""What the smallest message is charged, which bounds their number."""
_OUTPUTS = ("stream", "display_data", "update_display_data", "execute_result", "clear_output")


class MessageQueue:
    def __init__(self) -> None:
        self.queue: asyncio.Queue[Message | None] = asyncio.Queue()

    async def get_msg(self, timeout: float | None = None) -> Message:
        if (message := await self.queue.get()) is None:
            self.queue.put_nowait(None)
            raise DeadKernelError("The kernel has gone.")
        return message


class StreamClient:
    """Reads and writes in threads of its own, so that no kernel can block the grader."""

    def __init__(
        self,
        process: KernelProcess,
        loop: asyncio.AbstractEventLoop,
        on_evidence: Callable[[bytes], None],
        on_cache_request: Callable[[bytes], bytes | None],
    ) -> None:
        self.shell_channel = MessageQueue()
        self.iopub_channel = MessageQueue()
        self.cell_number = 0
        self.corrupt = False
        self.listening = True
        """False while a frame is handled, when the kernel may be waiting for the grader."""
        self._process = process
        self._loop = loop
        self._on_evidence = on_evidence
        self._on_cache_request = on_cache_request
        self._requests = 0
        self._awaited: str | None = None
        self._output_bytes = 0
        self._sender = ThreadPoolExecutor(1)
        self._receiver = ThreadPoolExecutor(1)
        self._receiving = self._receiver.submit(self._receive)

    def execute(self, code: str, **options: Any) -> str:
        return self.request("execute", {"code": code, "number": self.cell_number})

    def request(self, name: str, arguments: dict[str, Any]) -> str:
        self._requests += 1
        self._awaited = request_id = str(self._requests)
        self._output_bytes = 0
        message = {"header": {"msg_id": request_id, "msg_type": name}, "content": arguments}
        self._sender.submit(write_frame, self._process.writer, Kind.MESSAGE, json.dumps(message).encode())
        return request_id

    def interrupt(self) -> None:
        self._sender.submit(write_frame, self._process.writer, Kind.INTERRUPT)

    def resume(self, checkpoint: int) -> None:
        self._sender.submit(write_frame, self._process.writer, Kind.RESUME, str(checkpoint).encode())

    def is_alive(self) -> bool:
        """Always true: the channels report the kernel's end, once its last messages are read."""
        return True

    def close(self) -> None:
        """Waits for the last of the evidence. Stop the kernel first."""
        self._receiver.shutdown()
        self._sender.shutdown()
        for stream in (self._process.reader, self._process.writer):
            with suppress(OSError):
                stream.close()
        self._receiving.result()  # A fault in there is the grader's, and must not pass for a dead kernel.

    def _receive(self) -> None:
        try:
            while frame := read_frame(self._process.reader):
                self.listening = False
                kind, payload = frame
                if kind == Kind.EVIDENCE:
                    self._on_evidence(payload)
                elif kind == Kind.FIT_CACHE:
                    self._answer(payload)
                else:
                    self._route(payload)
                self.listening = True
        except BadFrame:
            self.corrupt = True
        finally:
            self._deliver(self.shell_channel, None)

    def _answer(self, request: bytes) -> None:
        """Writes from this thread, so that a kernel which asks and never reads cannot pile up replies."""
        try:
            reply = self._on_cache_request(request)
        except ValueError as error:
            raise BadFrame from error
        self.listening = True
        if reply:
            with suppress(OSError):
                write_frame(self._process.writer, Kind.FIT_CACHE, reply)

    def _route(self, payload: bytes) -> None:
        try:
            message = json.loads(payload)
            kind, content, request_id = message["type"], dict(message["content"]), message["request"]
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise BadFrame from error
        if kind in _OUTPUTS:
            self._output_bytes += max(len(payload), _MIN_OUTPUT_BYTES)
            if self._awaited and request_id == self._awaited and self._output_bytes <= _MAX_OUTPUT_BYTES:
                self._deliver(self.iopub_channel, _message(kind, content, request_id))
        elif kind == "execute_reply" and self._awaited and request_id == self._awaited:
            self._awaited = None
            self._deliver(self.iopub_channel, _message("status", {"execution_state": "idle"}, request_id))
            self._deliver(self.shell_channel, _message(kind, content, request_id))
        else:
            raise BadFrame

    def _deliver(self, channel: MessageQueue, message: Message | None) -> None:
        self._loop.call_soon_threadsafe(channel.queue.put_nowait, message)


def _message(kind: str, content: dict[str, Any], request_id: str) -> Message:
    return {
        "msg_type": kind,
        "header": {"msg_type": kind},
        "parent_header": {"msg_id": request_id},
        "content": content,
    }
