import re
import shutil
import subprocess

import numpy as np
import pytest

from driftbloom import BadInput, Pattern, patterns, read_pattern
from driftbloom.patterns import comments, parse_pattern, rle
from tests.patterns.test_formats import SAVINGS
from tests.patterns.worlds import PRESETS, emptied, grown, whole


@pytest.fixture
def text():
    return rle(whole(grown("homecoming", 30)))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_saved_pattern_comes_back_whole_with_its_margins(preset, tmp_path, monkeypatch):
    monkeypatch.setattr(comments, "PIECE", 50)
    world = emptied(grown(preset), size=40)
    world.place(whole(grown(preset)), 3, 2)
    for pattern in (whole(world), whole(world).trimmed(), world.pattern(0, 0, 2, 1)):
        pattern.save(tmp_path / "a.rle")
        data = (tmp_path / "a.rle").read_bytes()
        assert max(map(len, data.splitlines())) <= 70
        assert all(parse_pattern(save(data)) == pattern for save in SAVINGS.values())
    world.export(tmp_path / "a.rle")
    assert read_pattern(tmp_path / "a.rle") == whole(world).trimmed()


def test_life_exports_two_states():
    text = rle(parse_pattern(b"bo$2bo$3o!"))
    assert re.sub("#.*\n", "", text) == "x = 3, y = 3\nbo$2bo$3o!\n"
    assert re.fullmatch(r"(#C .*\n)+x = 31, y = 25\n[\dbo$\n]+!\n", rle(whole(grown("life-soup"))))


def test_a_file_with_traits_that_is_cut_or_lacks_a_line_is_refused():
    text = rle(grown("homecoming").pattern(0, 0, 20, 15).trimmed())
    for length in range(len(text) - 1):
        with pytest.raises(BadInput):
            parse_pattern(text[:length].encode())
    lines = text.splitlines(keepends=True)
    for number in range(len(lines)):
        rest = "".join(lines[:number] + lines[number + 1 :]).encode()
        if number < 3:
            assert parse_pattern(rest) == parse_pattern(text.encode())
        else:
            with pytest.raises(BadInput, match=r"lacks a line|cut short"):
                parse_pattern(rest)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (r"compass: \d", "compass: 9", "compass must hold -1 to 7"),
        (r"compass: \d", "compass: x", "only whole numbers"),
        (r"compass: \d", "compass: " + "9" * 30, "only whole numbers"),
        ("compass:", "compass: 1", "too many"),
        ("compass:", "colour:", "Unknown trait 'colour'"),
        ("drifting-chains", "wolves", "'wolves'.*installed"),
        ("!", "$A!", "cells were changed"),
    ],
)
def test_bad_traits_are_named(text, old, new, words):
    with pytest.raises(BadInput, match=words):
        parse_pattern(re.sub(old, new, text).encode())


def test_changed_cells_open_without_their_traits_or_under_another_rule(text):
    changed, population = text.replace("!", "$A!"), parse_pattern(text.encode()).population + 1
    for edited, traits in [(re.sub("#C Trait.*\n", "", changed), ["heading"]), (changed.replace("//9", "B3/S23"), [])]:
        pattern = parse_pattern(edited.encode())
        assert (pattern.population, list(pattern.traits)) == (population, traits)


def test_save_refuses_another_format_and_what_could_not_be_read(tmp_path, monkeypatch):
    pattern = whole(grown("homecoming"))
    with pytest.raises(BadInput, match=r"must end in \.rle"):
        pattern.save(tmp_path / "a.png")
    monkeypatch.setattr(patterns, "MAX_BYTES", len(rle(pattern)) - 1)
    with pytest.raises(BadInput, match="pass the limit"):
        pattern.save(tmp_path / "a.rle")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly's bgolly")
@pytest.mark.parametrize("preset", PRESETS)
def test_golly_opens_it_and_its_cells_still_fit_our_comments(preset, tmp_path):
    inner = whole(grown(preset))
    ours = Pattern(np.pad(inner.cells, 3), inner.carried, inner.system)
    ours.save(tmp_path / "ours.rle")
    algorithm = "QuickLife" if preset == "life-soup" else "Generations"
    subprocess.run(["bgolly", "-a", algorithm, "-m", "0", "-o", "its.rle", "ours.rle"], cwd=tmp_path, check=True)
    kept = "".join(re.findall("#.*\n", rle(ours)))
    assert parse_pattern((kept + (tmp_path / "its.rle").read_text()).encode()) == ours.trimmed()
