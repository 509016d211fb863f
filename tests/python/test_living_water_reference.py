"""Currents, obstacles, rings, foam and silt against the float64 reference."""

import numpy as np
import pytest
from reference.flow import ReferenceFlow
from reference.scene_flow import SceneFlow
from stages import pond

import wakelab

RESOLUTION, EXTENT = (45, 34), 9.0
LIVING = {
    "tick_rate": 20.0,
    "rings": True,
    "ring_speed": 1.7,
    "ring_decay": 0.9,
    "ring_wake": 0.3,
    "foam_rate": 9.0,
    "foam_decay": 1.1,
    "silt_rate": 4.0,
    "silt_decay": 0.6,
    "churn_speed": 1.2,
    "obstacle_drag": 0.7,
}


def both(device, resolution=RESOLUTION, extent=EXTENT, **settings):
    flow = wakelab.Flow(resolution, extent, device=device, **settings)
    return flow, ReferenceFlow(resolution, extent, **settings)


def assert_agrees(actual, expected, floor=3e-5):
    """The floor allows for a value that only one of the two has cut to zero."""
    assert np.abs(expected).max() > 100 * floor
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4 * abs(expected).max() + floor)


def assert_layers_agree(flow, reference):
    assert_agrees(flow.velocity, reference.velocity)
    assert_agrees(flow.rings, reference.rings, floor=6e-6)
    assert_agrees(flow.foam, reference.foam)
    assert_agrees(flow.silt, reference.silt)


def uneven_current():
    """It covers only a part of the window, and its texels are no multiple of the cells."""
    velocity = np.random.default_rng(1).normal((0.8, -0.3), 0.7, (5, 7, 2))
    return wakelab.Current(velocity=velocity, center=(0.63, -0.41), size=(8.3, 4.9))


def walls():
    """A block, thin walls, a wall of cells that touch only at their corners, and stray cells."""
    solid = np.random.default_rng(2).uniform(size=RESOLUTION[::-1]) < 0.03
    solid[6:11, 8:14] = solid[22, :20] = solid[15:23, 19] = True
    solid[np.arange(8, 24), np.arange(24, 40)] = True
    return solid


def play(flow):
    """Every kind of source, on walls and borders too, between steps that are not whole ticks."""
    rng = np.random.default_rng(3)
    flow.stir((1.3, 0.4), (0, 0), 0.9, duration=0.33, push=0.6)
    flow.drop((4.3, -1), 1.2, 0.1)
    for _ in range(4):
        where, velocity = rng.uniform(-1, 1, (3, 2)) * (4, 3), rng.normal(0, 2, (2, 2))
        flow.splat(where[0], velocity[0], 1.7, push=0.4)
        flow.drop(where[1], rng.uniform(0.6, 1.4), rng.uniform(-0.2, 0.2))
        flow.step(0.065)
        flow.stir(where[2], velocity[1], 0.8, rng.uniform(0.1, 0.3), intensity=0.7, push=0.5)
        flow.step(0.085)
    assert flow.ticks == 12


@pytest.mark.parametrize("obstacles", [False, True], ids=["open", "walled"])
@pytest.mark.parametrize("current", [False, True], ids=["still", "streaming"])
def test_every_layer_agrees_with_the_reference(device, current, obstacles):
    flow, reference = both(device, **LIVING)
    for each in (flow, reference):
        if current:
            each.current = uneven_current()
        if obstacles:
            each.obstacles = walls()
        play(each)
    assert reference.foam.max() == 1
    assert_layers_agree(flow, reference)
    points = np.random.default_rng(4).uniform(-5.5, 5.5, (500, 2))
    assert_agrees(flow.sample(points), reference.sample(points))


def test_a_wide_blur_and_fast_rings_agree_among_walls(device):
    """The blur has 13 taps, and rings take three steps in a tick."""
    flow, reference = both(device, **LIVING | {"blur": 0.8, "ring_speed": 6.0})
    for each in (flow, reference):
        each.current, each.obstacles = (0.9, 0.4), walls()
        play(each)
    assert_layers_agree(flow, reference)


