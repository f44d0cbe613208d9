"""A pair's link and saved form."""

import io
import zipfile

import pytest

from driftbloom import BadInput, Pair, World
from driftbloom.files import links
from driftbloom.files.pairs import Both


@pytest.fixture
def pair():
    world = World.from_preset("archipelago", size=24)
    world.step(4)
    pair = Pair(world, world.fork())
    pair.a.set_rules(support=1)
    pair.b.place(world.pattern(0, 0, 9, 9), 10, 10)
    pair.compare(5)
    return pair


def test_both_forms_bring_back_both_worlds(pair, tmp_path):
    pair.save(tmp_path / "pair.dbw")
    (tmp_path / "link.txt").write_text(f"Look:\n{pair.link()}\n")
    for source in (pair.link(), tmp_path / "pair.dbw", tmp_path / "link.txt"):
        for opened, world in zip(Pair.open(source), pair, strict=True):
            assert (opened.link(), opened.fingerprint) == (world.link(), world.fingerprint)
            assert opened.explain(5, 5) == world.explain(5, 5)
        with pytest.raises(BadInput, match="pair of worlds, and one world is needed"):
            World.open(source)


def test_one_world_and_a_pair_are_told_apart(pair):
    pair.save(file := io.BytesIO())
    for use in (lambda: World.load(file), lambda: World.verify(file), lambda: World.from_link(pair.link())):
        with pytest.raises(BadInput, match="pair of worlds"):
            use()
    with pytest.raises(BadInput, match="one world, not a pair"):
        Pair.open(pair.a.link())
    assert ("#dbw1." in pair.a.link(), "#dbw3." in pair.link()) == (True, True)


def test_a_saved_pair_unzips_into_two_saved_worlds(pair, tmp_path):
    pair.save(file := io.BytesIO())
    zipfile.ZipFile(file).extractall(tmp_path)
    assert [World.load(tmp_path / name).fingerprint for name in ("a.dbw", "b.dbw")] == [it.fingerprint for it in pair]


def test_damage_is_reported(pair, tmp_path):
    pair.save(path := tmp_path / "pair.dbw")
    data = bytearray(path.read_bytes())
    data[len(data) // 4] ^= 1
    path.write_bytes(data)
    with pytest.raises(BadInput, match=r"damaged: 'a\.dbw'"):
        Pair.open(path)
    for other, reason in (("foam", "one system"), ("archipelago", "different generations")):
        with pytest.raises(BadInput, match=reason):
            Pair.open(links.link(Both(pair.a.recipe, World.from_preset(other, size=24).recipe)))
