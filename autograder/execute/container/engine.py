"""Docker or Podman, driven through the command line that they share."""

import os
import secrets
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.course.config import Limits
from autograder.execute.launcher import SandboxError
from autograder.execute.room import worker_bytes

ENGINE_VARIABLE = "AUTOGRADER_ENGINE"
INDEX_VARIABLES = ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL")
_ANSWER_SECONDS = 60
_GRADER_MEMORY_MB = 2048
"""For the libraries, the worker and the evidence, beside what the notebook may use."""
_GRADER_THREADS = 64
_SPARE_DISK_MB = 64


@dataclass(frozen=True)
class Engine:
    program: str

    @classmethod
    def find(cls) -> Self:
        """The first that is installed and running."""
        named = os.environ.get(ENGINE_VARIABLE)
        faults = []
        for program in filter(None, map(shutil.which, [named] if named else ["docker", "podman"])):
            answer = cls(program)._ask("info")
            if answer.returncode == 0:
                return cls(program)
            faults.append(f"\n  {Path(program).name}: {answer.stderr.strip()[-300:]}")
        if faults:
            raise SandboxError(
                "The container engine does not answer. Start it, with Docker Desktop or "
                f"`podman machine start`, and try again.{''.join(faults)}"
            )
        raise SandboxError(
            f"{ENGINE_VARIABLE} names {named}, which was not found."
            if named
            else "Notebooks run in containers here, which needs Docker or Podman. Install one of them. "
            "`--sandbox none` is only for code that you trust."
        )

    def has_image(self, image: str) -> bool:
        return self._ask("image", "inspect", image).returncode == 0

    def build(self, image: str, context: Path) -> None:
        # Given by name alone, so that a password in an address stays off the command line.
        indexes = [f"--build-arg={name}" for name in INDEX_VARIABLES if os.environ.get(name)]
        command = [self.program, "build", *indexes, f"--tag={image}", str(context)]
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__).returncode:
            raise SandboxError("The sandbox's image could not be built. The engine's reasons are above.")

    def run_command(self, image: str, name: str, limits: Limits, data_mb: int) -> list[str]:
        """Nothing of the host is mounted or passed on. The job arrives on standard input."""
        disk = limits.disk_mb + 2 * data_mb + _SPARE_DISK_MB
        memory = (worker_bytes(limits) >> 20) + disk + _GRADER_MEMORY_MB
        user = 10_000 + secrets.randbelow(50_000)  # Linux counts a user's processes across containers.
        return [
            *(self.program, "run", "--rm", "--interactive", f"--name={name}", "--pull=never"),
            *("--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
            *(f"--user={user}:{user}", f"--pids-limit={2 * limits.processes + _GRADER_THREADS}"),
            *(f"--memory={memory}m", f"--memory-swap={memory}m", "--log-driver=none"),
            *(f"--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777,size={disk}m", "--env=HOME=/tmp", "--workdir=/"),
            *("--entrypoint=python", image, "-I", "-m", "autograder.execute.container.worker"),
        ]

    def remove(self, name: str) -> None:
        """Killing the engine's client would leave the container running."""
        self._ask("rm", "--force", name)

    def _ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self.program, *arguments]
        try:
            return subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_ANSWER_SECONDS,
            )
        except (subprocess.TimeoutExpired, OSError) as error:
            return subprocess.CompletedProcess(command, 1, "", str(error))
