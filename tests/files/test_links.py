import json
import textwrap
from dataclasses import replace
from functools import cache
from urllib.parse import quote

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftbloom import BadInput, World
from driftbloom.files import links
from driftbloom.files.sources import identify
from tests.files.worlds import PRESETS, assert_same_run, eventful, link_of, payload_of


@cache
def sample():
    return eventful("foam").link()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_gives_that_moment_with_its_timeline(preset):
    world = eventful(preset)
    assert_same_run(world, World.from_link(world.link()))


def test_a_link_leaves_out_what_could_be_a_token():
    link = eventful("foam").link("http://me:secret@lab.example:9000/?token=secret#secret")
    assert link == "http://lab.example:9000/#" + sample().partition("#")[2]


@pytest.mark.parametrize(
    "pasted",
    [
        lambda link: f"  {link}\r\n",
        lambda link: "\r\n".join(textwrap.wrap(link, 31)),
        lambda link: "> " + "\n> ".join(textwrap.wrap(link, 60)),
        lambda link: quote(link, safe=""),
        lambda link: quote("\n".join(textwrap.wrap(link, 50)), safe=":/#"),
        lambda link: link.replace(".", "%2E").replace("-", "%2d").replace("_", "%5F"),
        lambda link: f"<{link}>",
        lambda link: f"Look at [this]({link}).",
        lambda link: link.partition("#")[2],
        lambda link: f"[{link}]({link})",
        lambda link: f"[{link[:60]}…]({link})",
        lambda link: f"<{link}|{link[:60]}>",
        lambda link: f'<a href="{link}">{link[:50]}<wbr>{link[50:]}</a>',
        lambda link: f"`{link}`",
        lambda link: f"```\n{link}\n```",
        lambda link: f"**_{link}_**",
        lambda link: f"“{link}”",
        lambda link: f"\u2068«\xa0{link}\xa0»\u2069",
        lambda link: f"Wow!\nThe best is {link} and that is the end.\n\n-- \nSee https://example.org/#top",
        lambda link: f"size=160 is good: {link.partition('#')[2]} (100% sure)",
        lambda link: f"#2 of 3: {link}",
        lambda link: link.replace("#", "%23"),
        lambda link: f"https://filter.example/?url={quote(quote(link, safe=''), safe='')}&data=05%7C01",
        lambda link: "&gt; " + "<br>\n&gt; ".join(textwrap.wrap(link, 60)),
        lambda link: "| " + "\n| ".join(textwrap.wrap(link, 60)),
        lambda link: "=\r\n".join(textwrap.wrap(link, 75)),
        lambda link: link.replace("_", r"\_").replace("-", r"\-").replace(".", r"\."),
        lambda link: link.replace("-", "\u2011"),
        lambda link: f"system       Orbital Bloom, 24x24\ngeneration   10\nlink         {link}\n",
        lambda link: json.dumps({"system": "orbital-bloom", "link": link}, indent=2),
        lambda link: "https://elsewhere.example/lab?x=1#" + link.partition("#")[2],
    ],
)
def test_a_link_survives_pasting(pasted, tmp_path):
    text = pasted(sample())
    assert links.link(links.decode(text)) == links.link(identify(text.encode())) == sample()
    (tmp_path / "mail.txt").write_text(text, encoding="utf-8")
    assert World.open(text).link() == World.open(tmp_path / "mail.txt").link() == sample()


def test_two_different_links_are_ambiguous():
    with pytest.raises(BadInput, match="2 different links"):
        links.decode(f"{sample()} or {World.from_preset('foam').link()}")


@pytest.mark.parametrize(
    ("value", "base"),
    [
        ("", links.DEFAULT_BASE),
        ("https://example.org", "https://example.org/"),
        (" https://me:secret@example.org/my/lab/?token=1#top ", "https://example.org/my/lab/"),
    ],
)
def test_links_point_to_the_published_lab(value, base, monkeypatch):
    monkeypatch.setenv("DRIFTBLOOM_SITE", value)
    world = World.from_preset("foam", size=20)
    assert world.link().partition("#")[0] == base
    assert world.link("http://other.example/").startswith("http://other.example/#dbw1.")


