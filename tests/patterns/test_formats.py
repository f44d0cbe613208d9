import gzip
import re
import shutil
import subprocess
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from driftbloom import BadInput, Pattern, World, patterns, read_pattern
from driftbloom.patterns import parse_pattern, run_length
from driftbloom.patterns.pattern import HEADING, crop, live_box


def rle(headings):
    return patterns.rle(Pattern(headings >= 0, {HEADING: headings[headings >= 0].astype(np.int8)}).trimmed())


HOOK = ".OO. O... .... O..O"
FORMS = {
    "RLE": "#N Hook\nx = 4, y = 4, rule = B3/S23\nb2o$o2$o2bo!\n",
    "no header": "b2o$o$$obbo!",
    "no end": "x=4,y=4\nb2o$o2$o2bo\n",
    "wrong size and more keys": "x = 1, y = 99, skip = 3, fps = 40\n5$3b2o9b$2bo2$2bo2bo7$!",
    "words after the end": "x = 4, y = 4\nb2o$o2$o2bo! 3o, found\nin 1999!\n",
    "split counts and spaces": "x = 4, y = 4\n1\n1b 2\n o$10bo2\n#C a note!\n$10bo2bo!",
    "other live letters": "x = 4, y = 4\nb2x$y2$z2by!",
    "many states": "x = 4, y = 4, rule = R5,C0,M1:T30,20\n.2pA$yO2$B2.X!",
    "History": "x = 4, y = 4, rule = LifeHistory:K40*,20\n9B$D2C3B$A$4F$E2.pA!",
    "Super": "x = 4, y = 4, rule = B3/S23Super\nB2A$C2$E2BA!",
    "joined lines": "x = 4, y = 4, rule = B3/S23 b2o$o2$ o2bo!",
    "from a forum": "Code: Select all\n\nx = 4, y = 4\nb2o$o2$o2bo!",
    "plaintext": "!Name: Hook\n!\n.OO\nO\n\nO..O\n",
    "stars under # comments": "#C Hook\n.**.\n*...\n\n*..*\n",
    "spaces for dead": " **\n*\n\n*  *",
    "spaced out": ". o o .\no . . .\n. . . .\no . . o\n",
    "Life 1.05": "#Life 1.05\n#D Hook\n#N\n#P -5 -2\n.**\n*\n\n#P -5 1\n*\n#P -3 0\n.\n\n.*\n",
    "Life 1.05, bare #P": "#Life 1.05\n#R 23/3\n#P\n.**\n*\n.\n*..*\n",
    "dblife": '! "hook" (cells 5)\n2k3h@!\n2.2O\n.O\n! a note\n\n.O2.O\n',
    "macrocell": "[M2] (golly 3.3)\n$$$$$$.......*$......*$\n$$$$$$*$\n$......*$\n$.*$\n4 1 2 3 4\n5 0 0 5 0\n",
    "macrocell, far out": "[M2]\n.**$*$$*..*$\n" + "".join(f"{n + 3} 0 0 0 {n}\n" for n in range(1, 90)),
    "macrocell, states": "[M2]\n#R LifeHistory\n1 2 1 3 4\n1 5 0 0 0\n1 0 0 1 0\n1 0 2 0 1\n2 1 2 3 4\n",
    "MCell": "#MCell 4.20\n#GAME Generations\n#D x = 1!\n#L .AbC$B\n#L 2$A2.X\n",
    "Life 1.06": "#Life 1.06\n0 -7\n1 -7\n-1 -6\n\n-1 -4\n+2\t-4\n0 -7",
}
SAVINGS = {
    "as it is": lambda data: data,
    "CRLF and a BOM": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "indented": lambda data: b"  " + data.replace(b"\n", b" \n  "),
    "Latin-1 comment": lambda data: b"#C 20\xd720 by Ren\xe9\n" + data,
    "gzip": gzip.compress,
}


def drawing(cells):
    return " ".join("".join(".O"[cell] for cell in row) for row in cells.tolist())


@pytest.mark.parametrize("form", FORMS)
def test_every_form_however_it_was_saved(form):
    for saving, save in SAVINGS.items():
        pattern = parse_pattern(save(FORMS[form].encode()))
        assert (drawing(pattern.cells), pattern.cells.dtype, pattern.headings) == (HOOK, bool, None), saving


