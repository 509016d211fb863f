"""Currents and obstacles."""

import numpy as np
import pytest
from PIL import Image
from reference.flow import ReferenceFlow

from wakelab import Flow
from wakelab.schema.boundaries import Current, Obstacles

SIDE = 64
ROW, COLUMN = np.mgrid[:SIDE, :SIDE]
POST = np.hypot(ROW - 31.5, COLUMN - 31.5) < 4


def cells(flow):
    columns, rows = flow.resolution
    grid = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)
    return flow.origin + (grid + 0.5) * flow.cell_size


@pytest.mark.parametrize("blur", [0.05, 3])
def test_a_tick_in_a_current_follows_the_formulas(device, blur):
    flow = Flow((70, 45), 14, blur=blur, device=device)
    reference = ReferenceFlow((70, 45), 14, blur=blur)
    x, y = np.moveaxis(cells(flow), -1, 0)
    flow.current = reference.current = np.stack([2 + np.sin(y), 1.5 * np.cos(x / 2)], -1)
    for each in (flow, reference):
        each.splat((-3, 1), (2, 1), 1.2, push=1)
        each.stir((1, -2), (0.5, 3), 0.9, 0.3, intensity=0.7)
        each.step(0.5)
    np.testing.assert_allclose(flow.velocity, reference.velocity, atol=2e-4)
    np.testing.assert_allclose(
        flow.sample(cells(flow)), reference.velocity + reference.current, atol=2e-4
    )


