"""Objects: the parts of a world that live on their own. docs/discovery.md has the definitions. Start at `parts.py`."""
