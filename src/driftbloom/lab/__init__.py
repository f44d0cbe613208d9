"""The laboratory: a server that gives each browser tab its own worlds, and in `static/` the page."""
