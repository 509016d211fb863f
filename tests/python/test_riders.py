"""What rides the flow."""

import numpy as np
import pytest
from stages import from_above, pixels, pond

import wakelab
from wakelab import Current, Debris, Fish, Mover, Obstacles, Plants, Silt, Spray, Water
from wakelab.formats.scene_file import files_named_by

CALM = {"wave_height": 0, "ripple_gain": 0, "flow_extent": 12, "tick_rate": 30, "settle_time": 0}


def calm(*parts, **settings):
    return pond(Water(), *parts, **CALM | settings)


def passing(speed, **keys):
    return Mover(path=[(-4, 0), (40, 0)], closed=False, speed=speed, **keys)


def test_a_leaf_goes_round_an_eddy(device):
    leaves = Debris(homes=[(2, 0), (0, -4)])
    scene = calm(leaves, debris_lag=0, device=device)
    x, y = np.meshgrid(*[np.linspace(-5.5, 5.5, 12)] * 2)
    scene.current = Current(velocity=np.stack([-y, x], -1) * np.pi / 2)
    scene.step(1)
    np.testing.assert_allclose(scene.positions(leaves), [(0, 2, 0), (4, 0, 0)], atol=0.01)


def test_a_leaf_picks_up_speed_in_debris_lag_and_moves_between_ticks():
    leaf = Debris(homes=[(1e5, 0)])
    scene = calm(leaf, debris_lag=0.5, tick_rate=200, **from_above(5, 1e5))
    scene.flow.current = (1, 0)
    scene.step(1)
    assert scene.positions(leaf)[0, 0] - 1e5 == pytest.approx(0.5 + 0.5 * np.exp(-2), abs=0.005)
    scene.step(9)
    places = []
    for _ in range(12):
        scene.step(1 / 710)
        places.append(scene.positions(leaf)[0, 0])
    np.testing.assert_allclose(np.diff(places), 1 / 710, rtol=0.01)


def test_debris_starts_again_after_its_lifetime():
    leaves = Debris(homes=np.zeros((400, 2)))
    scene = calm(leaves, debris_lag=0, debris_lifetime=2)
    scene.flow.current = (1, 0)
    scene.step(7)
    spread = np.quantile(scene.positions(leaves)[:, 0], [0, 0.5, 1])
    np.testing.assert_allclose(spread, [0, 1, 2], atol=0.15)


def test_debris_lies_on_the_waves():
    leaves = Debris(count=50, size=(2, 2))
    scene = calm(leaves, wave_height=0.3, choppiness=1, mesh_detail=16, **from_above(2))
    places = scene.positions(leaves)
    assert places[:, 2].std() > 0.02
    np.testing.assert_allclose(places[:, 2], scene.height_at(places[:, :2]), atol=0.003)


def test_no_rider_crosses_a_thin_wall(device):
    riders = Debris(center=(-3, 0), size=(3, 3)), Fish(center=(-3, 0), range=9)
    scene = calm(*riders, fish_speed=9, obstacle_drag=0, device=device)
    scene.obstacles = Obstacles(mask=np.arange(480)[None] == 245)
    scene.flow.current = (40, 0)
    scene.step(0.4)
    for each in riders:
        assert -1.5 < scene.positions(each)[:, 0].max() < 0


def test_a_plant_bends_downstream_overshoots_and_returns_to_rest(device):
    plant = Plants(homes=[(1, 1)], scale=2, scale_spread=1)
    scene = calm(plant, plant_frequency=3, flow_resolution=8, device=device)
    rest = scene.positions(plant)[0]
    np.testing.assert_allclose(rest, (1, 1, -1 + 2 * 0.97), atol=1e-5)
    scene.flow.current = (0, 0.5)
    scene.step(1)
    lean = scene.positions(plant)[0] - rest
    assert lean[1] == pytest.approx(1.94 * 0.6 / np.hypot(1, 0.6 / 0.85), rel=0.02)
    assert lean[2] < -0.2
    scene.flow.current = None
    leans = []
    for _ in range(10):
        scene.step(1 / 30)
        leans.append(scene.positions(plant)[0, 1] - rest[1])
    assert min(leans) < -0.05
    scene.step(3)
    np.testing.assert_array_equal(scene.positions(plant)[0], rest)


def test_fish_keep_together_and_flee_from_a_mover(device):
    nearest = []
    for wariness in (0, 1.5):
        school = Fish(count=40, size=(1.5, 1.5), range=0)
        scene = calm(school, passing(1, intensity=0, radius=1e-3), device=device)
        scene.set(fish_wariness=wariness, flow_resolution=8)
        gaps = []
        for _ in range(24):
            scene.step(0.5)
            places = scene.positions(school)
            gaps.append(np.linalg.norm(places[:, :2] - scene.mover_pose()[:2], axis=1).min())
        nearest.append(min(gaps))
        scene.step(5)
        places = scene.positions(school)
        assert np.linalg.norm(places[:, :2], axis=1).max() < 1
        assert ((places[:, 2] < -0.149) & (places[:, 2] > -0.501)).all()
    assert nearest[0] < 0.15
    assert nearest[1] > 0.5


