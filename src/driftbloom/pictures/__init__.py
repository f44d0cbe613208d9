"""Pictures of worlds in the page's colours: stills and animations."""

from driftbloom.pictures.rendering import render
from driftbloom.pictures.stills import image, notebook_html, notebook_png, thumbnail

__all__ = ["image", "notebook_html", "notebook_png", "render", "thumbnail"]
