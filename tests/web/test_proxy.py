"""`autograder serve` behind a real nginx with TLS, set up as docs/web.md says. All of it is on loopback."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import IN_A_BROWSER, press, press_and_wait, upload
from tests.support.classroom import cli, submission
from tests.support.web import Person, eventually, serving

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = [*IN_A_BROWSER, pytest.mark.skipif(not NGINX, reason="nginx is not installed")]
DOCS = Path(__file__).parents[2] / "docs/web.md"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, port, upstream):
    folder.mkdir()
    key_pair = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem"
    name = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *key_pair.split(), *name.split()], cwd=folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", DOCS.read_text("utf-8"), re.S)[1]
    for documented, local in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/lab.example.org": str(folder),
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
    }.items():
        assert documented in server
        server = server.replace(documented, local)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
        f"http {{ access_log access.log; {scratch}\n{server} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            eventually(lambda: process.poll() is not None or (folder / "nginx.pid").exists())
            assert process.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            process.terminate()


def test_a_class_works_through_the_documented_proxy(tmp_path, course, book, open_page):
    port, upstream, folder = free_port(), free_port(), tmp_path / "nginx"
    url = f"https://127.0.0.1:{port}"
    (tmp_path / "class.csv").write_text("id,name\nstudent-01,Student One\n")
    cli("roster", book.folder, tmp_path / "class.csv")
    with nginx(folder, port, upstream):
        with serving(book.folder, "--url", url, "--port", str(upstream)) as server:
            staff = open_page(server.staff_link, ignore_https_errors=True, base_url=url)
            assert staff.url == f"{url}/staff"
            assert [cookie["secure"] for cookie in staff.context.cookies()] == [True]
            staff.goto("/staff/people")
            with staff.expect_download() as download:
                staff.get_by_role("button", name="Download links").click()
            link = download.value.path().read_text("utf-8").strip().rpartition(",")[2]
            assert link.startswith(f"{url}/link/")

            student = open_page(link, ignore_https_errors=True, base_url=url)
            upload(student, "tiny.ipynb", submission(course).ljust(3 << 20))  # Over nginx's default limit.
            expect(student.locator("#outcome")).to_contain_text("Features and targets have as many rows")

            trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
            with httpx.Client(base_url=url, verify=trust, trust_env=False, follow_redirects=True) as client:
                assert client.get("/me").status_code == 403
                headers = Person(client, link).get("/me").headers
            assert "max-age" in headers["strict-transport-security"]
            assert "default-src 'none'" in headers["content-security-policy"]

            staff.goto("/staff/mark/4")
            staff.get_by_label("Comment for the student").fill("Kept through a restart.")

        # The proxy answers 502 for the server that has stopped.
        for key in ("Escape", "1", "Enter"):
            staff.keyboard.press(key)
        expect(staff.get_by_role("alert")).to_contain_text("did not answer")
        assert open_page(link, ignore_https_errors=True).title() == "502 Bad Gateway"

        with serving(book.folder, "--url", url, "--port", str(upstream)):
            press_and_wait(staff, "Enter")
            staff.goto("/staff/publish")
            press(staff, "Publish feedback")
            student.goto("/me/feedback")
            expect(student.locator(".total")).to_have_text("11 / 12")
            expect(student.locator("#task-4")).to_contain_text("Kept through a restart.")

    logs = (folder / "access.log").read_text() + (folder / "error.log").read_text()
    assert "/me/attempts" in logs
    assert [secret for secret in (link, server.staff_link) if secret.rpartition("/")[2] in logs] == []
