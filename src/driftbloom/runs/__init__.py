"""A run is its recipe: a scenario, a log of edits and a generation."""
