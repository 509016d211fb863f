"""The flipbook, the displaced surface, and queries of it."""

from dataclasses import replace

import numpy as np
import pytest
from reference.surface import Camera, Surface, settings_of
from stages import flat_backdrop, from_above, pond

import wakelab
from wakelab.content.waves import SeaState, bake
from wakelab.formats.scene_file import built_in_scenes

SEA = SeaState("jonswap", 6, 5000, 20, 35, 40, 12, 64, 64, 1, 1.5)
ROUGH = {
    "wave_height": 0.6,
    "choppiness": 1,
    "wind_direction": 35,
    "wave_offset": 0.3,
    "swell_amplitude": 0.3,
    "swell_wavelength": 11,
    "swell_direction": -50,
    "ripple_gain": -0.1,
    "flow_extent": 16,
}


def channels(sea):
    book = bake(sea)
    texels = book.texels / 65535
    return (
        book,
        (texels[..., :2] - 0.5) * book.slope_range,
        (texels[..., 2] - 0.5) * book.height_range,
    )


@pytest.mark.parametrize("spectrum", ["jonswap", "phillips"])
def test_a_bake_s_slopes_are_its_gradient(spectrum):
    _, n, z = channels(replace(SEA, wave_spectrum=spectrum, wind_speed=3.5))
    k = 2j * np.pi * np.fft.fftfreq(64, 40 / 64)
    for axis, factor in enumerate((k[None, :], k[:, None])):
        np.testing.assert_allclose(
            n[..., axis], -np.fft.ifft2(np.fft.fft2(z) * factor).real, atol=1e-3
        )


@pytest.mark.parametrize("spectrum", ["jonswap", "phillips"])
def test_the_surface_has_its_significant_height(spectrum):
    scene, heights = pond(wave_spectrum=spectrum, wave_height=0.7, choppiness=0), []
    rng = np.random.default_rng(0)
    for time in rng.uniform(0, 12, 40):
        scene.time = time
        heights.append(scene.height_at(rng.uniform(0, 16, (2000, 2))))
    assert 4 * np.std(heights) == pytest.approx(0.7, rel=0.02)


def test_waves_obey_dispersion_travel_downwind_and_are_resolved():
    power = np.abs(np.fft.fftn(channels(SEA)[2])) ** 2
    cycles, j, i = np.meshgrid(*[np.fft.fftfreq(64, 1 / 64)] * 3, indexing="ij")
    k = 2 * np.pi * np.hypot(i, j) / 40
    expected = np.rint(np.sqrt(9.81 * k * np.tanh(20 * k)) * 12 / (2 * np.pi))
    allowed = (np.abs(cycles) == expected) & (np.hypot(i, j) <= 16) & (np.abs(cycles) <= 16)
    assert power[allowed].sum() > 0.9999 * power.sum()
    assert power[cycles * i < 0].sum() > 0.9 * power.sum()


def test_the_peak_follows_the_spectrum():
    peak = 22 * (9.81**2 / (6 * 5000)) ** (1 / 3)
    assert bake(SEA).peak_wavelength == pytest.approx(2 * np.pi * 9.81 / peak**2, rel=0.15)
    assert bake(replace(SEA, wind_speed=12)).peak_wavelength > 1.3 * bake(SEA).peak_wavelength


def test_baked_foam_starts_developed_and_lies_on_crests():
    book, _, z = channels(SEA)
    foam = book.texels[..., 3] / 65535
    cover = foam.mean((1, 2))
    assert np.abs(cover / cover.mean() - 1).max() < 0.15
    growth = np.roll(foam, -1, 0) - foam
    assert np.corrcoef(growth.ravel(), z.ravel())[0, 1] > 0.3


def test_a_sea_that_cannot_be_baked_is_refused_and_the_old_one_kept():
    scene = pond()
    before = scene.height_at([(1, 2)])
    with pytest.raises(ValueError, match="no wave fits a wave_tile of 1 m"):
        scene.set(wave_tile=1, wave_period=600, wave_height=3)
    with pytest.raises(ValueError, match="wave_resolution must be a power of two"):
        scene.set(wave_resolution=100)
    assert scene.height_at([(1, 2)]) == before


def rough_pond(device, **settings):
    scene = pond(device=device, **ROUGH | settings)
    scene.flow.splat([(0, 0), (2, -1)], [(3, 0), (0, -2)], 2.0)
    scene.step(1 / 60)
    scene.time = 17.3
    return scene


@pytest.mark.parametrize("fade", [{}, {"fade_distance": 6, "fade_levels": 2}])
def test_height_at_agrees_with_the_displacement_formula(device, fade):
    scene = rough_pond(device, **fade)
    displaced = Surface(scene).displaced(np.random.default_rng(0).uniform(-12, 12, (1500, 2)))
    error = scene.height_at(displaced[:, :2]) - displaced[:, 2]
    assert np.abs(error).max() < 0.01 * ROUGH["wave_height"]


def test_the_drawn_surface_is_the_one_that_height_at_reports(device):
    scene = rough_pond(device, mesh_detail=8, camera_position=(1, -3, 4))
    drawn = Camera(settings_of(scene)).points(scene.render("view_depth"))
    error = scene.height_at(drawn[..., :2]) - drawn[..., 2]
    assert np.quantile(np.abs(error), 0.99) < 0.02 * ROUGH["wave_height"]


