"""A real scheduler and real worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError
from autograder.workflows.grading import opening
from tests.support.classroom import cli, read_rows, submission, write_files
from tests.support.course import LEAK_BY_HAND
from tests.support.forest_course import make_forest_course

distributed = pytest.importorskip("distributed")

LEAK = ("LinearRegression().fit(X_train, y_train)", "LinearRegression().fit(X, y)")
PAUSE = ("slopes = model.coef_", "slopes = __import__('time').sleep(1.5) or model.coef_")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments, **options):
        self.processes.append(subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options))
        return self.processes[-1]

    def start_scheduler(self, *options):
        file = self.folder / "scheduler.json"
        self.scheduler = self.start(
            "distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, *options
        )
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, name):
        (self.folder / name).mkdir()
        options = ("--nthreads", 1, "--no-nanny", "--name", name, "--local-directory", self.folder / name)
        # Its own cache and working folder, as on a machine that shares no disk with the grader.
        own = dict.fromkeys(("XDG_CACHE_HOME", "TMPDIR"), str(self.folder / name))
        return self.start(
            "distributed.cli.dask_worker",
            self.address,
            *LOOPBACK,
            *options,
            env=os.environ | own,
            cwd=self.folder / name,
        )

    def grade(self, edits):
        course = make_forest_course(self.folder / "course")
        write_files(self.folder / "in", {f"{name}.ipynb": submission(course, *edits[name]) for name in edits})
        arguments = ("tiny", self.folder / "in", "--out", self.folder / "out", "--course", course.root)
        return self.start(
            "autograder", "grade", *arguments, "--scheduler", self.address, stderr=subprocess.PIPE, text=True
        )


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cluster = Cluster(tmp_path)
    yield cluster
    for process in cluster.processes:
        with process:
            process.kill()


def results(out):
    return {path.parent.name: json.loads(path.read_text()) for path in out.glob("*/result.json")}


@pytest.mark.slow
def test_a_killed_worker_costs_a_retry_and_no_score(cluster, tmp_path):
    cluster.start_scheduler()
    doomed, _ = cluster.start_worker("doomed"), cluster.start_worker("spared")
    edits = {f"student-{n}": [PAUSE, LEAK] if n % 2 else [PAUSE] for n in range(6)}
    with distributed.Client(cluster.address) as client:
        client.wait_for_workers(2)
        workers = client.scheduler_info()["workers"]
        (address,) = (address for address in workers if workers[address]["name"] == "doomed")
        grading = cluster.grade(edits)

        def is_running_a_student():
            solved = any((tmp_path / "cache").rglob("*.fits"))
            return solved and client.processing()[address] and any((tmp_path / "doomed").rglob("line.csv"))

        wait_for(is_running_a_student)
        doomed.kill()
        said = grading.communicate()[1]
        assert grading.returncode == 0, said

        wait_for(lambda: not any((tmp_path / "spared").rglob("file")))
        plugins = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
        assert not [name for name in plugins if name.startswith("autograder")]

    scores = {name: (result["status"], result["score"]) for name, result in results(tmp_path / "out").items()}
    assert scores == {name: ("graded", 8 if LEAK in edits[name] else 10) for name in edits}
    assert len(read_rows(tmp_path / "out" / "scores.csv")) == len(edits)
    with Gradebook.open(tmp_path / "out") as book:
        for name in edits:
            (attempt,) = book.attempts.of(name)
            assert book.attempts.evidence(attempt).log.stats["fits_reused"] >= 1


@pytest.mark.slow
def test_the_probe_runs_on_a_worker(cluster, tmp_path):
    cluster.start_scheduler()
    cluster.start_worker("only")
    grading = cluster.grade({"right": [], "leaky": [LEAK_BY_HAND]})
    said = grading.communicate()[1]
    scores = {name: result["score"] for name, result in results(tmp_path / "out").items()}
    assert scores == {"right": 10, "leaky": 9}, said


@pytest.mark.slow
def test_tls_a_late_worker_and_a_lost_scheduler(cluster, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=grading"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    settings = {"REQUIRE_ENCRYPTION": True, "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__KEY": key, f"TLS__{role}__CERT": certificate}
    for name, value in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__{name}", str(value))
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "10s")
    cluster.start_scheduler("--protocol", "tls")
    assert cluster.address.startswith("tls://")

    edits = {f"student-{n}": [PAUSE] for n in range(4)}
    grading = cluster.grade(edits)
    assert "no workers yet" in grading.stderr.readline()
    cluster.start_worker("late")
    wait_for(lambda: any((tmp_path / "out").glob("*/result.json")))
    cluster.scheduler.kill()
    said = grading.communicate()[1]
    assert grading.returncode == 2
    assert "was lost" in said
    assert "Traceback" not in said

    cli("grade", "tiny", tmp_path / "in", "--out", tmp_path / "out", "--course", tmp_path / "course")
    assert [result["score"] for result in results(tmp_path / "out").values()] == [10] * 4


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_an_address_with_no_scheduler_is_refused(address):
    from autograder.execute.cluster.runner import ClusterRunner

    with (
        socket.socket() as deaf,
        distributed.client.dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
    ):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(AutograderError, match="cannot be used"):
            ClusterRunner(address.format(port=deaf.getsockname()[1]), list).__enter__()


def test_a_worker_with_other_versions_runs_nothing():
    with pytest.raises(AutograderError, match=r"lacks numpy 0\.1\. Install"):
        opening._on_worker({*opening._versions(), "numpy 0.1"}, pytest.fail)
