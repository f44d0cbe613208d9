import pytest

from tests.runs.cramped import cramp


@pytest.fixture
def cramped():
    with cramp():
        yield
