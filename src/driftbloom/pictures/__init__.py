"""Pictures of worlds in the page's colours: stills, animations, and counts over time."""

from driftbloom.pictures.records import Record, record
from driftbloom.pictures.rendering import render
from driftbloom.pictures.stills import image, notebook_html, notebook_png, thumbnail

__all__ = ["Record", "image", "notebook_html", "notebook_png", "record", "render", "thumbnail"]