def test_the_content_tells_the_format(tmp_path):
    (tmp_path / "hook.cells").write_bytes(gzip.compress(FORMS["RLE"].encode()))
    assert drawing(read_pattern(tmp_path / "hook.cells").cells) == HOOK


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no pattern here"),
        (b"#C only this\n", "no pattern here"),
        (b"Dear all,\nhello!", "Line 1, 'Dear all,', is not the start of a pattern"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("x = 1, y = 1\no!".encode("utf-16"), "save it as UTF-8"),
        (b"[M2] (golly 3.3)\n", "macrocell file is cut short"),
        (b"[M2]\n*$\n.*$\n", "macrocell file is cut short"),
        (b"[M2]\n*$\n4 1 2 0 0\n", "Line 3.*earlier nodes of level 3"),
        (b"[M2]\n*$\n4 1 1\n", "Line 3.*four node numbers"),
        (b"[M2]\n*$\n" + b"".join(b"%d %d 0 0 %d\n" % (n + 3, n, n) for n in range(1, 40)), "of 4398046511097x"),
        (b"1k1h@!\n3O\n2.O3\n", "Line 3.*dblife"),
        (b"#MCell 4.00\n#L 3A$\n#L 2?\n", "Line 3 has '\\?'"),
        (b"#N Hook\nx", "cut short"),
        (b"#C\nx = 3, y = 3\nbo$\n2k!", "Line 4 has 'k'"),
        (b"x = 3, y = 3\n", "cut short"),
        (b"x = 3, y = 3\nbo$2", "cut short"),
        (rle(np.eye(3, dtype=int)).encode()[:-3], "cut short"),
        (b"x = 3, y = 3bo$2bo!", "header runs into its cells"),
        (gzip.compress(b"3o!")[:-6], "gzip file is cut short"),
        (b"#Life 1.06\n1 2\n3\n", "Line 3, '3', is not a pair"),
        (b"#Life 1.05\n#P 1 two\n*\n", "Line 2"),
        (b".O.\nO?O\n", r"Line 2, 'O\?O'"),
        (b".O.\n  ..O\n", "Line 2.*indented"),
        (b".O.\nO. O\n", "both dots and spaces"),
        (b"999999999o999999999$o!", "needs a world of 999999999x1000000000"),
        (b"9" * 30 + b"o!", "more than 10 digits"),
        (b"0 0\n-9000 4\n", "needs a world of 9001x5"),
        (b"#P 0 0\n*\n#P 3 99999999999\n*\n", "needs a world of 4x100000000000"),
        (b"#C Driftbloom pattern, format 3\nx = 1, y = 1\nA!", "newer Driftbloom"),
        (b"#C Driftbloom pattern, format 1\nx = 1, y = 1, rule = //9\nI!", "beyond H"),
    ],
)
def test_a_bad_pattern_names_the_file_and_the_cause(data, words, tmp_path):
    (tmp_path / "bad.rle").write_bytes(data)
    with pytest.raises(BadInput, match=f"bad.rle: .*{words}"):
        read_pattern(tmp_path / "bad.rle")


