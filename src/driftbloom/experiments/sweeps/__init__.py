"""Sweeps over settings and seeds, and their results. Start at `api.py`."""
