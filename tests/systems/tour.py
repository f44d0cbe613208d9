"""Print the fingerprints of short runs that visit the corners of both systems' kernels."""

import random

import numpy as np

from driftbloom import World

SIZES = [(8, 8), (9, 70), (61, 9), (62, 26), (63, 27), (64, 8), (127, 25), (200, 31)]


def settings(preset, side, choose):
    if preset == "foam":
        radius = min(choose([1, 2, 5, 12]), (side - 1) // 2)
        rules = {"radius": radius, "stride": choose([1, 2, 4]), "strength": choose([0, 0.3, 0.5, 1])}
        return rules | {"protection": choose([True, False]), "birth_above": choose([-1, 2, 4])}
    rules = {"birth_neighbors": choose([1, 3, 4, 9]), "support": choose([0, 1, 2, 3])}
    return rules | {"capacity": choose([1, 20, 2**26]), "home_rebirth": choose([True, False])}


def tour():
    choose = random.Random(1).choice
    for preset in ("foam", "archipelago"):
        for width, height in SIZES * 5:
            layout = {"width": width, "height": height, "density": choose([0, 0.02, 0.3, 0.6, 1])}
            world = World.from_preset(preset, **layout, **settings(preset, min(width, height), choose))
            lattice = np.zeros((height, width), bool)
            lattice[::2, ::2] = True  # as many groups as a world can hold
            everywhere = np.argwhere(np.ones((width, height)))
            for edges in ("wrap", "bounded"):
                world.set_edges(edges)
                for _ in world.lookout(survey=True).batches(6):
                    world.explain(width - 1, height - 1)
                yield world.fingerprint
                world.paint_sites(everywhere)
                world.step()
                world.erase_sites(everywhere)
                world.place(lattice, 0, 0)
                world.step(2)
                yield world.fingerprint
            world.seek(0)
            yield str(world.track(world.end).lives["died"].sum())


if __name__ == "__main__":
    print(*tour())
