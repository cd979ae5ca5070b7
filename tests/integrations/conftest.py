import pytest


@pytest.fixture(scope="package", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.integrations.external.source.user_cache_path", lambda _: cache)
        cache = tmp_path_factory.mktemp("cache")
        yield
