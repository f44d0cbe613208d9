"""Pictures of worlds in the page's colours: stills, animations, and counts over time."""

from driftbloom.pictures.stills import image, thumbnail

__all__ = ["image", "thumbnail"]
