"""Searching a system for objects and behaviours. `search.py` says what a search is; `folder.py` runs one on workers."""
