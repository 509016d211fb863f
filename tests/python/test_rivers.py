"""A scene's simulated water: it starts developed, is drawn where it is, and carries things."""

import copy

import numpy as np
import pytest
import trimesh
from packed import Loaded, pack_bytes
from stages import pond

import wakelab
from wakelab.content.riverbeds import spill_levels
from wakelab.preview import stirring
from wakelab.preview.picking import places_of, water_under

SPRING = wakelab.Spring(position=(0, 17), discharge=2, radius=1)
FROM_ABOVE = {
    "camera_projection": "orthographic",
    "orthographic_height": 40,
    "camera_position": (0, 0, 60),
    "camera_target": (0, 0, 0),
}


def valley():
    """It runs south over a cliff at y = 0 into a lake, and has a hollow at y = 10."""
    y, x = np.mgrid[-20:20:81j, -10:10:41j]
    floor = np.interp(y, [-20, -4, -1, 0, 20], [-3, -2, -1, 3, 3.6])
    return floor + 0.05 * x**2 - 0.8 * np.exp(-(x**2 + (y - 10) ** 2) / 4)


def river(*parts, device="cpu", settings=None, **keys):
    scene = pond(
        wakelab.Water(),
        wakelab.Terrain(heightmap=valley(), size=(20, 40)),
        wakelab.Shallows(**{"resolution": 80, "springs": [SPRING], "north": "wall"} | keys),
        *parts,
        device=device,
        **{"wave_height": 0, "flow_extent": 40, "image_size": (80, 160), "settle_time": 0}
        | FROM_ABOVE
        | (settings or {}),
    )
    scene.settle()
    return scene


def discharges(scene):
    shallows = scene.shallows
    return -(shallows.depth * shallows.velocity[..., 1]).sum(1) * 0.5


def test_it_starts_developed_and_its_lake_keeps_its_level():
    scene = river()
    for _ in range(2):
        np.testing.assert_allclose(discharges(scene)[[45, 52, 68]], 2, rtol=0.06)
        assert np.abs(scene.height_at([(0, -5), (3, -15), (0, -19.9), (0, -25)])).max() < 0.02
        scene.step(20)


def test_a_hollow_fills_to_its_lowest_way_out():
    bed = np.array([[9, 9, 9, 9, 9], [9, 1, 4, 2, 3], [9, 9, 9, 9, 9]], float)
    assert spill_levels(bed, bed == 3)[1].tolist() == [9, 4, 4, 3, 3]


def test_it_is_drawn_where_it_is_and_at_its_height(fast_device):
    scene = river(device=fast_device)
    shallows = scene.shallows
    drawn, elevation = (
        scene.render(name)[::-1].reshape(80, 2, 40, 2).mean((1, 3))
        for name in ("water", "elevation")
    )
    assert (drawn[shallows.depth > 0.1] > 0.7).all()
    assert drawn[shallows.wetness == 0].mean() < 0.02
    upstream = (drawn == 1) & (shallows.points[..., 1] > 2)
    assert np.abs(elevation - shallows.bed - shallows.depth)[upstream].mean() < 0.02
    assert np.abs(scene.height_at(shallows.points) - elevation)[upstream].mean() < 0.005


def test_every_back_end_draws_it_alike(device):
    small = {"resolution": 24, "develop_time": 0.3, "springs": [], "rain": 0.1}
    pictures = []
    for each in (device, "cpu"):
        scene = river(
            wakelab.Spray(rapids=True, count=9),
            device=each,
            settings={"image_size": (20, 40)},
            **small,
        )
        scene.shallows.pour((0, 5), 9, 3)
        scene.step(0.05)
        pictures.append(np.dstack([scene.render("linear"), scene.render("elevation")]))
    assert pictures[1][..., 3].max() > 3
    assert np.isclose(*pictures, atol=0.02).mean() > 0.99


@pytest.mark.parametrize("distance", [8, 60, 500])
def test_the_fall_has_no_gap_from_near_or_far(distance):
    scene = river()
    scene.set(camera_projection="perspective", camera_target=(0, -0.5, 1.5), image_size=(64, 64))
    scene.set(
        camera_position=(0, -distance, 1.5 + 0.3 * distance), field_of_view=400 / distance + 0.3
    )
    assert scene.render("water")[12:, 28:36].all()