def test_silt_rises_in_a_wake_alone_and_settles(device):
    silt = Silt(homes=[(-3, 0), (-3, 4)])
    scene = calm(silt, passing(2), decay=3, silt_sink=0.3, flow_resolution=96, device=device)
    homes = scene.positions(silt)
    scene.step(0.7)
    risen = scene.positions(silt) - homes
    assert 0.02 < risen[0, 2] < 1
    assert risen[0, 0] > 0.02
    assert not risen[1].any()
    scene.step(2)
    np.testing.assert_array_equal(scene.positions(silt), homes)


def test_only_a_fast_mover_throws_spray_which_falls_and_makes_rings(device):
    spray = Spray(count=200)
    slow, fast = (
        calm(passing(speed, intensity=0), spray, rings=True, device=device) for speed in (0.9, 3)
    )
    for scene in (slow, fast):
        scene.step(0.1)
    assert np.isnan(slow.positions(spray)).all()
    assert not fast.flow.rings.any()
    heights = []
    for _ in range(4):
        heights.append(fast.positions(spray)[:, 2])
        fast.step(1 / 30)
    falling = np.diff(heights, 2, axis=0)[:, np.min(heights, axis=0) > 0.1]
    assert falling.size > 10
    np.testing.assert_allclose(falling * 30**2, -9.81, rtol=0.01)
    fast.step(0.3)
    assert fast.flow.rings.min() < -0.005


def living(**settings):
    riders = [kind(count=37, seed=3) for kind in (Debris, Silt, Fish, Plants, Spray)]
    layers = {"rings": True, "foam_rate": 2, "silt_rate": 1, "crest_foam": 1, "settle_time": 0.4}
    post = wakelab.Prop(shape="rock", position=(2, 2, -0.3), solid=True)
    scene = pond(Water(), post, passing(3), *riders, flow_extent=12, **layers | settings)
    scene.obstacles = Obstacles(resolution=48)
    scene.current = Current(inflow=(0.5, 0), resolution=24).swirl((0, -2), 2, 1)
    scene.settle()
    return scene


def state(scene):
    flow, riders = scene.flow, scene.parts[3:]
    arrays = [flow.velocity, flow.rings, flow.foam, flow.silt, *map(scene.positions, riders)]
    return np.concatenate([array.ravel() for array in (*arrays, pixels(scene))])


def test_a_living_scene_repeats_however_it_is_stepped_saved_or_rewound(device, tmp_path):
    scene = living(device=device)
    scene.save(tmp_path / "living.toml")
    scene.checkpoint()
    scene.step(0.2)
    expected = state(scene)
    scene.rewind()
    for _ in range(4):
        scene.step(0.05)
    np.testing.assert_array_equal(state(scene), expected)
    opened = wakelab.Scene(tmp_path / "living.toml", device=device, threads=3)
    opened.step(0.2)
    np.testing.assert_array_equal(state(opened), expected)


def test_a_checkpoint_of_another_layout_is_refused():
    scene = calm()
    with pytest.raises(ValueError, match="no checkpoint"):
        scene.rewind()
    for change in (lambda: scene.set(rings=True), lambda: scene.add(Debris())):
        scene.checkpoint()
        change()
        with pytest.raises(ValueError, match="no checkpoint"):
            scene.rewind()


def test_a_seed_picks_the_places():
    first, again, other = (Debris(seed=seed) for seed in (1, 1, 2))
    scene = calm(first, again, other)
    np.testing.assert_array_equal(scene.positions(first), scene.positions(again))
    assert not np.array_equal(scene.positions(first), scene.positions(other))


def test_riders_are_drawn_where_they_are_read(device, box_file):
    magenta = [(1, 0, 1)] * 2
    box = Debris(shape=box_file, homes=[(-2, 1)], tints=magenta, scale=0.5, scale_spread=1)
    scene = calm(box, debris_lag=0, field_of_view=90, **from_above(6), device=device)
    scene.flow.current = (3, 0)
    scene.step(1)
    red, green, _ = np.moveaxis(pixels(scene), -1, 0)
    rows, columns = np.nonzero(red > green + 60)
    seen = np.array([columns.mean() - 31.5, 23.5 - rows.mean()]) * 5.75 / 24
    np.testing.assert_allclose(seen, scene.positions(box)[0, :2], atol=0.15)


def test_obstacles_come_from_the_terrain_and_solid_props(box_file):
    shore = wakelab.Terrain(heightmap=[[-1, 0.5], [-1, 0.5]], size=(12, 12))
    solid, ghost = (
        wakelab.Prop(shape=box_file, position=(x, 0, 0), scale=2, solid=x < 0) for x in (-3, 0)
    )
    scene = calm(shore, ghost, flow_resolution=120)
    scene.obstacles = Obstacles()
    scene.add(solid)
    scene.step(0)
    columns = np.flatnonzero(scene.flow.obstacles[60])
    assert set(range(20, 40)) | set(range(81, 120)) <= set(columns)
    assert set(columns) <= set(range(19, 41)) | set(range(79, 120))
    leaves = Debris(size=(12, 12))
    scene.add(leaves)
    assert scene.positions(leaves)[:, 0].max() < 2.001


