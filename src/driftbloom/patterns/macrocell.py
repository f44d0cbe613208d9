"""Macrocell files: a quadtree, children first. A few lines can mean billions of cells, so it is sized first."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.patterns import drawn, run_length
from driftbloom.patterns.pattern import Pattern, blank

START = re.compile(r"\s*+\[M2\]")
TILE_LEVEL = 6  # nodes up to 64x64 are drawn once each, and then copied
_LEAF = re.compile(r"(?:[.*]{0,8}\$){1,8}")
_BRANCH = re.compile(r"[1-9][0-9]{0,2}(?:[ \t]+[0-9]{1,9}){4}")
_QUARTERS = ((0, 0), (1, 0), (0, 1), (1, 1))

type Box = tuple[int, int, int, int]  # left, top, right and bottom, the last two just outside


class Node(NamedTuple):
    level: int  # its side is 2**level
    box: Box | None  # of its live cells
    children: tuple[int, ...] = ()  # by number, with 0 for an empty one
    cells: tuple[str, ...] = ()  # or else rows of `.` and `*`


def read(text: str, start: int) -> Pattern:
    """`start` is where the line with `[M2]` ends."""
    nodes = _nodes(text, start)
    used = {child for node in nodes for child in node.children}
    # A recording from Golly has a root for each frame.
    if len(nodes) == 1 or (not used.issuperset(range(1, len(nodes) - 1)) and "#FRAME" not in text):
        raise BadInput("This macrocell file is cut short: it has no last node that holds all the others.")
    return Pattern(_drawn(nodes))


def _nodes(text: str, start: int) -> list[Node]:
    marks = any(run_length.has_marks(f"rule={rule}") for rule in re.findall(r"^[ \t]*+#R[ \t](.*)", text, re.MULTILINE))
    nodes = [Node(0, None)]
    for line in drawn.CONTENT.finditer(text, start):
        words = line[0].strip()
        if _LEAF.fullmatch(words):
            nodes.append(_leaf(3, words.split("$")[:-1]))
            continue
        if not _BRANCH.fullmatch(words):
            raise drawn.bad_line(text, line.start(), "a macrocell's leaf, or a level and four node numbers")
        level, *parts = map(int, words.split())
        if level == 1:
            cells = "".join("*" if (state % 2 if marks else state) else "." for state in parts)
            nodes.append(_leaf(1, [cells[:2], cells[2:]]))
        elif all(part == 0 or (part < len(nodes) and nodes[part].level == level - 1) for part in parts):
            half = 2 ** (level - 1)
            placed = zip((nodes[part].box for part in parts), _QUARTERS, strict=True)
            boxes = [_moved(box, x * half, y * half) for box, (x, y) in placed if box]
            nodes.append(Node(level, _around(boxes), tuple(parts)))
        else:
            raise drawn.bad_line(text, line.start(), f"made of earlier nodes of level {level - 1}")
    return nodes


def _leaf(level: int, rows: list[str]) -> Node:
    boxes = [(row.index("*"), y, row.rindex("*") + 1, y + 1) for y, row in enumerate(rows) if "*" in row]
    return Node(level, _around(boxes), cells=tuple(rows))


def _moved(box: Box, x: int, y: int) -> Box:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def _around(boxes: list[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _drawn(nodes: list[Node]) -> Array:
    @cache
    def tile(number: int) -> Array:
        node = nodes[number]
        side = 2**node.level
        if not node.children:
            rows = "".join(row.ljust(side) for row in node.cells).ljust(side * side)
            return np.equal(np.frombuffer(rows.encode(), np.uint8), ord("*")).reshape(side, side)
        square, half = np.zeros((side, side), bool), side // 2
        for child, (x, y) in zip(node.children, _QUARTERS, strict=True):
            if child:
                square[y * half : (y + 1) * half, x * half : (x + 1) * half] = tile(child)
        return square

    left, top, right, bottom = nodes[-1].box or (0, 0, 0, 0)
    cells = blank(right - left, bottom - top).view(bool)
    waiting = [(len(nodes) - 1, -left, -top)]
    while waiting:
        number, x, y = waiting.pop()
        level, box, children, _ = nodes[number]
        if box and level > TILE_LEVEL:
            half = 2 ** (level - 1)
            waiting += [(it, x + dx * half, y + dy * half) for it, (dx, dy) in zip(children, _QUARTERS, strict=True)]
        elif box:
            left, top, right, bottom = box
            cells[y + top : y + bottom, x + left : x + right] = tile(number)[top:bottom, left:right]
    return cells
