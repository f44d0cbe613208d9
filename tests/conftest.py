from hypothesis import HealthCheck, settings

# Seeded, and without deadlines: the first example may have to compile the kernels.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
