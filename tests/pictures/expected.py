"""What a picture should show, worked out without the drawing code."""

import numpy as np
from PIL import Image, ImageColor, ImageSequence


def colours(world):
    """The colour of each site, as [y, x, 3]."""
    return np.array([ImageColor.getrgb(swatch.colour) for swatch in world.system.look.swatches])[world.picture()]


def enlarged(sites, cell):
    return sites.repeat(cell, 0).repeat(cell, 1)


def frames_in(path):
    """Each frame of a GIF, WebP or PNG as [y, x, 3], and each one's milliseconds."""
    with Image.open(path) as file:
        read = [
            (np.array(frame.convert("RGB"), int), frame.info.get("duration")) for frame in ImageSequence.Iterator(file)
        ]
    return [pixels for pixels, _ in read], [duration for _, duration in read]