def test_limits(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_BYTES", 2**20)
    monkeypatch.setattr(patterns, "MAX_LINES", 10)
    for data in (b"b" * 2**21, gzip.compress(b"b" * 2**21)):
        with pytest.raises(BadInput, match="at most 1 MB"):
            parse_pattern(data)
    with pytest.raises(BadInput, match="at most 10 lines"):
        parse_pattern(b"O\n" * 11)


HEADINGS = arrays(np.int8, st.tuples(st.integers(1, 14), st.integers(1, 130)), elements=st.integers(-1, 7))


@given(HEADINGS, st.sampled_from([1, 7, 2**18]))
def test_our_rle_keeps_headings_in_the_form_that_golly_needs(headings, piece):
    with patch.object(run_length, "PIECE", piece):
        text = rle(headings)
        pattern = parse_pattern(text.encode())
    ys, xs = np.nonzero(headings >= 0)
    box = headings[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1] if len(ys) else np.empty((0, 0))
    assert np.array_equal(pattern.headings, box)
    assert np.array_equal(pattern.cells, box >= 0)
    header, *body = text.splitlines()[3:]
    assert header == f"x = {box.shape[1]}, y = {box.shape[0]}, rule = //9"
    assert all(len(line) <= 70 and re.fullmatch(r"(\d*[.A-H$])*!?", line) for line in body)
    assert text.endswith("!\n")


@given(st.lists(st.tuples(st.integers(1, 120), st.sampled_from(["b", "o", "$", "y", "pA", "yB", "B"])), min_size=1))
def test_runs_agree_with_a_plain_reading_wherever_the_pieces_part(runs):
    x, y, alive = 0, 0, set()
    for count, symbol in runs:
        if symbol in ("o", "y", "pA"):
            alive |= {(y, x + step) for step in range(count)}
        x, y = (0, y + count) if symbol == "$" else (x + count, y)
    with patch.object(run_length, "PIECE", 3):
        cells = parse_pattern(f"x=0,y=0,rule=LifeHistory\n{''.join(f'{n}{s}' for n, s in runs)}!".encode()).cells
    expected = np.array(sorted(alive)).reshape(-1, 2)
    assert np.array_equal(np.argwhere(cells), expected - expected.min(axis=0, initial=10**9))


@pytest.mark.parametrize(("edges", "size"), [("wrap", (2, 2)), ("bounded", (24, 20))])
def test_a_block_across_the_seams(edges, size, tmp_path):
    world = World.from_preset("foam", size="20x24", field="empty", edges=edges)
    for heading, site in enumerate([(19, 23), (0, 23), (19, 0), (0, 0)]):
        world.paint(*site, heading)
    world.export(tmp_path / "block.rle")
    headings = read_pattern(tmp_path / "block.rle").headings
    assert headings.shape == size
    assert headings[headings >= 0].tolist() == ([0, 1, 2, 3] if edges == "wrap" else [3, 2, 1, 0])


@given(arrays(bool, (5, 7), elements=st.sampled_from([False, False, False, True])).filter(np.any))
def test_the_live_box_is_the_smallest_on_a_torus(alive):
    box = live_box(alive, wrap=True)
    assert crop(alive, *box).sum() == alive.sum()
    rolled = [live_box(np.roll(alive, (n, n), (0, 1)), wrap=False) for n in range(7)]
    assert box[2:] == (min(it[2] for it in rolled), min(it[3] for it in rolled))


def soup(height, width):
    return np.random.default_rng(2).integers(-8, 8, (height, width)).clip(-1)


def without_length(text):
    return re.sub("#C Length.*\n", "", text)


@pytest.mark.parametrize(
    "text",
    [*(rle(soup(*size)) for size in [(3, 3), (20, 20), (3, 300)]), without_length(rle(soup(20, 20)))],
    ids=["small", "square", "wide", "no length"],
)
def test_an_export_that_is_cut_or_lacks_a_line_is_refused(text):
    for length in range(len(text) - 1):
        with pytest.raises(BadInput):
            parse_pattern(text[:length].encode())
    lines = text.splitlines(keepends=True)
    for number, line in enumerate(lines):
        rest = "".join(lines[:number] + lines[number + 1 :]).encode()
        if line.startswith("#"):
            assert np.array_equal(parse_pattern(rest).headings, parse_pattern(text.encode()).headings)
        else:
            with pytest.raises(BadInput, match=r"lacks a line|cut short"):
                parse_pattern(rest)


def test_a_line_lost_inside_a_row_may_show_at_the_joint():
    text = without_length(rle(np.array([[0, 1] * 35 + [2, 3] * 35 + [1, 4], [5] * 142])))
    with pytest.raises(BadInput, match="do not fit together"):
        parse_pattern(text.replace("CD" * 35 + "\n", "").encode())


@pytest.mark.parametrize("form", [str, without_length])
def test_an_export_may_be_edited_or_saved_again(form):
    headings = soup(20, 20)
    text = form(rle(headings))
    comments, older = text[: text.index("x =")], rle(np.where(headings < 4, headings, -1))
    for edited, population in [
        (text.replace("!", "$30A!"), (headings >= 0).sum() + 30),
        (comments + text.removeprefix(comments).replace("H", "."), ((headings >= 0) & (headings < 7)).sum()),
        (comments + text.removeprefix(comments).replace("\n", " "), (headings >= 0).sum()),
        (comments + older[older.index("x =") :], ((headings >= 0) & (headings < 4)).sum()),  # Golly keeps comments
    ]:
        assert (parse_pattern(edited.encode()).headings >= 0).sum() == population


def test_states_are_headings_only_in_our_own_files():
    text = rle(np.array([[2, -1, 5]]))
    assert parse_pattern(text[text.index("x =") :].encode()).headings is None
    assert parse_pattern(text.replace("//9", "StarWars").encode()).headings is None


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly's bgolly")
def test_golly_reads_our_rle(tmp_path):
    headings = np.random.default_rng(1).integers(-20, 8, (40, 300)).clip(-1)
    (tmp_path / "ours.rle").write_text(rle(headings))
    subprocess.run(["bgolly", "-a", "Generations", "-m", "0", "-o", "its.rle", "ours.rle"], cwd=tmp_path, check=True)
    signed = f"{run_length.SIGNATURE}1\n{(tmp_path / 'its.rle').read_text()}"
    assert np.array_equal(parse_pattern(signed.encode()).headings, headings)


PIECES = ["x = 3", ", y=2", "rule = //9", "#P", "#Life 1.05", "#Life 1.06", "#C Driftbloom pattern, format 1"]
NOISE = st.lists(st.sampled_from([*PIECES, *"\n\n\r \t\f\x1c\u2003\u0663$!#.*,=-+0159bopyzAOX"]), max_size=12).map(
    "".join
)


@settings(max_examples=600)
@given(st.sampled_from(["", *FORMS.values()]), st.integers(0, 60), NOISE, st.binary(max_size=2) | st.just(b""))
def test_anything_is_a_tight_pattern_or_a_clear_error(text, at, noise, tail):
    try:
        cells = parse_pattern((text[:at] + noise + text[at:]).encode() + tail).cells
    except BadInput:
        return
    assert cells.shape == (0, 0) or all(edge.any() for edge in (cells[0], cells[-1], cells[:, 0], cells[:, -1]))
