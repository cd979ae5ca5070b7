import os
import signal
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, settings

from autograder.kernel import recorder

os.environ["MPLBACKEND"] = "agg"
# A shell's background job ignores Ctrl-C, and so would each command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Before any test module imports a library's functions by name.
recorder.prepare()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_head_start():
    """Most commands in this process use a shared executor, so a parent of their own would only cost time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.cli.ta.head_start", nullcontext)
        yield
