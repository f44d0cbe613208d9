import os
from pathlib import Path

from hypothesis import HealthCheck, settings

# Seeded, and without deadlines: the first example may have to compile the kernels.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Keep the tests' kernels out of the user's own cache.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache"))
