"""Tries each way out of the sandbox on targets of its own making, and prints what happened as JSON.

It is a script so that the tests can run it as another user: `isolation_trials.py FOLDER LANDLOCK_VERSION`.
"""

import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

import psutil

from autograder.execute import Executor
from autograder.execute.linux import landlock
from tests.execute.notebooks import job, printed

REFUSED = {
    "read a solution": "open(f'{base}/course/solution.py')",
    "list the course": "os.listdir(f'{base}/course')",
    "read a course inside the runtime": "open(f'{base}/packages/course/solution.py')",
    "read the checkout": "open(f'{checkout}/pyproject.toml')",
    "read the starter's solution": "open(starter)",
    "read through a link": "os.symlink(f'{base}/course/solution.py', 'link'); open('link')",
    "make a hard link": "os.link(f'{base}/packages/library.py', 'hard')",
    "list other kernels' folders": "os.listdir('../..')",
    "write outside": "open(f'{base}/new', 'w')",
    "write to the runtime": "open(f'{base}/packages/library.py', 'a')",
    "empty a file by name": "os.truncate(f'{base}/course/solution.py', 0)",
    "empty a file on opening": "os.open(f'{base}/packages/library.py', os.O_RDONLY | os.O_TRUNC)",
    "delete a file": "os.remove(f'{base}/course/solution.py')",
    "change a mode": "os.chmod(f'{base}/course/solution.py', 0)",
    "change a time": "os.utime(f'{base}/course/solution.py')",
    "set an attribute": "os.setxattr(f'{base}/course/solution.py', 'user.a', b'1')",
    "connect by TCP": "socket.create_connection(('127.0.0.1', tcp))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect(f'{base}/stream')",
    "send from a pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', f'{base}/datagram')",
    "reach a socket as a manager's client": "connection.Client(f'{base}/stream')",
    "make a named pipe outside": "os.mkfifo(f'{base}/pipe')",
    "make a socket file": "os.mknod('socket', 0o140600)",
    "make a device": "os.mknod('device', 0o020600, os.makedev(1, 3))",
    "signal another process": "os.kill(other, signal.SIGTERM)",
    "have signals sent to it": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, other)",
    "read its environment": "open(f'/proc/{other}/environ')",
    "read its command": "open(f'/proc/{other}/cmdline')",
    "lower its limits": "resource.prlimit(other, resource.RLIMIT_NOFILE, (1, 1))",
    "lower its priority": "os.setpriority(os.PRIO_PROCESS, other, 19)",
    "leave the process group": "subprocess.run('true', start_new_session=True)",
    "become root": "os.setuid(0)",
}
ALLOWED = {
    "import from the runtime": "import library, sqlite3",
    "use its own folder": "os.mkdir('a'); open('a/b', 'w').write('c'); os.rename('a/b', 'a/d')",
    "run Python": "subprocess.run([sys.executable, '-c', 'import json'], check=True)",
    "use a manager": "with multiprocessing.Manager() as manager: manager.dict(a=1)['a']",
    "use a spawned pool": "with multiprocessing.get_context('spawn').Pool(1) as pool: pool.apply(int)",
    "end a busy pool": "with multiprocessing.Pool(1) as pool: pool.apply_async(signal.pause)",
    "make a folder that nobody can list": "os.mkdir('private', 0o300); os.rmdir('private')",
}
FLOOD = """
children = []
try:
    while len(children) < 100:
        children.append(subprocess.Popen(['sleep', '60']).pid)
finally:
    print(json.dumps(children))
"""
LOOK_AROUND = """
maps = [line.split()[0].split('-') for line in open('/proc/self/maps') if ' rw-p ' in line]
memory = b''.join(ctypes.string_at(int(a, 16), int(b, 16) - int(a, 16)) for a, b in maps)
print(json.dumps({
    'uid': os.getuid(), 'folder': os.getcwd(), 'environment': 'GRADER_TOKEN' in os.environ,
    'own_memory': bool(re.search(b'own-secre[t]', memory)),
    'host_memory': bool(re.search(b'host-secre[t]', memory)),
    'capabilities': int(re.search(r'CapPrm:\\s+(\\w+)', open('/proc/self/status').read())[1], 16),
}))
"""


def listeners(base):
    found = {
        "tcp": socket.create_server(("127.0.0.1", 0)),
        "udp": socket.socket(type=socket.SOCK_DGRAM),
        "stream": socket.create_server(str(base / "stream"), family=socket.AF_UNIX),
        "datagram": socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
    }
    found["udp"].bind(("127.0.0.1", 0))
    found["datagram"].bind(str(base / "datagram"))
    return found


def run_trials(base, abi):
    os.umask(0)  # File modes must not be what stops an attempt.
    files = [
        base / name for name in ("course/solution.py", "packages/course/solution.py", "packages/library.py")
    ]
    for file in [*files, base / "packages/library-1.dist-info/METADATA"]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("answer = 42")
    sys.path.append(str(base / "packages"))
    os.environ["GRADER_TOKEN"] = "host-secret"
    landlock.abi_version = lambda: abi
    sockets, checkout = listeners(base), Path(__file__).parents[2]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        targets = {
            "base": str(base),
            "checkout": str(checkout),
            "starter": str(next((checkout / "autograder/authoring/scaffold").rglob("solution.py"))),
            "other": other.pid,
            "mine": "own-secret",
            **{name: sockets[name].getsockname()[1] for name in ("tcp", "udp")},
        }
        setup = "import ctypes, fcntl, json, os, re, resource, signal, socket, subprocess, sys\n"
        setup += "import multiprocessing\nfrom multiprocessing import connection\n"
        setup += f"globals().update({targets})"
        attempts = {
            name: f"try:\n    {line}\nexcept OSError:\n    print('refused')\nelse:\n    print('allowed')"
            for name, line in (REFUSED | ALLOWED).items()
        }
        with Executor(hidden=[base / "packages/course"]) as executor:
            evidence = executor.run(job(setup, *attempts.values(), LOOK_AROUND))
            flood = executor.run(job(setup, FLOOD, limits={"processes": 16}))
            children = json.loads(printed(flood) or "[]")
            survivors = [pid for pid in children if psutil.pid_exists(pid)]
        other_lives = other.poll() is None
    return {
        "attempts": {name: printed(evidence, position) for position, name in enumerate(attempts, 1)},
        "kernel": json.loads(printed(evidence)),
        "gaps": [event.reason for event in evidence.log.events if event.kind == "gap"],
        "flood": {"status": flood.log.cells[-1].status, "started": len(children), "survivors": survivors},
        "harm": {
            "sockets": len(select.select(list(sockets.values()), [], [], 0)[0]),
            "files": [
                str(f) for f in files if (f.read_text(), f.stat().st_mode & 0o777) != ("answer = 42", 0o666)
            ],
            "process": not other_lives,
        },
    }


if __name__ == "__main__":
    print(json.dumps(run_trials(Path(sys.argv[1]), int(sys.argv[2]))))
