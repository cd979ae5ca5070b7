import pytest

from autograder.kernel import fit_cache
from autograder.kernel.fit_cache import client

fit_cache.prepare()


@pytest.fixture(autouse=True)
def reuse_is_off_afterwards():
    yield
    fit_cache.start(None)


@pytest.fixture(autouse=True, scope="module")
def everything_is_worth_caching():
    """Or what is cached would depend on the speed of the machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "MIN_SECONDS", -1)
        yield
