"""Measures, sweeps and their results. Only `measures` and `nearby` work without the `sweeps` extra."""