def test_a_bank_does_not_follow_the_cells():
    y, x = np.mgrid[-10:10:9j, -10:10:9j]
    bank = wakelab.Terrain(heightmap=5 + 0.2 * (x + 0.3 * y), size=(20, 20))
    shallows = wakelab.Shallows(
        resolution=20,
        west=wakelab.Edge(level=5),
        south="wall",
        north="wall",
        friction=0.2,
        develop_time=400,
    )
    view = FROM_ABOVE | {"orthographic_height": 10, "image_size": (200, 200)}
    scene = pond(wakelab.Water(), bank, shallows, wave_height=0, **view)
    waterline = scene.render("water").sum(1) * 0.05
    rows = np.arange(200)
    assert 3 < waterline.mean() < 7
    assert np.abs(waterline - np.polyval(np.polyfit(rows, waterline, 1), rows)).max() < 0.1


def test_its_velocity_is_the_current_unless_one_is_painted():
    leaf = wakelab.Debris(homes=np.array([[0.0, 6.0]]))
    scene = river(leaf)
    expected = scene.shallows.velocity[50, 20]
    np.testing.assert_allclose(
        scene.flow.sample([scene.shallows.points[50, 20]])[0], expected, rtol=0.02, atol=0.01
    )
    assert scene.positions(leaf)[0, 2] > 3
    scene.step(12)
    assert scene.positions(leaf)[0, 1] < -0.5
    assert abs(scene.positions(leaf)[0, 2]) < 0.3
    scene.current = wakelab.Current(velocity=(1, 0))
    assert scene.flow.sample([(0, 5)])[0] == pytest.approx((1, 0))
    scene.current = None
    assert scene.flow.sample([(0, 5)])[0, 1] < -0.5
    scene.parts = scene.parts[:2]
    assert scene.shallows is None
    assert not scene.flow.sample([(0, 5)]).any()


def test_a_boat_floats_on_the_river_and_a_solid_rock_parts_it():
    rock = wakelab.Prop(shape="rock", position=(0, 5, 3.2), scale=0.9, solid=True)
    scene = river(rock, wakelab.Prop(shape="boat", position=(0, 10), float_length=1, scale=0.4))
    assert scene.shallows.depth[50, 20] == 0
    assert discharges(scene)[44] == pytest.approx(2, rel=0.1)
    assert scene.render("water")[40, 40] == 0
    assert 60 - scene.render("view_depth")[40, 40] > scene.height_at([(0, 10)])[0] - 0.1


def test_the_fall_foams_and_sprays_and_calm_water_does_not():
    spray = wakelab.Spray(rapids=True, count=200)
    scene = river(spray, settings={"settle_time": 1})
    foam = scene.shallows.foam[:, 20]
    assert foam[38] > 0.6
    assert foam[34] > 0.1
    assert foam[[5, 48]].max() < 0.1
    assert scene.render("foam")[82, 38:42].mean() > 0.3
    flying = scene.positions(spray)
    assert np.isfinite(flying[:, 0]).mean() > 0.3
    assert -3 < np.nanmedian(flying[:, 1]) < 0


def test_frozen_water_stays_as_it_is():
    scene = river(frozen=True)
    before = scene.shallows.depth, scene.shallows.foam
    scene.step(1)
    assert np.array_equal(before, (scene.shallows.depth, scene.shallows.foam))
    assert before[1].max() > 0.6
    with pytest.raises(ValueError, match="frozen"):
        scene.shallows.pour((0, 0), 1)


def test_ground_is_dark_after_water_leaves_and_then_dries():
    scene = river(settings={"drying_time": 10})

    def brightness():
        return scene.render("linear")[56:64, 66:70].mean()

    dry = brightness()
    stirring.pour(scene, np.array([7, 5]), 2, 0.1)
    assert scene.render("water")[60, 68] == 1
    scene.step(3)
    assert not scene.render("water")[56:64, 66:70].any()
    assert brightness() < 0.8 * dry
    scene.step(60)
    assert brightness() == pytest.approx(dry, rel=0.02)


