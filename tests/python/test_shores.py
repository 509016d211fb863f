"""Waves of both sources over a bed, and water that is right from any camera."""

import numpy as np
import pytest
from stages import from_above, pond

import wakelab

SOURCES = ["flipbook", "spectral"]
ROUGH = {"wave_height": 1, "wave_tile": 80, "wind_speed": 12, "wind_fetch": 20000, "settle_time": 0}
ROUGH |= {"cascade_resolution": 64, "cascade_tile": 240, "wave_cascades": 2}


def scattered(count, reach):
    return np.random.default_rng(0).uniform(-reach, reach, (count, 2))


def over(terrain, **settings):
    return pond(wakelab.Water(), terrain, **ROUGH | settings)


def flat_bed(depth):
    return wakelab.Terrain(heightmap=np.zeros((2, 2)), base=-depth, size=(400, 400))


def beach():
    """It rises along x by 1 in 20, and meets the water at 0."""
    return wakelab.Terrain(heightmap=np.array([[-20.0, 20]] * 2), size=(800, 800))


@pytest.mark.parametrize("source", SOURCES)
def test_troughs_never_uncover_the_bed(device, source):
    scene = over(flat_bed(0.3), device=device, wave_source=source, swell_amplitude=0.5)
    # Most of these lie past the terrain's edge.
    points = scattered(3000, 600)
    assert (scene.height_at(points) > scene.bed_at(points) + 0.1).all()
    scene.set(image_size=(24, 16), camera_position=(0, -12, 8))
    assert scene.render("water").all()


@pytest.mark.parametrize("source", SOURCES)
def test_the_depth_limits_their_height_and_peaks_their_crests(source):
    shallow, deep = (
        over(flat_bed(depth), wave_source=source).height_at(scattered(100_000, 120))
        for depth in (1, 100)
    )
    assert 4 * deep.std() == pytest.approx(1, rel=0.06)
    assert 0.4 < 4 * shallow.std() < 0.6
    skews = [((each - each.mean()) ** 3).mean() / each.std() ** 3 for each in (shallow, deep)]
    assert skews[0] > skews[1] + 0.5


def test_a_swell_grows_by_green_s_law_then_breaks_and_dies():
    scene, heights = over(beach(), wave_height=0, swell_amplitude=0.15, swell_wavelength=200), []
    depths = np.array([15, 4, 2, 0.3, 0.02])
    for scene.time in np.linspace(0, 6, 60):
        heights.append(scene.height_at(np.column_stack([-20 * depths, 0 * depths])))
    deep, *shoaling, broken, last = np.ptp(heights, axis=0)
    assert deep == pytest.approx(0.3, rel=0.01)
    assert shoaling[1] / shoaling[0] == pytest.approx(2**0.25, rel=0.02)
    assert broken < 0.78 * 0.3
    assert 0 < last < 0.03


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_they_foam_where_they_break(source, material):
    view = {"camera_projection": "orthographic", "orthographic_height": 120} | from_above(50, -60)
    scene = over(beach(), wave_source=source, material=material, image_size=(120, 120), **view)
    surf = scene.render("foam")
    scene.set(surf_foam=0)
    added = (surf - scene.render("foam")).mean(0)
    assert not added[:60].any()
    assert added[80:105].mean() > 0.04


def test_a_fine_heightmap_keeps_its_narrow_shoals():
    heights = np.full((3, 3001), -9.0)
    heights[:, 1500] = -0.2
    scene = over(wakelab.Terrain(heightmap=heights, size=(300, 100)), choppiness=0)
    assert scene.height_at(np.column_stack([np.zeros(500), np.linspace(-50, 50, 500)])).min() > -0.2


def test_the_floor_runs_on_from_an_edge_down_to_the_deep():
    hill = {"center": (0, 0), "size": (30, 30), "height": 5}
    view = {"camera_projection": "orthographic", "orthographic_height": 300} | from_above(50)
    scene = over(
        wakelab.Terrain(size=(100, 80), base=-2, hills=[hill]),
        wave_height=0,
        image_size=(150, 150),
        normal_scale=0,
        refraction=0,
        **view,
    )
    picture = scene.render("linear")
    for side in (picture[:60], picture[:, :60].swapaxes(0, 1)):
        assert np.abs(np.diff(side[45:].mean(1), axis=0)).max() < 0.005
    assert scene.bed_at([(51, 0), (0, -41)]) == pytest.approx([-2, -2], abs=0.4)
    assert scene.bed_at((1000, 0)) < -300


