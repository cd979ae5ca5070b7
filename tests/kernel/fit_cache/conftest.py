import pytest

from autograder.kernel import fit_cache as kernel
from autograder.kernel.fit_cache import client as recall

kernel.prepare()


@pytest.fixture(autouse=True)
def reuse_is_off_afterwards():
    yield
    kernel.start(None)


@pytest.fixture(autouse=True, scope="module")
def everything_is_worth_storing():
    """Or what is stored would depend on the speed of the machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recall, "WORTH_SECONDS", -1)
        yield