def test_divergence_is_that_of_the_horizontal_displacement(device):
    scene = pond(device=device, wave_height=0.5, choppiness=0.01, mesh_detail=8, **from_above(5))
    surface = Surface(scene)
    p = Camera(surface.s).points(scene.render("view_depth"))[..., :2]
    step = 0.06
    expected = sum(
        (surface.displaced(p + step * axis) - surface.displaced(p - step * axis))[..., i]
        / (2 * step)
        - 1
        for i, axis in enumerate(np.eye(2))
    )
    divergence = scene.render("divergence")
    assert np.abs(divergence - expected).mean() < 0.05 * np.abs(expected).mean()
    elevation = scene.render("elevation")
    assert divergence[elevation > 0.05].mean() < 0 < divergence[elevation < -0.05].mean()


def test_the_ocean_s_divergence_includes_its_detail():
    scene = pond(material="ocean", detail_height=0, **from_above(5))
    plain = scene.render("divergence")
    scene.set(detail_height=0.2)
    assert scene.render("divergence").std() > 2 * plain.std()


@pytest.mark.parametrize("name", built_in_scenes())
def test_a_built_in_sea_is_drawn_at_its_height_and_does_not_fold(name):
    scene = wakelab.Scene(
        name, image_size=(64, 64), swell_amplitude=0, ripple_gain=0, fade_levels=0
    )
    assert scene.min_jacobian > 0
    scene.parts = [wakelab.Water()]
    tile = "cascade_tile" if scene.get("wave_source") == "spectral" else "wave_tile"
    span, heights = scene.get(tile) / 8, []
    for i, j in np.ndindex(8, 8):
        scene.set(field_of_view=90, **from_above(span / 2, i * span, j * span))
        scene.time = 1.3 * (8 * i + j)
        heights.append(scene.render("elevation"))
    assert 4 * np.std(heights) == pytest.approx(scene.get("wave_height"), rel=0.05)


def test_the_surface_loops_and_tiles_without_a_seam():
    scene = pond(wave_height=0.5, choppiness=1)
    line = np.linspace((-20, -17), (20, 19), 4000)
    heights = scene.height_at(line)
    assert np.abs(np.diff(heights, 2)).max() < 0.01
    np.testing.assert_allclose(scene.height_at(line + np.array([16, -32])), heights, atol=1e-3)
    for time in (12 - 1e-4, 12, 12 + 1e-4, -1e-20):
        scene.time = time
        np.testing.assert_allclose(scene.height_at(line), heights, atol=1e-3)


def test_choppiness_narrows_crests_and_reports_folding():
    scene = pond(wave_height=0.8, wave_resolution=64)
    points = np.random.default_rng(0).uniform(-8, 8, (200_000, 2))
    above, jacobians = [], []
    for choppiness in (0, 0.5, 1):
        scene.set(choppiness=choppiness)
        above.append((scene.height_at(points) > 0).mean())
        jacobians.append(scene.min_jacobian)
    assert above[0] > above[1] > above[2]
    assert 1 == jacobians[0] > jacobians[1] > jacobians[2] > 0
    scene.set(choppiness=3)
    assert scene.min_jacobian < 0


@pytest.mark.parametrize(
    ("position", "target"),
    [
        ((0.3, 0.2, 3), (30, 17, -6)),
        ((-700.1, 90.4, 40), (0, 0, -400)),
        ((0, 0, 1.6), (0, 0.01, 0)),
    ],
)
def test_levels_of_detail_meet_without_cracks(position, target):
    scene = pond(wave_height=1, choppiness=1, wave_resolution=128, wave_tile=40, field_of_view=100)
    scene.set(image_size=(900, 700), camera_position=position, camera_target=target)
    rays = Camera(settings_of(scene)).rays
    assert scene.render("water")[rays[..., 2] < -0.02].all()


def test_the_surface_neither_swims_nor_pops_as_the_camera_moves():
    scene = pond(wave_height=0.5, wave_resolution=128, image_size=(160, 120))
    last, changes = None, []
    for x in np.arange(0, 3, 0.01):
        scene.set(camera_position=(x, -8, 3), camera_target=(x, 0, -2))
        elevation = scene.render("elevation")
        changes += [] if last is None else [np.abs(elevation - last).mean()]
        last = elevation
    assert max(changes) < 1.3 * np.median(changes)


def test_a_body_keeps_to_its_rectangle(device):
    scene = pond(
        wakelab.Water(center=(1, 0), size=(4, 2), wave_height=0), device=device, **from_above(8)
    )
    x, y, _ = np.moveaxis(Camera(settings_of(scene)).points(np.full((48, 64), 8.0)), -1, 0)
    inside = (np.abs(x - 1) < 2) & (np.abs(y) < 1)
    np.testing.assert_array_equal(scene.render("water", backdrop=flat_backdrop(scene)), inside)


def test_a_floating_thing_sits_on_the_drawn_surface(device, box_file):
    raft = wakelab.Prop(shape=box_file, up="z", position=(1, 0.5), scale=0.2, float_length=0.1)
    scene = pond(
        wakelab.Water(), raft, device=device, wave_height=0.8, mesh_detail=8, field_of_view=1
    )
    scene.set(image_size=(9, 9), **from_above(4, 1, 0.5))
    for time in (0, 1.1, 2.9):
        scene.time = time
        deck = 4 - scene.render("view_depth")[4, 4]
        assert deck - 0.1 == pytest.approx(scene.height_at((1, 0.5)), abs=0.02)