def test_a_floor_never_rises_over_a_neighbor_or_outside_a_lake():
    shallow = wakelab.Terrain(heightmap=np.zeros((2, 2)), base=-1, size=(50, 50))
    deep = wakelab.Terrain(heightmap=np.zeros((2, 2)), base=-20, size=(50, 50), center=(50, 0))
    scene = pond(wakelab.Water(), shallow, deep, wave_height=0, **from_above(10, 50))
    assert scene.render("water_depth") == pytest.approx(20, abs=0.01)
    assert pond(wakelab.Water(size=(40, 40)), shallow).bed_at((30, 0)) == -np.inf


def test_a_flipbook_s_speed_does_not_jump_at_its_frames(device):
    scene, heights = pond(device=device, wave_height=0.5, choppiness=0), []
    for scene.time in np.arange(50) / 60:
        heights.append(scene.height_at(scattered(100, 8)).astype(float))
    accelerations = np.sqrt((np.diff(heights, 2, axis=0) ** 2).mean(1))
    assert accelerations.max() < 2.5 * np.median(accelerations)


@pytest.mark.parametrize("source", SOURCES)
def test_a_zoomed_view_has_the_waves_of_a_near_one(source):
    def drawn(distance, angle):
        place = {"camera_position": (0, -distance, 0.5 * distance), "field_of_view": angle}
        scene = pond(
            wave_source=source,
            wave_height=0.3,
            cascade_resolution=256,
            fade_distance=60,
            fade_levels=1,
            image_size=(64, 64),
            **place,
        )
        return scene.render("elevation").std()

    assert drawn(400, 2.4) == pytest.approx(drawn(20, 45), rel=0.25)


def test_a_long_lens_along_a_storm_draws_whole_water():
    scene = pond(
        wave_source="spectral",
        wave_height=12,
        wind_speed=30,
        wind_fetch=1e6,
        field_of_view=1,
        camera_position=(0, -3000, 40),
    )
    assert scene.render("water").all()


@pytest.mark.parametrize("source", SOURCES)
def test_no_camera_changes_a_query_or_what_floats(source, box_file):
    leaves = wakelab.Debris(count=5)
    raft = wakelab.Prop(shape=box_file, up="z", position=(20, 0), float_length=1)
    scene = pond(
        wakelab.Water(), leaves, raft, wave_source=source, fade_distance=20, fade_levels=1, **ROUGH
    )
    answers, decks = [], []
    for height, angle in ((4, 20), (900, 1)):
        scene.set(field_of_view=angle, image_size=(33, 33), **from_above(height, 20))
        queries = scene.height_at, scene.normal_at, scene.velocity_at
        answers.append([*(query(scattered(50, 30)) for query in queries), scene.positions(leaves)])
        decks.append(height - scene.render("view_depth")[16, 16])
    for near, far in zip(*answers, strict=True):
        assert np.array_equal(near, far)
    assert decks[0] == pytest.approx(decks[1], abs=2e-3)


@pytest.mark.parametrize("height", [2, 1200, 30000])
def test_endless_water_reaches_the_horizon(device, height):
    scene = pond(
        device=device,
        image_size=(8, 400),
        camera_position=(5, 0, height),
        camera_target=(700, 1000, height),
    )
    water = scene.render("water")
    assert water[200:].all()
    assert not water[:199].any()


def test_the_floor_around_a_terrain_leaves_its_dry_edges_bare():
    heights = np.where(np.arange(101) < 50, -3, 5 + np.sin(np.arange(101)))[:, None] * np.ones(101)
    land = wakelab.Terrain(heightmap=heights, size=(20, 20))
    view = {"camera_position": (9, 5, 12), "camera_target": (9, 5, 0), "field_of_view": 20}
    with_sea, alone = (
        pond(land, water, **view).render("view_depth")
        for water in (wakelab.Water(), wakelab.Water(size=(99, 99)))
    )
    np.testing.assert_allclose(np.minimum(with_sea, 9), np.minimum(alone, 9), atol=1e-3)
