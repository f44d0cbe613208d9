"""What a real browser makes of the animations."""

import shutil
from base64 import b64encode

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from driftbloom import World
from tests.pictures.expected import colours

PLAY_TO_THE_END = """async (source) => {
  const video = Object.assign(document.createElement("video"), { src: source, muted: true });
  document.body.append(video);
  const next = (event) => new Promise((resolve) => video.addEventListener(event, resolve));
  await Promise.all([next("ended"), video.play()]);
  // Playing may drop frames, so ask for the last one by its time.
  video.currentTime = video.duration - 0.01;
  const shown = new Promise((resolve) => {
    video.requestVideoFrameCallback(resolve);
    setTimeout(resolve, 2000); // there is no callback if that frame is on show already
  });
  await Promise.all([next("seeked"), shown]);
  const [width, height] = [video.videoWidth, video.videoHeight];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(video, 0, 0);
  return { width, height, seconds: video.duration, rgba: context.getImageData(0, 0, width, height).data.join() };
}"""


@pytest.fixture(scope="module")
def blank_page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


@pytest.mark.parametrize(("preset", "cell", "size"), [("foam", 8, (296, 184)), ("archipelago", 7, (260, 162))])
def test_an_mp4_of_any_size_plays_in_the_pages_colours(blank_page, tmp_path, preset, cell, size):
    if not blank_page.evaluate("""document.createElement("video").canPlayType('video/mp4; codecs="avc1.64001f"')"""):
        pytest.skip("this build of Chromium has no H.264")
    world = World.from_preset(preset, size="37x23")
    world.render(tmp_path / "run.mp4", 5, fps=30, cell=cell)
    source = "data:video/mp4;base64," + b64encode((tmp_path / "run.mp4").read_bytes()).decode()
    video = blank_page.evaluate(PLAY_TO_THE_END, source)
    assert (video["width"], video["height"]) == size
    assert video["seconds"] == pytest.approx(0.2, abs=0.01)
    pixels = np.array(video["rgba"].split(","), int).reshape(size[1], size[0], 4)
    seen, expected = pixels[cell // 2 :: cell, cell // 2 :: cell, :3], colours(world)
    for colour in np.unique(expected.reshape(-1, 3), axis=0):
        assert np.abs(seen[(expected == colour).all(axis=2)].mean(axis=0) - colour).max() < 6
