import pytest

from tests.plugins import installed


@pytest.fixture(autouse=True)
def with_life_and_ants(with_life, tmp_path_factory):
    with installed(tmp_path_factory.mktemp("ants"), {"ants": "tests.systems.ants:Ants"}):
        yield
