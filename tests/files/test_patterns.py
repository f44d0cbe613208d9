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

from driftbloom import BadInput, read_pattern
from driftbloom.files import patterns
from driftbloom.files.patterns import parse_pattern, rle, run_length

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
        (b"[M2] (golly 3.3)\n", "macrocell"),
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
        (b"#C Driftbloom pattern, format 2\nx = 1, y = 1\nA!", "newer Driftbloom"),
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
    header, *body = text.splitlines()[2:]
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


def test_states_are_headings_only_in_our_own_files():
    text = rle(np.array([[2, -1, 5]]))
    assert parse_pattern(text.partition("\n")[2].encode()).headings is None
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
