"""Counting what small soups settle into. `soups.py` runs one, and `folder.py` many."""