def test_surf_runs_up_a_beach_and_drains():
    beach = wakelab.Terrain(heightmap=np.linspace(-4, 2, 9) * np.ones((9, 1)), size=(60, 30))
    shallows = wakelab.Shallows(resolution=96, surf=1, reservoir_depth=1, friction=0.02)
    scene = pond(
        wakelab.Water(),
        beach,
        shallows,
        wave_height=1,
        wave_source="spectral",
        wind_speed=9,
        wind_fetch=5e4,
    )
    scene.step(15)
    reaches = []
    for _ in range(50):
        scene.step(0.4)
        reaches.append(scene.shallows.bed[24][scene.shallows.depth[24] > 0.02].max())
    assert max(reaches) > 0.3
    assert np.ptp(reaches) > 0.2
    assert scene.shallows.foam.max() > 0.3


def test_copies_checkpoints_files_and_packs_give_the_same_river(tmp_path):
    scene = river(settings={"settle_time": 0.2})
    settled = scene.render("linear")
    scene.save(tmp_path / "river.toml")
    assert np.array_equal(
        wakelab.Scene(tmp_path / "river.toml", device="cpu").render("linear"), settled
    )
    assert np.array_equal(Loaded(pack_bytes(scene)).image(), scene.render())
    scene.shallows.pour((5, 5), 3)
    scene.checkpoint()
    twin, poured = copy.copy(scene), scene.render("linear")
    scene.step(1), twin.step(1)
    assert np.array_equal(scene.render("linear"), twin.render("linear"))
    scene.rewind()
    assert np.array_equal(scene.render("linear"), poured)
    scene.settle()
    assert np.array_equal(scene.render("linear"), settled)


def test_its_maps_and_its_surface_are_exported(tmp_path):
    scene = river()
    for field in ("flow", "foam", "depth", "surface"):
        wakelab.export(scene, tmp_path, field=f"shallows_{field}", preset="unreal", format="exr")
    flow = wakelab.read_flow_map(tmp_path / "shallows_flow.exr")
    np.testing.assert_allclose(flow.velocity, scene.shallows.velocity, atol=1e-4)
    assert flow.size == pytest.approx((20, 40))
    mesh = trimesh.load(tmp_path / "shallows_surface.glb", process=False).to_geometry()
    east, up, south = mesh.vertices.T
    np.testing.assert_allclose(scene.height_at(np.column_stack([east, -south])), up, atol=1e-3)
    assert up.max() > 3.5
    assert (mesh.face_normals[:, 1] > 0).all()
    assert len(mesh.vertices) < 0.8 * scene.shallows.depth.size


def test_the_mouse_finds_the_ground_above_the_lake():
    view = wakelab.View(river(), camera_projection="perspective", camera_position=(3, -20, 15))
    points = np.array([[0, 15, 3.45], [0, -8, 0]])
    np.testing.assert_allclose(water_under(view, places_of(view, points)), points, atol=0.05)


def test_a_channel_is_cut_at_the_heights_of_its_path():
    channel = wakelab.Channel(path=[(0, 20, 5), (5, 0, 3), (0, -20, 2)], ruggedness=0, valley=5)
    scene = pond(wakelab.Terrain(base=8, size=(40, 60), roughness=0, channels=[channel]))
    assert scene.bed_at([(0, 20), (5, 0), (-15, 0)]) == pytest.approx([5, 3, 8], abs=0.05)


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("spring at .* is outside the grid", [wakelab.Shallows(springs=[SPRING], size=(9, 9))]),
        ("water body 1", [wakelab.Shallows(springs=[SPRING], water=1)]),
        ("no terrain within", [wakelab.Shallows(center=(900, 0))]),
        ("simulated waters must be from 0 to 1", [wakelab.Shallows(resolution=8)] * 2),
    ],
)
def test_what_cannot_be_simulated_is_refused_and_the_scene_is_kept(words, parts):
    scene = river()
    before = scene.render()
    with pytest.raises(ValueError, match=words):
        scene.parts = (*scene.parts[:2], *parts)
    assert np.array_equal(scene.render(), before)