@pytest.mark.parametrize("value", ["example.org/lab", "ftp://example.org", "https://", "http://a b", "http://a:b/"])
def test_a_site_that_is_no_web_address(value, monkeypatch):
    monkeypatch.setenv("DRIFTBLOOM_SITE", value)
    with pytest.raises(BadInput, match="DRIFTBLOOM_SITE must be a web address"):
        links.site()


def test_every_cut_is_noticed():
    for length in range(len(sample())):
        with pytest.raises(BadInput, match="cut short"):
            links.decode(sample()[:length])


def test_every_changed_or_lost_character_is_noticed():
    link = sample()
    # The last character has spare bits, which carry nothing.
    for at in range(link.index("#dbw1.") + 6, len(link) - len(links.END) - 1):
        for other in ("", "B" if link[at] == "A" else "A", "*"):
            with pytest.raises(BadInput, match="altered or lost"):
                links.decode(link[:at] + other + link[at + 1 :])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#dbw4.anything", "version 4, from a newer Driftbloom"),
        ("https://example.org/#top", "not a Driftbloom link"),
        ("#dbw1." + "A" * 200_000 + ".end", "too long"),
        (link_of(bytes(links.MAX_UNPACKED + 1)), "unpacks to more than the limit of 16 MB"),
        (link_of(b"[" * 100_000), "not a JSON object"),
        (link_of(b'{"changes":[],"edits":5,"sites":0}\n'), "does not hold the edits"),
    ],
    ids=range(6),
)
def test_a_bad_link_names_the_cause(text, words):
    with pytest.raises(BadInput, match=words):
        World.from_link(text)


def test_long_strokes_fit_but_a_large_scatter_is_offered_the_file():
    world = World.from_preset("foam", size=1000, field="empty")
    world.place(np.ones((500, 500)), 0, 0)
    assert World.from_link(world.link()).fingerprint == world.fingerprint
    world.paint_sites(np.random.default_rng(1).integers(0, 1000, (60_000, 2)))
    with pytest.raises(BadInput, match=r"too many edits for a link.*\.dbw"):
        world.link()


def test_a_replay_reports_progress_and_can_be_cancelled():
    def cancel(done, total):
        raise InterruptedError(total)

    with pytest.raises(InterruptedError, match="10"):
        World.from_link(sample(), progress=cancel)


def is_sound_or_refused(link):
    try:
        recipe = links.decode(link)
    except BadInput:
        return
    assert links.encode(links.decode(links.encode(recipe))) == links.encode(recipe)
    world = World.from_recipe(replace(recipe, generation=0))
    world.step(16)
    assert world.counts["population"] == np.count_nonzero(world.arrays["heading"] >= 0)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 30) | st.just(10**30) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["edges", "radius", "world"]), inner),
    max_leaves=4,
)


@settings(max_examples=200)
@given(st.data(), JSON)
def test_any_value_in_the_facts(data, value):
    head, _, columns = payload_of(sample()).partition(b"\n")
    facts = json.loads(head)
    scenario = facts["scenario"]
    table = data.draw(st.sampled_from([facts, scenario, scenario["world"], scenario["rules"], *facts["changes"]]))
    table[data.draw(st.sampled_from(sorted(table)))] = value
    is_sound_or_refused(link_of(json.dumps(facts).encode() + b"\n" + columns))


@settings(max_examples=200)
@given(st.randoms(use_true_random=True), st.integers(0, 255))
def test_any_byte_in_the_payload(random, byte):
    payload = bytearray(payload_of(sample()))
    payload[random.randrange(len(payload))] = byte
    is_sound_or_refused(link_of(payload))


@given(st.text())
def test_any_text(text):
    with pytest.raises(BadInput):
        links.decode(f"#dbw1.{text}.end")
