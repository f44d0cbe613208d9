"""Many runs at once: the runner that they share, and sweeps."""
