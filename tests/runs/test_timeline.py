"""Seek, branches, undo and strokes, one promise at a time."""

import signal

import pytest

from driftbloom import World
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.runs import edits
from tests.systems.twins import SYSTEMS, scenario_of, world_from

ROW = [(x, 3) for x in range(20)]


@pytest.fixture(params=SYSTEMS)
def world(request):
    """At generation 30, with a row painted at 10 and the upper half erased at 20."""
    world = World.from_scenario(scenario_of(request.param, size=20))
    world.step(10)
    world.paint_sites(ROW)
    world.step(10)
    world.erase_sites([(x, y) for x in range(20) for y in range(10)])
    world.step(10)
    return world


def moment(world):
    return world.generation, world.end, world.fingerprint, world.counts, marks(world)


def marks(world):
    return [logged.generation for logged in world.recipe.edits]


def assert_true_to_its_recipe(world):
    assert moment(world) == moment(World.from_recipe(world.recipe))


def test_seek_gives_the_state_after_all_edits_at_a_generation(world):
    world.seek(10)
    assert (world.arrays["heading"][3] >= 0).all()
    assert world.previous_arrays is None


def test_going_forward_replays_the_log_and_then_goes_past_the_end(world):
    before = moment(world)
    world.seek(0)
    world.step(30)
    assert moment(world) == before
    world.seek(45)
    assert world.end == 45


def test_an_edit_in_the_past_replaces_the_future_until_it_is_undone(world):
    future = moment(world)
    world.seek(15)
    world.set_edges("bounded")
    assert (world.end, marks(world)) == (15, [10, 15])
    world.step(3)
    branch = moment(world)
    assert world.undo()
    assert (world.generation, world.end, marks(world)) == (15, 30, [10, 20])
    world.seek(30)
    assert moment(world) == future
    assert world.redo()
    assert moment(world) == branch


def test_an_edit_that_changes_nothing_clears_the_evidence_but_keeps_the_future(world):
    world.seek(15)
    world.set_edges("wrap")
    assert (world.previous_arrays, world.end, marks(world)) == (None, 30, [10, 20])


@pytest.mark.parametrize("restart", [World.reset, World.clear, lambda world: world.configure(field_seed=3, size=24)])
def test_a_new_timeline_can_be_undone(world, restart):
    before = moment(world)
    restart(world)
    assert (world.generation, world.end, marks(world)) == (0, 0, [])
    world.undo()
    assert moment(world) == before


def test_a_stroke_is_one_edit(world):
    before = moment(world)
    for site in ROW:
        world.paint_sites([site], stroke="drag")
    assert marks(world) == [10, 20, 30]
    assert_true_to_its_recipe(world)
    world.undo()
    assert moment(world) == before


def test_edits_say_what_they_changed(world):
    world.clear()
    world.paint(0, 3)
    world.paint_sites(ROW + ROW)
    world.erase_sites([(0, 3), (0, 3), (0, 4)])
    world.configure(edges="bounded")
    said = [str(logged.edit) for logged in world.recipe.edits]
    assert said == ["Painted 1 site", "Painted 19 sites", "Erased 1 site", "Set edges to bounded"]


def test_a_seek_between_two_batches_skips_no_edit(world, cramped):
    world.seek(0)
    batches = world.batches(40)
    while world.generation < 25:
        next(batches)
    world.seek(5)
    for _ in batches:
        pass
    assert world.generation > 10
    assert_true_to_its_recipe(world)


def test_progress_can_cancel_a_seek(world, cramped):
    def cancel(done, total):
        if 0 < total / 2 < done:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        world.seek(90, cancel)
    assert 60 < world.generation < 90
    assert_true_to_its_recipe(world)


def ctrl_c_after(monkeypatch, owner, name):
    """Press Ctrl-C during the next call of a method. Python sees it when the kernel returns."""
    method = getattr(owner, name)

    def interrupted(*arguments):
        monkeypatch.setattr(owner, name, method)
        result = method(*arguments)
        signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(owner, name, interrupted)


@pytest.fixture
def keyboard():
    """Python leaves Ctrl-C ignored in a process that was started in the background."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.mark.usefixtures("keyboard", "cramped")
@pytest.mark.parametrize(
    ("during", "action"),
    [
        ("run", lambda world: world.step(100)),
        ("run", lambda world: world.run_until("cycle")),
        ("apply", lambda world: world.step(100)),
        ("apply", lambda world: world.paint_sites(ROW)),
        ("restore", lambda world: world.seek(7)),
        ("restore", World.undo),
    ],
)
def test_ctrl_c_leaves_a_world_true_to_its_recipe(world, monkeypatch, during, action):
    world.restart(world.scenario)
    world.step(10)
    world.paint_sites(ROW)
    world.seek(9)
    engine = type(world.system.new_engine(world.scenario.layout, world.scenario.rules))
    ctrl_c_after(monkeypatch, edits.Paint if during == "apply" else engine, during)
    with pytest.raises(KeyboardInterrupt):
        action(world)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    replayed = World.from_recipe(world.recipe)
    assert (world.fingerprint, world.end) == (replayed.fingerprint, replayed.end)
    world.step(12)
    assert_true_to_its_recipe(world)


def test_a_step_past_the_last_generation_is_refused(world):
    world = world_from(world.scenario, world.arrays, LAST_GENERATION - 2)
    with pytest.raises(ValueError, match=r"ends at generation 2147483647.*at most 2, not 3"):
        world.step(3)
    world.step(2)
    last = moment(world)
    with pytest.raises(ValueError, match="at most 0, not 1"):
        world.step()
    assert moment(world) == last
    assert world.generation == LAST_GENERATION
    world.paint_sites(ROW)
    assert world.explain(*ROW[0]).occupied