def test_the_layers_move_with_the_window_and_the_maps_stay_in_the_world(device):
    flow, reference = both(device, **LIVING)
    for each in (flow, reference):
        each.current, each.obstacles = uneven_current(), walls()
        play(each)
        each.center = (1.27, -0.75)
        each.step(0.1)
    np.testing.assert_array_equal(flow.obstacles, reference.obstacles)
    assert_agrees(flow.current, reference.current)
    assert_layers_agree(flow, reference)


def test_the_border_of_a_large_grid_absorbs_rings_as_in_the_reference(device):
    """On a small grid the border is narrower."""
    flow, reference = both(device, (104, 101), 20.8, rings=True, ring_speed=8.0)
    for each in (flow, reference):
        each.drop((6.5, -6), 3, 0.2)
        each.step(3 / 60)
    assert_agrees(flow.rings, reference.rings, floor=6e-6)


@pytest.mark.parametrize(
    ("texels", "center", "size", "share"),
    [
        ((7, 9), (0.33, -0.21), (7.7, 8.1), 0.3),
        ((90, 110), (-1.07, 0.52), (9.3, 5.3), 0.05),
        ((17, 15), (0, 0), (9, 6.8), 0.3),
    ],
    ids=["coarse", "fine", "on the edges of cells"],
)
def test_the_same_cells_are_solid_as_in_the_reference(device, texels, center, size, share):
    mask = np.random.default_rng(5).uniform(size=texels) < share
    flow, reference = both(device)
    flow.obstacles = reference.obstacles = wakelab.Obstacles(mask=mask, center=center, size=size)
    assert 0.1 < reference.obstacles.mean() < 0.9
    np.testing.assert_array_equal(flow.obstacles, reference.obstacles)


@pytest.mark.parametrize("cells", [0.9, 2.5, 5])
def test_a_rough_field_among_walls_agrees_at_any_offset(device, cells):
    rng = np.random.default_rng(6)
    solid = rng.uniform(size=RESOLUTION[::-1]) < 0.25
    field = rng.uniform(-1, 1, (*solid.shape, 2)) * cells * 0.2 * 30
    flow, reference = both(device, blur=0.0, obstacle_drag=0.6)
    for each in (flow, reference):
        each.velocity = field.astype(np.float32).astype(float)
        each.current, each.obstacles = (2, -1), solid
        each.step(1 / 60)
    assert_agrees(flow.velocity, reference.velocity)


def test_a_walk_of_more_than_256_cells_is_blocked_as_in_the_reference(device):
    """The rows trace back by 253.5 to 260.5 cells, and the one solid cell is in nobody's way."""
    solid, current = np.zeros((8, 270), bool), np.zeros((8, 270, 2))
    solid[0, -1], current[:, 260:, 0] = True, 30 * (253.5 + np.arange(8)[:, None])
    flow, reference = both(device, (270, 8), 270.0)
    for each in (flow, reference):
        each.current, each.obstacles = current, solid
        each.step(1 / 60)
    assert list(reference.velocity[:, 265, 0] < 0) == [False] * 4 + [True] * 4
    assert_agrees(flow.velocity, reference.velocity)


@pytest.mark.parametrize("extent", [9, 70], ids=["fine cells", "coarse cells"])
def test_crests_leave_the_same_foam_as_in_the_reference(device, extent):
    settings = {"tick_rate": 5, "foam_rate": 2, "crest_foam": 1.5, "wind_direction": 25}
    scene = pond(device=device, flow_extent=extent, flow_center=(3, -2), settle_time=0, **settings)
    scene.time = 4.3
    reference = SceneFlow(scene)
    for each in (scene, reference):
        each.step(0.6)
    assert_agrees(scene.flow.foam, reference.foam)
