"""Runs any batch of numbered jobs that give rows, on local cores or on Dask. It needs the `sweeps` extra."""