def test_breaking_crests_leave_foam_whatever_the_camera():
    foams = []
    for crests, x in ((0, 0), (1, 0), (1, 777.7)):
        scene = calm(foam_rate=2, crest_foam=crests, **from_above(9, x))
        scene.step(1)
        foams.append(scene.flow.foam)
    assert not foams[0].any()
    assert 0.001 < (foams[1] > 0.1).mean() < 0.5
    np.testing.assert_array_equal(foams[1], foams[2])


def test_lasting_foam_moves_smoothly_between_ticks():
    scene = calm(foam_rate=30, foam_decay=0, decay=100, **from_above(8), foam_softness=1)
    scene.set_texture("mask", np.full((4, 4), 0.5))
    scene.flow.splat((-2, 0), (0, 99), 1.5)
    scene.step(1)
    scene.flow.current = (3, 0)
    middles = []
    for _ in range(12):
        scene.step(1 / 144)
        foam = scene.render("foam").sum(0)
        middles.append(foam @ np.arange(len(foam)) / foam.sum())
    np.testing.assert_allclose(np.diff(middles), np.diff(middles).mean(), rtol=0.2)


def test_rings_and_silt_show_in_the_picture(device):
    scene = calm(rings=True, silt_color=(1, 0, 0), device=device, **from_above(8), normal_scale=0)
    scene.set(foam_speed=1000, silt_rate=30, ring_gain=2)
    scene.flow.drop((0, 0), 2.5, depth=0.1)
    scene.flow.splat((3, 2), (2, 0), 1)
    scene.step(0.1)
    assert scene.height_at([(0, 0)])[0] == pytest.approx(-0.19, abs=0.01)
    assert scene.render("normal")[24, 37, 0] == pytest.approx(
        scene.normal_at([(5.5 * 8 * 0.4142 / 24, 0)])[0, 0], rel=0.2
    )
    red, _, blue = pixels(scene)[9, 54]
    assert red > blue + 80


def test_normals_and_velocities_agree_with_the_heights(device):
    scene = pond(wave_height=0.4, choppiness=0, swell_amplitude=0.3, device=device)
    points = np.random.default_rng(0).uniform(-9, 9, (70, 2))
    heights = scene.height_at(points)
    slopes = [(scene.height_at(points + step) - heights) * 64 for step in np.eye(2) / 64]
    normals = scene.normal_at(points)
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(-normals[:, :2] / normals[:, 2:], np.transpose(slopes), atol=2e-3)
    scene.flow.current = (2, -1)
    velocities = scene.velocity_at(points)
    scene.time += 1 / 32
    np.testing.assert_allclose(velocities[:, :2], np.tile((2, -1), (70, 1)), atol=1e-4)
    np.testing.assert_allclose(
        velocities[:, 2], (scene.height_at(points) - heights) * 32, atol=0.002
    )


def test_a_choppy_surface_moves_as_a_leaf_on_it_does():
    leaves = Debris(count=30, size=(2, 2))
    scene = calm(leaves, wave_height=0.3, choppiness=1, mesh_detail=16, **from_above(2))
    before = scene.positions(leaves)
    velocities = scene.velocity_at(before[:, :2])
    scene.time += 1 / 32
    assert abs(velocities[:, :2]).max() > 0.05
    np.testing.assert_allclose(velocities, (scene.positions(leaves) - before) * 32, atol=0.01)


def test_an_exported_current_comes_back_as_a_scene_s(tmp_path):
    painted, other = calm(), calm(flow_center=(1, 0), flow_extent=24, flow_resolution=96)
    painted.current = Current().comb([(-4, -4), (4, 4)], radius=2, speed=1.5)
    wakelab.export(painted, tmp_path, field="current", preset="unreal")
    other.current = Current(velocity=tmp_path / "current.png")
    points = np.random.default_rng(0).uniform(-5, 5, (99, 2))
    np.testing.assert_allclose(other.flow.sample(points), painted.flow.sample(points), atol=0.05)
    assert tmp_path / "current.png.json" in files_named_by(other.describe())


@pytest.mark.parametrize(
    ("riders", "message"),
    [
        (Spray(mover=1), "there is no mover 1"),
        (Debris(homes=[1, 2]), r"homes must have the shape \(n, 2\)"),
        (Debris(homes=[(np.nan, 0)]), "homes must be from"),
        (Debris(shape="palm", count=20_000), "all objects and riders"),
    ],
)
def test_bad_riders_are_refused_and_the_scene_kept(riders, message):
    scene = calm(passing(1))
    before = pixels(scene)
    with pytest.raises(ValueError, match=message):
        scene.add(riders)
    np.testing.assert_array_equal(pixels(scene), before)
