"""The ground that both systems share, as docs/rules.md has it. The reference imports nothing from the package."""

from collections import Counter
from decimal import Decimal
from math import hypot
from types import SimpleNamespace

N, NE, E, SE, S, SW, W, NW = range(8)
MOVES = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]
UNITS = [complex(dx, dy) / hypot(dx, dy) for dx, dy in MOVES]
HALF_ROOT = Decimal("0.5").sqrt()  # to 28 digits, where the closest vote in the largest world needs 17


def nearest(vector):
    """The heading nearest to a vector (x + yj), or None when two are within 1e-9 of each other."""
    return winner([vector.real * unit.real + vector.imag * unit.imag for unit in UNITS])


def vote(headings):
    """The heading nearest to a sum of unit vectors. Only voters at 0, 45, 135 and 180 degrees to one count for it."""
    n = Counter(headings)
    along = [n[h] - n[(h + 4) % 8] for h in range(8)]
    return winner([along[h] + (along[h - 1] + along[(h + 1) % 8]) * HALF_ROOT for h in range(8)])


def winner(dots):
    second, best = sorted(dots)[-2:]
    return dots.index(best) if best - second > 1e-9 else None


def mix(z):
    z = (z + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def draw(seed, lane, x, y, n):
    return mix(mix(2 * seed + lane) ^ (n << 32 | y << 16 | x))


def in_order(sites):
    return sorted(sites, key=lambda site: (site[1], site[0]))


class Ground:
    """A world: `life` maps each occupied (x, y) to its organism. Settings are attributes, by their bare names."""

    def __init__(self, **settings):
        vars(self).update(settings)
        self.reset()

    def sites(self):
        return [(x, y) for y in range(self.height) for x in range(self.width)]

    def shifted(self, site, dx, dy):
        """The site at an offset, or None outside a bounded world."""
        x, y = site[0] + dx, site[1] + dy
        inside = 0 <= x < self.width and 0 <= y < self.height
        return (x % self.width, y % self.height) if inside or self.edges == "wrap" else None

    def toward(self, site, heading):
        return self.shifted(site, *MOVES[heading])

    def around(self, site):
        return {self.toward(site, heading) for heading in range(8)} - {None}

    def neighbours(self, site, among):
        return {there for there in self.around(site) if there in among}

    def fresh(self, site, heading=None):
        """New life, with traits from the site's own stream."""
        r = draw(self.heading_seed, 1, *site, self.streams[site])
        self.streams[site] += 1
        return self.organism(site, r >> 61 if heading is None else heading, sense=-1 if r >> 60 & 1 else 1)

    def starts_alive(self, x, y):
        m, q = min(self.width, self.height), (2 * x + 1 - self.width) ** 2 + (2 * y + 1 - self.height) ** 2
        shapes = {"soup": True, "disc": 16 * q <= m**2, "ring": m**2 <= 4 * q and 16 * q <= 9 * m**2, "empty": False}
        return shapes[self.field] and (draw(self.field_seed, 0, x, y, 0) >> 11) / 2**53 < self.density

    def step(self):
        self.last = self.plan()
        self.commit(self.last)
        self.generation += 1

    @property
    def counts(self):
        return dict.fromkeys(self.COUNTS, 0) | (self.last.counts if self.last else {}) | {"population": len(self.life)}

    # Edits. Each one clears the evidence, which is the plan of the last Step.

    def paint(self, x, y, heading=None):
        self.last = None
        if (x, y) not in self.life:
            self.life[x, y] = self.fresh((x, y), heading)

    def erase(self, x, y):
        self.last = None
        self.life.pop((x, y), None)

    def set_rules(self, **rules):
        self.last = None
        vars(self).update(rules)

    def set_edges(self, edges):
        self.last, self.edges = None, edges

    def clear(self):
        self.life, self.streams, self.generation, self.last = {}, Counter(), 0, None

    def reset(self):
        self.clear()
        self.life = {site: self.fresh(site) for site in self.sites() if self.starts_alive(*site)}


Record = SimpleNamespace
