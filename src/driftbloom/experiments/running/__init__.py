"""Runs any batch of numbered jobs that give rows, on local cores or on Dask. Start at `runner.py`."""
