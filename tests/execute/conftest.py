import pytest

from autograder.execute import Executor


@pytest.fixture(scope="session")
def executor():
    with Executor(preload=["numpy", "pandas", "sklearn", "matplotlib", "ipywidgets"]) as shared:
        yield shared
