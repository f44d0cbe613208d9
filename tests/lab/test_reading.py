"""One test for each thing that the two systems promise a reader of the page."""

import numpy as np
import pytest
from playwright.sync_api import expect

from driftbloom.systems.look import CORAL, CREAM, CYAN, LIME, PLAIN, STAGE, VIOLET, YELLOW
from tests.lab.driver import colours_of, find, rgb, stepped


def has(tiles, colour):
    """For each pixel of each tile."""
    return (tiles == rgb(colour)).all(axis=-1)


def sites_of(mask):
    return {(x, y) for y, x in np.argwhere(mask).tolist()}


def overlay(why, words):
    return {(x, y) for it in why.overlays if words in it.symbol.label for x, y in it.sites.tolist()}


def outlined(tiles, colour):
    """Sites with an unbroken left edge in a colour, and a dark casing inside it."""
    middle = tiles.shape[2] // 2
    return sites_of(has(tiles, colour)[:, :, middle, 0] & has(tiles, STAGE)[:, :, middle, 2])


def dashed(tiles, colour):
    """Sites with a dash in the last row, which a cell's own colour never reaches, and a gap beside it."""
    return sites_of(has(tiles, colour)[:, :, -1, -3] & ~has(tiles, colour)[:, :, -1, tiles.shape[2] // 2])


def crossed(tiles):
    middle = tiles.shape[2] // 2
    return sites_of(has(tiles, CORAL)[:, :, middle, middle] & has(tiles, CORAL)[:, :, middle - 4, middle - 4])


def shown_whole(lab, why):
    """Inspect a site, check that the rail has every word of its explanation, and return the rail's text."""
    lab.inspect(why.site)
    expect(lab["#summary"]).to_have_text(why.summary)
    sections = lab["#evidence section"].all_text_contents()
    for section, text in zip(why.sections, sections, strict=True):
        assert text.startswith(section.title + "".join(label + fact for label, fact in section.facts))
        assert len(section.table) < 2 or text.endswith("".join(cell for row in section.table for cell in row))
    return " ".join([why.summary, *sections]).lower()


@pytest.fixture
def bloom(lab):
    return lab.load(stepped("foam", 20, radius=4))


@pytest.fixture
def chains(lab):
    """At a moment with every kind of cell, and a trim and a return ahead."""
    world = stepped("archipelago", 2, capacity=25)
    for _ in range(500):
        kinds = len(np.unique(colours_of(world).reshape(-1, 3), axis=0))
        world.step()
        if kinds == 6 and world.counts["trimmed"] and world.counts["returns"] and world.counts["moved"]:
            world.seek(world.generation - 1)
            return lab.load(world)
    pytest.fail("No such moment.")


@pytest.mark.firefox
def test_bloom_colour_and_arrow_show_the_heading(lab, bloom):
    tiles = lab.tiles()
    assert (tiles[:, :, 0, 0] == colours_of(bloom)).all()
    for heading, (dx, dy) in enumerate([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]):
        y, x = np.argwhere(bloom.arrays["heading"] == heading)[0]
        face = tiles[y, x, :-1, :-1].sum(axis=-1)
        offsets = np.argwhere(face < 0.6 * face[0, 0])[:, ::-1] - (len(face) - 1) / 2
        along = offsets @ (dx, dy) / np.hypot(dx, dy)
        across = abs(offsets @ (-dy, dx) / np.hypot(dx, dy))
        assert across[along > 2].max() + 1 < across[along < -2].max(), "the arrow narrows toward its heading"


def test_bloom_marks_are_optional_cream_outlines_and_coral_crosses_with_text(lab, bloom):
    assert not has(lab.tiles(), CREAM).any()
    assert not crossed(lab.tiles())
    lab.field("Lifecycle marks").check()
    shapes = np.array([it.mark.shape if it.mark else "" for it in bloom.system.look.swatches])[bloom.picture()]
    tiles = lab.tiles()
    assert outlined(tiles, CREAM) == sites_of(shapes == "outline")
    assert len(outlined(tiles, CREAM)) == bloom.counts["births"] > 0
    assert crossed(tiles) == sites_of(shapes == "cross") != set()
    for shape, words in (("outline", "Born in the last Step"), ("cross", "Died here in the last Step")):
        lab.inspect(min(sites_of(shapes == shape)))
        expect(lab["#inspector"]).to_contain_text(words)


@pytest.mark.firefox
def test_bloom_inspection_reports_all_the_evidence(lab, bloom):
    text = shown_whole(lab, find(bloom, lambda why: why.occupied and "has a child" in why.summary))
    for item in (
        *("moore count", "death interval", "birth interval", "protection", "combined heading", "rank", "candidate"),
        *("result", "offset", "weight", "tangent", "blend", "microstep", "group vote", "last step"),
    ):
        assert item in text
    assert lab.world().fingerprint == bloom.fingerprint


def test_bloom_empty_sites_explain_births_and_deaths(lab):
    world = lab.load(stepped("foam", 20, radius=4, protection=False))
    for words in ("child is born", "arrives here and dies"):
        assert words in shown_whole(lab, find(world, lambda why, it=words: not why.occupied and it in why.summary))


def test_bloom_overlays_are_yellow_squares_and_cyan_dashes_across_the_wrap(lab, bloom):
    why = find(bloom, lambda why: why.occupied)
    lab.inspect(why.site)
    tiles = lab.tiles()
    moore, orbit = overlay(why, "Moore"), overlay(why, "Orbit")
    assert any(y == 31 for _, y in moore & orbit)
    assert sites_of(has(tiles, YELLOW).any(axis=(2, 3))) == moore
    assert dashed(tiles, CYAN) - moore == orbit - moore != set()


def test_bloom_telemetry_has_moved_and_turned(lab, bloom):
    shown = dict(zip(lab["#counts dt"].all_inner_texts(), lab["#counts dd"].all_inner_texts(), strict=True))
    assert shown == {name: f"{count:,}" for name, count in bloom.counts.items()}
    assert {"moved", "turned"} <= shown.keys()


def test_bloom_telemetry_counts_the_moves_of_those_that_then_die(lab):
    world = lab.load(stepped("foam", 1, protection=False, death_above=-1))
    shown = dict(zip(lab["#counts dt"].all_inner_texts(), lab["#counts dd"].all_inner_texts(), strict=True))
    assert shown["population"] == "0"
    assert 0 < min(int(shown["moved"]), int(shown["turned"])) < world.counts["deaths"]


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_the_running_context_is_static(lab, preset):
    world = lab.load(stepped(preset, 5))
    lab.inspect((3, 3))
    lab.keys("p")
    expect(lab["#inspector"]).to_be_hidden()
    before = lab["#context"].inner_text()
    lab.passes(15)
    assert lab["#context"].inner_text() == before
    assert world.system.look.explore in before
    assert not any(letter.isdigit() for letter in before)
    assert lab["#chart-population"].get_attribute("d").count("L") > 2
    lab.keys("p")
    expect(lab["#inspector"]).to_be_visible()
    expect(lab["#summary"]).to_have_text(lab.world().explain(3, 3).summary)


@pytest.mark.firefox
def test_chains_has_five_colours_and_color_off_is_binary(lab, chains):
    faces = lab.tiles()[:, :, 0, 0]
    assert (faces == colours_of(chains)).all()
    assert all(has(faces, colour).any() for colour in (LIME, CREAM, CYAN, CORAL, VIOLET))
    assert has(faces, VIOLET).sum() == chains.counts["returns"]
    lab.field("Color off").check()
    assert (
        lab.tiles()[:, :, 10, 10] == np.where(chains.arrays["heading"][..., None] < 0, rgb(STAGE), rgb(PLAIN))
    ).all()


def test_chains_label_separates_births_from_rebirths(lab, chains):
    label, counts = lab["#world"].get_attribute("aria-label"), chains.counts
    assert f"generation {chains.generation}:" in label
    assert f"ordinary births {counts['births']}, home rebirths {counts['returns']}," in label


def test_chains_inspection_reports_all_the_evidence(lab, chains):
    text = shown_whole(lab, find(chains, lambda why: why.occupied and "over capacity" in why.summary))
    text += shown_whole(lab, find(chains, lambda why: why.destination and overlay(why, "Proposed")))
    for item in (
        *("original neighbours", "first pruning", "second pruning", "before trimming", "excess", "cohort", "cutoff"),
        *("chain entry", "home", "original heading", "compass", "sense", "clock", "vote", "resultant", "fate"),
        *("home return", "after the step", "last step"),
    ):
        assert item in text


def test_chains_empty_sites_explain_what_comes_to_them(lab, chains):
    for words in ("Ordinary birth", "Home rebirth", "Fills", "Stays empty"):
        shown_whole(lab, find(chains, lambda why, it=words: not why.occupied and it in why.summary))


def test_chains_a_body_is_outlined_on_both_sides_of_the_wrap(lab, chains):
    why = find(chains, lambda why: {0, 31} <= {y for _, y in overlay(why, "body")})
    assert not has(lab.tiles(), CYAN)[31, :, -1, 10].any()
    lab.inspect(why.site)
    assert has(lab.tiles(), CYAN)[31, :, -1, 10].any()


def test_chains_a_return_keeps_its_old_position(lab, chains):
    y, x = np.argwhere(has(colours_of(chains), VIOLET))[0]
    shown_whole(lab, chains.explain(x, y))
    before = chains.previous_arrays
    old = sites_of((before["home_x"] == x) & (before["home_y"] == y))
    links = lab["#evidence section"].last.get_by_role("button").all_inner_texts()
    assert set(links) & set(map(str, old))


def test_chains_overlays_show_the_group_its_removals_destinations_and_home(lab, chains):
    why = find(chains, lambda why: why.occupied and "over capacity" in why.summary)
    lab.inspect(why.site)
    tiles = lab.tiles()
    covered = {why.site} | overlay(why, "home")  # by the selection's frame, and by a later overlay
    assert sites_of(has(tiles, CYAN)[:, :, -1, 10]) - covered == overlay(why, "body") - covered != set()
    assert crossed(tiles) == overlay(why, "Removed") != set()

    why = find(chains, lambda why: len(overlay(why, "Proposed")) > 9)
    lab.inspect(why.site)
    near = {why.site}
    assert dashed(lab.tiles(), VIOLET) - near == (overlay(why, "Proposed") | overlay(why, "home")) - near != set()


def test_sites_in_an_explanation_are_links_and_offsets_are_not(lab, bloom):
    lab.inspect(find(bloom, lambda why: why.occupied and "blocked" in why.summary).site)
    assert not any(set(text) & set("+-") for text in lab["#evidence button"].all_text_contents())
    link = lab["#summary button"].first
    site = link.inner_text()
    link.press("Enter")
    expect(lab["#site"]).to_contain_text(site)
    expect(lab["#site"]).to_be_focused()


@pytest.mark.firefox
def test_arrows_select_enter_paints_p_plays_and_s_steps(lab):
    world = lab.load(stepped("archipelago", 0, field="empty"))
    lab.keys("ArrowLeft", "ArrowLeft", "ArrowUp", "Shift+ArrowUp", "Shift+ArrowUp", "Enter")
    world.paint(15, 27)
    lab.shows(world)
    lab.keys("s", "s")
    world.step(2)
    lab.shows(world)
    lab.keys("p")
    lab.passes(5)
    lab.keys("p", "p", "p")
    expect(lab.button("Play")).to_be_visible()


def test_the_phone_shortcut_is_centred_after_all_instructions_and_works_with_both_rails_closed(new_lab):
    lab = new_lab(width=390, height=844, has_touch=True)
    expect(lab[".rail:visible"]).to_have_count(0)
    box, instructions = lab.button("Randomize").bounding_box(), lab["#instructions"].bounding_box()
    assert box["x"] + box["width"] / 2 == pytest.approx(195, abs=1)
    assert box["y"] > instructions["y"] + instructions["height"]
    seeds = [lab.world().scenario.layout.field_seed]
    lab.button("Randomize").tap()
    seeds.append(lab.world().scenario.layout.field_seed)
    lab.button("Controls").tap()
    lab["#randomize"].tap()
    seeds.append(lab.world().scenario.layout.field_seed)
    assert len(set(seeds)) == 3
    expect(lab.field("Field seed")).to_have_value(str(seeds[-1]))
