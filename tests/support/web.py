"""The web pages for tests: in this process with nothing graded, or as the real command on loopback."""

import asyncio
import html
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus

import uvicorn
from starlette.responses import Response

from autograder.gradebook.term import Term
from autograder.web.app import create_app
from autograder.web.site import Site
from autograder.workflows.grading.background import BackgroundGrader

PATIENCE_SECONDS = 900


def new_site(stored, url=None):
    """Of a gradebook's folder or a term's. Its worker is not started."""
    term = Term.open(stored.folder)
    return Site(term, BackgroundGrader(term), url)


def stranger(site, **options):
    """A client in this process that has opened no link."""
    from fastapi.testclient import TestClient  # Importing it warns, which benchmarks should not print.

    return TestClient(create_app(site), **options)


def fields(page, action):
    """The hidden fields of the page's first form that posts to `action`."""
    form = re.search(rf'<form method="post" action="{re.escape(html.escape(action))}".*?</form>', page, re.S)
    return {k: html.unescape(v) for k, v in re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form[0])}


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split())


class Person:
    """An HTTP client that has opened a link."""

    def __init__(self, client, link):
        self.client, self.link, self.get = client, link, client.get
        self.token = re.search(r'name="token" value="(\w+)"', client.get(link).text)[1]

    @classmethod
    def of(cls, site, role, person, **options):
        return cls(stranger(site), f"/link/{site.access.issue(role, person, who='test', **options)}")

    def read(self, address):
        response = self.get(address)
        assert response.status_code == 200, response.text
        return words(response.text)

    def post(self, address, files=None, **data):
        return self.client.post(address, data={"token": self.token, **data}, files=files)

    def send(self, page, action, **entries):
        """Fills in the form that the page has for `action`."""
        return self.post(action, **fields(self.get(page).text, action) | entries)

    def upload(self, content, name="tiny.ipynb", base=""):
        return self.post(f"{base}/me/attempts", files={"notebook": (name, content)})


@dataclass
class Server:
    process: subprocess.Popen
    staff_link: str

    @property
    def url(self):
        return self.staff_link.partition("/link/")[0]


@contextmanager
def serving(folder, *options):
    """`autograder serve` on a free port. Its output after the link is left in `process.stdout`."""
    command = [sys.executable, "-m", "autograder", "serve", folder, "--port", "0", "--who", "ta-1", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = ""
            while "/link/" not in said:
                said += (line := process.stdout.readline())
                assert line, said
            yield Server(process, said.split()[-1])
        finally:
            process.terminate()


class SharedServer:
    """A server in this process, on loopback, that shows whichever site it was last given."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        config = uvicorn.Config(
            self._answer, interface="asgi3", log_level="warning", lifespan="off", ws="none"
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],))
        self._thread.start()

    def show(self, site):
        self._app, self._losing = create_app(site), False

    def lose_next_answer(self):
        """The next form is carried out, and the browser gets a proxy's error.

        Playwright's `route` cannot do this: it may start too late for a page's next `fetch`.
        """
        self._losing = True

    async def _answer(self, scope, receive, send):
        if self._losing and scope["method"] == "POST":
            self._losing = False
            await self._app(scope, receive, lambda _message: asyncio.sleep(0))
            await Response(status_code=HTTPStatus.BAD_GATEWAY)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def close(self):
        self._server.should_exit = True
        self._thread.join()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)
