"""Either end may die at any moment, as when a pool terminates its workers. The other must not wait for it."""

import multiprocessing
import os
import select
import tempfile
from concurrent.futures import Future
from threading import Thread

import pytest

from autograder.kernel.named_pipes import Listener, connect

ADDRESS = "manager"
PATIENCE = 20


@pytest.fixture
def listener(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return Listener(ADDRESS, "AF_UNIX")


def started(function, *arguments):
    """In a thread that the tests do not wait for, so that a call that hangs fails its test alone."""
    outcome = Future()

    def run():
        try:
            outcome.set_result(function(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


def wait_for_a_client(listener):
    assert select.select([listener._names], [], [], PATIENCE)[0]


def connected(listener):
    server, client = started(listener.accept), started(connect, ADDRESS)
    return server.result(PATIENCE), client.result(PATIENCE)


def test_messages_larger_than_a_pipe_go_both_ways(listener):
    server, client = connected(listener)
    for sender, receiver in ((client, server), (server, client)):
        assert not receiver.poll()
        started(sender.send, bytes(300_000))
        assert started(receiver.recv).result(PATIENCE) == bytes(300_000)


@pytest.mark.parametrize("closed", [0, 1], ids=["server", "client"])
def test_one_end_sees_the_other_close(listener, closed):
    ends = connected(listener)
    ends[closed].send("last")
    ends[closed].close()
    other = ends[1 - closed]
    assert other.recv() == "last"
    with pytest.raises(EOFError):
        started(other.recv).result(PATIENCE)
    with pytest.raises(BrokenPipeError):
        other.send("too late")


@pytest.mark.parametrize("steps", range(3))
def test_a_client_killed_at_any_step_of_the_accept_does_not_hold_up_the_next(listener, monkeypatch, steps):
    doomed = multiprocessing.get_context("fork").Process(target=connect, args=(ADDRESS,))
    doomed.start()
    wait_for_a_client(listener)
    remaining = iter(range(steps, -1, -1))

    def after_the_kill(call):
        def step(*arguments):
            if next(remaining, None) == 0:
                doomed.kill()
                doomed.join()
            return call(*arguments)

        return step

    for name in ("open", "write"):
        monkeypatch.setattr(os, name, after_the_kill(getattr(os, name)))
    server = started(listener.accept)
    assert select.select([doomed.sentinel], [], [], PATIENCE)[0]
    started(connect, ADDRESS).result(PATIENCE).send("next")
    assert server.result(PATIENCE).recv() == "next"


def test_a_client_is_refused_when_the_listener_closes_before_it_accepts(listener, tmp_path):
    client = started(connect, ADDRESS)
    wait_for_a_client(listener)
    listener.close()
    with pytest.raises(ConnectionRefusedError):
        client.result(PATIENCE)
    assert list(tmp_path.iterdir()) == []


def test_a_connection_outlives_its_listener(listener):
    client = started(connect, ADDRESS)
    server = started(listener.accept).result(PATIENCE)
    listener.close()
    server.send("still here")
    assert client.result(PATIENCE).recv() == "still here"
    with pytest.raises(ConnectionRefusedError):
        connect(ADDRESS)
