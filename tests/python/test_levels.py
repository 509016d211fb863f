"""Everything goes by the body of water that it is in."""

import numpy as np
import pytest
from models import seen_points
from numpy.testing import assert_allclose, assert_array_equal

import wakelab

IN_LAKE, IN_POOL = (-6, 0), (6, 0)


def terraces(*parts, lake=0.0, pool_first=False, **keys):
    """A lake 2 m deep in the west, and in the east a pool 1 m deep and 5 m higher."""
    bed = np.tile(np.repeat([-2.0, 7, 4], [20, 2, 19]), (2, 1))
    waters = [
        wakelab.Water(level=lake),
        wakelab.Water(level=lake + 5, center=(10, 0), size=(20, 40)),
    ]
    settings = {
        "image_size": (80, 80),
        "flow_resolution": 64,
        "flow_extent": 32,
        "wave_resolution": 16,
        "wave_height": 0,
        "swell_amplitude": 0,
        "ripple_gain": 0,
        "settle_time": 0,
        "camera_projection": "orthographic",
        "orthographic_height": 20,
        "camera_position": (0, -1e-3, lake + 30),
        "camera_target": (0, 0, lake),
    }
    scene = wakelab.Scene(None, **(settings | keys))
    terrain = wakelab.Terrain(heightmap=bed, base=lake, size=(40, 40))
    scene.add(*waters[:: -1 if pool_first else 1], terrain, *parts)
    return scene


def top(scene, point):
    """The z of whatever is seen from above."""
    return seen_points(scene)[int(40 - 4 * point[1]), int(40 + 4 * point[0]), 2]


def test_the_level_is_that_of_the_highest_body_at_a_point():
    assert_array_equal(terraces().level_at([IN_LAKE, IN_POOL, (6, 21)]), [0, 5, 0])
    scene = wakelab.Scene(None, flow_resolution=8, wave_resolution=16)
    assert scene.level_at((0, 0)) == -np.inf
    scene.add(wakelab.Water(level=3, size=(2, 2)))
    assert_array_equal(scene.level_at([(1, 1), (1.1, 0)]), [3, -np.inf])


@pytest.mark.parametrize(("lake", "pool_first"), [(0, False), (3800, True)])
def test_things_float_on_the_water_that_they_are_in(device, box_file, lake, pool_first):
    boxes = [wakelab.Prop(shape=box_file, position=at, float_length=1) for at in (IN_LAKE, IN_POOL)]
    scene = terraces(*boxes, lake=lake, pool_first=pool_first, device=device)
    assert_allclose([top(scene, IN_LAKE), top(scene, IN_POOL)], [lake + 0.5, lake + 5.5], atol=0.01)


def test_a_floating_thing_rides_its_own_body_s_waves(box_file):
    boxes = [
        wakelab.Prop(shape=box_file, position=at, float_length=0.1) for at in (IN_LAKE, IN_POOL)
    ]
    scene = terraces(*boxes)
    scene.set(water=1, wave_offset=0.3)
    assert_allclose([top(scene, IN_LAKE), top(scene, IN_POOL)], [0.5, 5.8], atol=0.01)


@pytest.mark.parametrize("float_length", [0, 1])
def test_a_mover_takes_the_level_of_each_body_that_it_crosses(device, box_file, float_length):
    keys = {"closed": False, "speed": 1, "height": 0.25, "float_length": float_length}
    mover = wakelab.Mover(shape=box_file, path=(IN_LAKE, IN_POOL), **keys)
    scene = terraces(mover, lake=3800, device=device)
    assert top(scene, IN_LAKE) == pytest.approx(3800.75, abs=0.01)
    scene.time = 20
    assert top(scene, IN_POOL) == pytest.approx(3805.75, abs=0.01)


def test_a_prop_with_no_ground_under_it_stands_at_the_water_s_level(box_file):
    prop = wakelab.Prop(shape=box_file, position=(6, 30))
    scene = terraces(
        prop, lake=3800, camera_position=(0, 30 - 1e-3, 3830), camera_target=(0, 30, 3800)
    )
    assert top(scene, (6, 0)) == pytest.approx(3800.5, abs=0.01)


def test_a_floating_lamp_shines_from_where_it_floats():
    afloat = wakelab.Lamp(position=(*IN_POOL, 1), float_length=1)
    fixed = wakelab.Lamp(position=(*IN_POOL, 6))
    assert_array_equal(terraces(afloat).render(), terraces(fixed).render())
    assert not np.array_equal(terraces(fixed).render(), terraces().render())


@pytest.mark.parametrize("pool_first", [False, True])
def test_obstacles_stand_out_of_their_own_water(box_file, pool_first):
    places = [(-6, 6, 0), (6, 6, 5), (-6, -6, 5), (6, -6, 0)]
    boxes = [wakelab.Prop(shape=box_file, position=at, scale=3, solid=True) for at in places]
    scene = terraces(*boxes, pool_first=pool_first)
    scene.obstacles = wakelab.Obstacles()
    scene.current = wakelab.Current(velocity=np.ones((2, 2, 2)))
    points = [IN_LAKE, IN_POOL, (0.5, 0), *(place[:2] for place in places)]
    moves = scene.flow.sample(points).any(axis=1)
    assert_array_equal(moves, [True, True, False, False, False, True, True])


def test_riders_live_in_each_body_that_they_are_strewn_over(device):
    area = {"count": 200, "size": (30, 10)}
    homes = np.array([IN_POOL, IN_LAKE, IN_POOL], float)
    parts = wakelab.Debris(**area), wakelab.Fish(**area, range=0), wakelab.Debris(homes=homes)
    scene = terraces(*parts, lake=100, device=device)
    debris, fish, placed = map(scene.positions, parts)
    for found in (debris, fish):
        assert 50 < (found[:, 0] > 0).sum() < 150
    assert_allclose(debris[:, 2], scene.level_at(debris[:, :2]), atol=0.01)
    assert (fish[:, 2] < scene.level_at(fish[:, :2])).all()
    assert (fish[:, 2] > scene.bed_at(fish[:, :2])).all()
    assert_allclose(placed, np.column_stack([homes, [105, 100, 105]]), atol=0.01)


def test_spray_is_thrown_from_its_mover_s_water():
    boat = wakelab.Mover(path=((6, -15), (6, 15)), closed=False, speed=8)
    scene = terraces(boat, spray := wakelab.Spray(mover=0, count=200))
    scene.step(1.0)
    heights = scene.positions(spray)[:, 2]
    assert 4.9 < np.nanmin(heights) < np.nanmax(heights) < 9
