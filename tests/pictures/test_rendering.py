import errno
import subprocess
import sys
import weakref
from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image

from driftbloom import BadInput, World
from driftbloom.pictures import encoders
from driftbloom.pictures.rendering import FORMATS, available, rendering
from tests.pictures.expected import colours, enlarged, frames_in

ANIMATED = [suffix for suffix, kind in FORMATS.items() if kind.animated]
GREYS = np.arange(256, dtype=np.uint8).repeat(3).reshape(-1, 3)


def small(preset="foam"):
    return World.from_preset(preset, size="37x23")


def at(generation, preset="foam"):
    world = small(preset)
    world.step(generation)
    return world


def test_a_png_shows_the_last_step(tmp_path):
    world = small()
    world.render(tmp_path / "end.PNG", 7, skip=2, cell=3, arrows=True, marks=True)
    assert world.generation == 9
    assert np.array_equal(frames_in(tmp_path / "end.PNG")[0], [at(9).image(cell=3, arrows=True, marks=True)])


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_frames_are_exact_from_the_first_through_every_nth_to_the_last(tmp_path, preset, suffix):
    path = tmp_path / f"run{suffix}"
    small(preset).render(path, 7, skip=2, every=3, cell=5, arrows=True, marks=True)
    expected = [at(generation, preset).image(cell=5, arrows=True, marks=True) for generation in (2, 5, 8, 9)]
    assert np.array_equal(frames_in(path)[0], expected)
    with Image.open(path) as file:
        assert file.info["loop"] == 0


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_rate_that_the_format_cannot_hold_is_kept_on_average(tmp_path, suffix):
    small().render(tmp_path / f"run{suffix}", 29, fps=30, cell=1)
    assert sum(frames_in(tmp_path / f"run{suffix}")[1]) == 1000


def test_an_mp4_has_every_frame_at_its_rate(tmp_path):
    small().render(tmp_path / "run.mp4", 20, every=2, fps=12.5, cell=4)
    with av.open(tmp_path / "run.mp4") as file:
        assert [frame.time for frame in file.decode()] == pytest.approx(np.arange(11) / 12.5)


def test_logged_edits_are_replayed_into_the_frames(tmp_path):
    world = at(2)
    world.place(np.ones((9, 9)), 3, 3)
    edited = colours(world)
    world.seek(0)
    world.render(tmp_path / "run.gif", 3, cell=2)
    assert np.array_equal(frames_in(tmp_path / "run.gif")[0][2], enlarged(edited, 2))


@pytest.mark.parametrize("suffix", ANIMATED)
def test_frames_stream(suffix):
    made = []

    with FORMATS[suffix].encoder(BytesIO(), encoders.Film((16, 16), GREYS, 20)) as add:
        for _ in range(12):
            frame = np.full((16, 16), 9, np.uint8)
            made.append(weakref.ref(frame))
            add(frame)
            assert sum(frame() is not None for frame in made) <= 3


@pytest.mark.parametrize("colours", [1, 2, 5, 16, 200, 256])
def test_a_gif_holds_noise_of_any_length_exactly(colours):
    random = np.random.default_rng(colours)
    for width, height in [*((width, 1) for width in range(1, 600, 7)), (300, 300)]:
        noise, file = random.integers(0, colours, (2, height, width), np.uint8), BytesIO()
        with encoders.gif(file, encoders.Film((width, height), GREYS[:colours], 20)) as add:
            for frame in noise:
                add(frame)
        assert np.array_equal(frames_in(file)[0], GREYS[noise])


def test_rendering_into_an_open_file_gives_way_between_frames():
    file = BytesIO()
    written = [file.tell() for _ in rendering(small(), file, ".gif", 4, cell=2)]
    assert written == sorted(set(written))
    assert (len(written), len(frames_in(file)[0])) == (4, 5)


WITHOUT_PILLOW = """
import sys
sys.modules["PIL"] = sys.modules["av"] = None
from driftbloom import World
from driftbloom.pictures.rendering import available
for suffix in available():
    World.from_preset("foam", size="37x23").render("run" + suffix, 2, cell=4, arrows=True)
"""


