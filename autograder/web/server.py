"""Runs the web server and the background grading together."""

import logging
import signal
import socket
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from autograder.gradebook.access import link_address, staff_name
from autograder.gradebook.term import Term
from autograder.model.errors import AutograderError
from autograder.web.app import create_app
from autograder.web.site import Site
from autograder.workflows.grading.background import BackgroundGrader
from autograder.workflows.grading.queue import WorkerPool

SHUTDOWN_SECONDS = 10


def serve(
    term: Term, host: str, port: int, url: str | None, workers: WorkerPool, link_for: str | None
) -> None:
    """`link_for` gets the staff link that is printed, if one is."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    with _listen(host, port) as listener:
        grader = BackgroundGrader(term, workers)
        grader.read_course()
        site = Site(term, grader, url)
        host, port = listener.getsockname()[:2]
        address = ip_address(host)
        reachable = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
        url = url or f"http://{reachable}:{port}"
        lines = [f"Serving {', '.join(term.books) or term.title} at {url}. Ctrl-C stops it."]
        if not address.is_loopback and not url.startswith("https:"):
            lines.append(
                "Other machines can connect, and links would cross the network unencrypted. Add TLS."
            )
        if workers.sandbox == "none":
            lines.append("The sandbox is off: whatever a student uploads runs with your own rights.")
        if link_for:
            name = staff_name(link_for)
            secret = site.access.issue("staff", name, who=name, sign_out=False)
            lines.append(f"Staff link for {name} (keep it to yourself):\n\n  {link_address(url, secret)}\n")
        print(*lines, sep="\n", flush=True)

        config = uvicorn.Config(
            create_app(site),
            access_log=False,  # A link's path is its secret.
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        # uvicorn raises the signal again once it has stopped, and the kernels must still be closed then.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        grader.start()
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            grader.stop()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise AutograderError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port."
        ) from error
    # Connections inherit it. Without it, a page's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