@pytest.mark.parametrize("speed", [0.4, 2, 6.4, 7.5, 20, 30.4, 33])
@pytest.mark.parametrize("blur", [0, 9, 90])
def test_open_water_gives_the_bits_of_the_general_tick(device, speed, blur):
    """Speeds are in cells a tick, and lie on both sides of each change of arrangement."""
    rng = np.random.default_rng(int(10 * speed) + blur)
    columns, rows = (101, 70) if device == "cuda" else rng.choice([(2101, 70), (540, 203)])
    field = np.zeros((rows, columns, 2))
    for _ in range(columns * rows // 4000):
        x, y = rng.integers(-20, (columns, rows))
        patch = field[max(y, 0) : y + 40, max(x, 0) : x + 60]
        patch[:] = rng.uniform(-1, 1, 2 if rng.uniform() < 0.5 else patch.shape)
    field[31, 31] = 1, -1
    flows = [
        Flow((columns, rows), columns, blur=blur, threads=threads, device=device)
        for threads in (3, 1)
    ]
    flows[1].current, flows[1].obstacles = (0, 0), np.zeros((3, 3))
    flows[1].set(skip_tiles=False)
    for flow in flows:
        flow.velocity = field * (30 * speed)
        flow.step(3 / 60)
    assert flows[0].velocity.any()
    np.testing.assert_array_equal(flows[0].velocity, flows[1].velocity)


def test_a_current_carries_a_wake_into_skipped_tiles(device):
    flows = [Flow((256, 40), 32, decay=0, blur=0, skip_tiles=on, device=device) for on in (0, 1)]
    for flow in flows:
        flow.current = (300, 0)
        flow.splat((-14, 0), (0, 0.1), 1.0)
        flow.step(2 / 60)
    np.testing.assert_array_equal(flows[0].velocity, flows[1].velocity)
    wake = flows[1].velocity[..., 1]
    assert (wake * cells(flows[1])[..., 0]).sum() / wake.sum() == pytest.approx(-4, abs=0.01)


@pytest.mark.parametrize("post", ["stir", "obstacle"])
def test_a_post_in_a_current_makes_a_wake_downstream(device, post):
    flow = Flow(SIDE, 16, blur=0.01, device=device)
    flow.current = (3, 0)
    if post == "stir":
        flow.stir((0, 0), (0, 0), 1.0, duration=10)
    else:
        flow.obstacles = POST
    flow.step(1)
    upstream, downstream, beside = flow.sample([(-2.2, 0), (2.2, 0), (2.2, 4)])[:, 0]
    assert downstream < 2.3
    assert (upstream, beside) == pytest.approx((3, 3), abs=0.01)


def test_a_body_that_drifts_with_the_current_leaves_no_wake(device):
    flow = Flow(SIDE, 16, device=device)
    flow.current = (2, -1)
    flow.stir((0, 0), (2, -1), 1.0, duration=1)
    flow.step(0.2)
    assert not flow.velocity.any()


@pytest.mark.parametrize("blur", [0.02, 40])
@pytest.mark.parametrize("slope", [0, 1, -0.4])
def test_nothing_crosses_a_wall_one_cell_thick(device, slope, blur):
    wall = np.rint(32 + slope * (ROW - 32))
    flow = Flow(SIDE, 16, blur=blur, rings=True, ring_speed=40, foam_rate=50, device=device)
    flow.obstacles = wall == COLUMN
    # The water beyond the wall would take from this side, were the wall not there.
    flow.current = (70, 25)
    flow.set(obstacle_drag=0)
    flow.splat((-3, 0), (200, 30), 1.5, push=1)
    flow.drop((-3, 0), 1.5)
    for _ in range(6):
        flow.step(1 / 60)
        for layer in (flow.velocity, flow.rings, flow.foam):
            assert layer[wall > COLUMN].any()
            assert not layer[wall <= COLUMN].any()


def test_there_is_no_flow_in_an_obstacle(device):
    flow = Flow(SIDE, 16, device=device)
    flow.current, flow.obstacles = (1, 1), POST
    flow.splat((0, 0), (3, 0), 4.0)
    flow.step(0.1)
    np.testing.assert_array_equal(flow.obstacles, POST)
    np.testing.assert_array_equal(flow.sample(cells(flow)).any(-1), ~POST)


def test_maps_stay_in_the_world_when_the_window_moves(device):
    flow = Flow(SIDE, 16, center=(1e5, 0), device=device)
    current = np.random.default_rng(0).normal(size=(SIDE, SIDE, 2)).astype(np.float32)
    flow.current, flow.obstacles = current, POST
    flow.center = (1e5 + 2.5, -1)
    np.testing.assert_allclose(flow.current[4:, :-10], current[:-4, 10:], atol=1e-4)
    np.testing.assert_array_equal(flow.obstacles[4:, :-10], POST[:-4, 10:])
    assert not flow.current[:4].any()
    flow.current = flow.obstacles = None
    assert not flow.current.any()
    assert not flow.obstacles.any()


def test_a_wall_thinner_than_a_cell_counts(tmp_path):
    picture = np.zeros((640, 640), np.uint8)
    picture[3] = 255
    Image.fromarray(picture).save(tmp_path / "wall.png")
    flow = Flow(SIDE, 16)
    flow.obstacles = Obstacles(mask=tmp_path / "wall.png")
    np.testing.assert_array_equal(flow.obstacles, ROW == SIDE - 1)


def test_brushes_comb_swirl_erase_and_undo():
    flow = Flow(SIDE, 16)
    combed = Current().comb([(-6, 3), (0, 3), (0, 7)], radius=1, speed=2)
    swirled = combed.swirl((0, -4), radius=3, speed=1)
    points = [(-4, 3), (0, 6), (-4, 1.5), (1.2, -4), (0, -2.8)]
    expected = np.array([(2, 0), (0, 2), (0, 0), (0, 0.8), (-0.8, 0)])
    for current, kept in (
        (swirled, [1, 1, 1, 1, 1]),
        (swirled.erase((-4, 3), radius=1), [0, 1, 1, 1, 1]),
        (swirled.erase((-4, 3), radius=1, strength=0.5), [0.5, 1, 1, 1, 1]),
        (swirled.undo(), [1, 1, 1, 0, 0]),
        (swirled.undo().undo().undo(), [0, 0, 0, 0, 0]),
    ):
        flow.current = current
        np.testing.assert_allclose(flow.sample(points), expected * np.c_[kept], atol=1e-3)


def test_a_baked_current_goes_around_a_post_as_potential_flow_does():
    flow = Flow(192, 24)
    where = cells(flow)
    z = where[..., 0] + 1j * where[..., 1]
    flow.current = Current(inflow=(2, 0), resolution=192)
    flow.obstacles = abs(z) < 1.5  # Set last, so the current is baked again.
    exact = np.conj(2 * (1 - 1.5**2 / z**2))
    error = abs(flow.current @ (1, 1j) - exact)[(abs(z) > 2) & (abs(z) < 6)]
    assert error.max() < 0.08
    assert not flow.current[abs(z) < 1.4].any()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("current", np.ones((4, 4, 3)), r"\(rows, columns, 2\)"),
        ("current", np.full((4, 4, 2), np.nan), "velocity of a current"),
        ("current", np.ones((0, 4, 2)), "rows"),
        ("obstacles", np.ones(4), r"\(rows, columns\)"),
        ("obstacles", Obstacles(), "need a mask"),
    ],
)
def test_a_bad_map_is_refused_and_the_old_one_kept(name, value, message):
    flow = Flow(SIDE, 16)
    flow.current, flow.obstacles = (1, 2), POST
    before = flow.sample(cells(flow))
    with pytest.raises(ValueError, match=message):
        setattr(flow, name, value)
    np.testing.assert_array_equal(flow.sample(cells(flow)), before)
