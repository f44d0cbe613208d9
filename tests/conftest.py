import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.plugins import installed_life

# Seeded, and without deadlines: the first example may have to compile the kernels.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Keep the tests' kernels out of the user's own cache.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache"))


@pytest.fixture
def with_life(tmp_path_factory):
    """examples/life is installed, for this process and those that it starts."""
    with installed_life(tmp_path_factory.mktemp("packages")):
        yield