def test_png_and_gif_need_no_pillow(tmp_path):
    subprocess.run([sys.executable, "-c", WITHOUT_PILLOW], cwd=tmp_path, check=True)
    assert available() == list(FORMATS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.gif", "run.png"]
    for path in tmp_path.iterdir():
        assert np.array_equal(frames_in(path)[0][-1], at(2).image(cell=4, arrows=True))


@pytest.mark.parametrize(
    ("size", "options", "pixels"),
    [
        ("1200x1200", {}, (1200, 1200)),
        ("2048x100", {}, (4096, 200)),
        ("101x4001", {}, (58, 2304)),
        ("2500x2400", {}, (2400, 2304)),
        ("300x300", {"arrows": True}, (2100, 2100)),
        ("100x1000", {"arrows": True}, (230, 2304)),
        ("100x1200", {"cell": 2}, (200, 2400)),
    ],
)
def test_an_mp4_fits_ordinary_players_unless_a_cell_is_given(tmp_path, size, options, pixels):
    world = World.from_preset("foam", size=size, field="disc", history=0)
    world.render(tmp_path / "run.mp4", **options)
    with av.open(tmp_path / "run.mp4") as file:
        (frame,) = file.decode()
    assert (frame.width, frame.height) == pixels
    if "arrows" not in options:
        seen = frame.to_ndarray(format="rgb24")[::3, ::3]
        assert seen.mean() == pytest.approx(colours(world)[::3, ::3].mean(), abs=3)


def test_a_field_that_inverts_is_shown_in_one_phase_unless_asked(tmp_path):
    def frames(**options):
        world = World.from_preset("archipelago", size=40, birth_neighbors=1, capacity=10)
        world.render(tmp_path / "run.gif", 5, skip=60, cell=1, **options)
        return np.array(frames_in(tmp_path / "run.gif")[0])

    strobing = frames(steady=False)
    assert np.abs(np.diff(strobing, axis=0)).mean() > 150
    assert np.array_equal(frames(), strobing[[0, 0, 2, 2, 4, 4]])


def test_progress_counts_up_to_all_the_steps(tmp_path):
    reports = []
    at(4).render(tmp_path / "run.gif", 5, skip=3, every=2, cell=1, progress=lambda *report: reports.append(report))
    assert reports == [(3, 8), (5, 8), (7, 8), (8, 8)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_ctrl_c_leaves_the_old_file_and_no_other(tmp_path, suffix):
    def interrupt(done, total):
        if done >= 3:
            raise KeyboardInterrupt

    path = tmp_path / f"run{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        small().render(path, 10, cell=2, progress=interrupt)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("frames", [1, 40])  # an encoder writes a short clip only as it closes
def test_a_full_disk_is_not_hidden_by_an_encoder(suffix, frames):
    class Full(BytesIO):
        def write(self, data):
            if self.tell() + len(data) > 1000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    def write():
        with FORMATS[suffix].encoder(Full(), encoders.Film((200, 200), GREYS, 20)) as add:
            for frame in np.random.default_rng(0).integers(0, 256, (frames, 200, 200), np.uint8):
                add(frame)

    with pytest.raises(OSError, match="No space"):
        write()


def test_a_webp_that_outgrows_its_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "LARGEST_WEBP", 2000)
    with pytest.raises(BadInput, match="cannot pass 4 GB"):
        small().render(tmp_path / "run.webp", 50)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("run.jpg", {}, r"run\.jpg.*\.png, \.gif, \.webp, \.mp4"),
        ("missing/run.gif", {}, "no folder"),
        ("run.gif", {"steps": -1}, "steps must be"),
        ("run.gif", {"skip": 1.5}, "skip must be"),
        ("run.gif", {"every": 0}, "every must be"),
        ("run.gif", {"fps": 60}, "to 50 for a GIF, not 60"),
        ("run.mp4", {"fps": float("nan")}, "fps must be"),
        ("run.mp4", {"fps": "fast"}, "fps must be"),
        ("run.png", {"cell": 0}, "cell must be"),
        ("run.png", {"cell": 2, "arrows": True}, "at least 3 pixels"),
        ("run.mp4", {"cell": 100}, "12000x12000 pixels.*cell of 49 or less"),
    ],
)
def test_bad_input_is_refused_before_the_first_step(tmp_path, name, options, words):
    world = World.from_preset("foam")
    with pytest.raises(BadInput, match=words):
        world.render(tmp_path / name, **{"steps": 5, "skip": 5, **options})
    assert world.generation == 0
    assert not list(tmp_path.iterdir())


def test_only_mp4_needs_the_video_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    world = small()
    with pytest.raises(BadInput, match=r"driftbloom\[video\]"):
        world.render(tmp_path / "run.mp4", 5, skip=5)
    world.render(tmp_path / "run.webp", 5, cell=1)
    assert world.generation == 5
