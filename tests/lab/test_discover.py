"""Discover, the catalogue of a folder, and "What is this?"."""

import pytest
from playwright.sync_api import expect

from driftbloom import BadInput, World
from driftbloom.experiments import films, reports
from driftbloom.experiments.finds import OBJECT_COLUMNS, alone
from driftbloom.files import links
from driftbloom.lab.hosts.server.finds import FindsFolder
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Setup
from driftbloom.patterns import parse_pattern
from tests.lab.hosts import AddressHost
from tests.lab.serving import Direct, running
from tests.observers.test_objects import KNOWN, bloom, chains, pattern_of


def glider_world():
    return bloom(KNOWN[0], (pattern_of(KNOWN[0]), 20, 20))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It has the first six of the known objects."""
    path, finds = tmp_path_factory.mktemp("finds"), []
    for known in KNOWN[:6]:
        world = bloom(known, (pattern_of(known), 20, 20))
        (it,) = world.objects()
        values = (it.code, it.kind, it.period, *it.shift, it.population, 1)
        finds.append(
            {"link": links.link(alone(world.scenario, it.code)), **dict(zip(OBJECT_COLUMNS, values, strict=True))}
        )
    reports.write_finds(path, finds, {"link": str, **OBJECT_COLUMNS})
    (path / "search.json").write_text("{}")
    return FindsFolder.at(path)


def named(world, site):
    page = Direct()
    page.do("link", text=world.link())
    page.do("select", site=site)
    return page.ask("whatisthis")


def test_what_is_this_names_an_object_and_gives_its_stamp():
    world = glider_world()
    result = named(world, (20, 20))["result"]
    assert result["words"] == "Traveller of period 7, shift (-1, -1). It has 5 organisms now."
    assert result["code"] == world.objects()[0].code
    assert parse_pattern(result["stamp"]["rle"]) == pattern_of(KNOWN[0])
    assert "error" in named(world, (0, 0))


def test_what_is_this_calls_nothing_else_an_object():
    flickering = chains([[0, -1], [-1, 0]], birth_neighbors=2, support=3, home_rebirth=False)
    meeting = chains([[2, 2, -1, -1, -1, -1, 6, 6]], turn_interval=0)
    for world, words in ((flickering, "only the sites"), (meeting, "Alone, its piece would be one: traveller")):
        result = named(world, (30, 30))["result"]
        assert (result["code"], result["words"][:9], words in result["words"]) == (None, "No object", True)


@pytest.mark.parametrize("sought", ["behaviours", "objects"])
def test_a_search_goes_on_beside_the_lab_and_its_cards_open(sought):
    page = Direct()
    assert "Start another" in page.ask("searchon")["error"]
    page.do("discover", sought=sought, seed=0)
    while not (reply := page.do("searchon")).get("entries"):
        pass
    searching, stepping = page.send("searchon"), page.send("step")
    assert "result" in page.reply(stepping)
    assert searching not in page.replies
    card = page.do("card", source="search", number=reply["entries"][0]["number"])
    assert films.unpacked(card["film"]).any()
    assert World.from_link(card["link"], history=0).counts["population"]
    page.do("discover", sought=sought, like=card["link"], seed=1)
    assert page.session.workspace.hunt.search.start.rules == links.decode(card["link"]).scenario.rules
    assert "error" in page.ask("card", source="search", number=10**6)


def test_the_finds_of_a_folder_are_listed_with_a_film_of_each_period(folder):
    assert "driftbloom lab DIR" in Direct().ask("finds")["error"]
    page = Direct(Setup(finds=folder))
    assert [it["facts"]["period"] for it in page.do("finds")["entries"]] == [it["period"] for it in KNOWN[:6]]
    assert len(films.unpacked(page.do("card", source="folder", number=1)["film"])) == 48


def test_a_damaged_table_of_finds_is_named(tmp_path):
    assert FindsFolder.at(tmp_path) is None
    (tmp_path / "census.json").write_text("{}")
    assert FindsFolder.at(tmp_path).read() == []
    (tmp_path / "finds").mkdir()
    (tmp_path / "finds/finds.parquet").write_text("PAR1")
    with pytest.raises(BadInput, match=r"finds\.parquet cannot be read"):
        FindsFolder.at(tmp_path)


def test_an_object_is_named_and_shelved_and_more_like_it_are_found_starred_and_opened(lab):
    lab.load(glider_world())
    lab.inspect((20, 20))
    lab.keys("o")
    expect(lab["#thing-words"]).to_contain_text("Traveller of period 7")
    lab.button("Keep it on the shelf").click()
    expect(lab["#notice"]).to_contain_text("is on the shelf")
    if not lab["#discover"].is_visible():
        lab.button("Controls").click()
    lab.button("Discover").click()
    lab["#sought"].select_option("objects")
    lab["#search-near"].select_option("near")
    lab.button("Search").click()
    expect(lab["#finds canvas"].first).to_be_visible()
    lab.button("Stop").click()
    lab["#finds .star"].first.click()
    lab["#discover-view input[value=favourites]"].click()
    expect(lab["#finds .star[aria-pressed=true]"]).to_have_count(1)
    lab["#finds .open"].click()
    expect(lab["#discover-dialog"]).to_be_hidden()
    expect(lab["#thing"]).to_be_hidden()
    world = lab.world()
    assert (world.scenario.layout.field, len(world.objects())) == ("pattern", 1)


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (320, 568)])
def test_a_catalogue_sorts_and_filters_with_no_axe_violation(browser, folder, width, height):
    with (
        running(Tabs(Setup(finds=folder))) as server,
        AddressHost(browser, server.addresses[0]).lab(width=width, height=height) as lab,
    ):
        titles = lab["#finds .open"]
        expect(lab["#finds canvas"]).to_have_count(6)
        assert (lab.violations(), lab.overflows()) == ([], [])
        lab["#finds-order"].select_option("period")
        lab.button("Reverse").click()
        expect(titles.first).to_have_text("Oscillator of period 48")
        lab["#finds-filter"].fill("Traveller period >= 2")
        expect(titles).to_have_text(["Traveller of period 7, shift (-1, -1)", "Traveller of period 2, shift (0, -2)"])
        lab.button("More like this").first.click()
        expect(lab["#finds-words"]).to_contain_text("tries have found")
        assert lab.errors == []
