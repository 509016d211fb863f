"""The spectral sea: against a float64 sum of its waves, and against theory."""

import copy

import numpy as np
import pytest
from reference.surface import Camera, settings_of
from scipy import ndimage
from stages import from_above
from workloads.sea import SeaWork

import wakelab
from wakelab.preview.editing.look import Look
from wakelab.preview.editing.staging import is_slow

G, DAY = 9.81, 86400
# Small enough for the stand-in.
SMALL = {"cascade_resolution": 32, "cascade_tile": 200}


def sea(device="cpu", **settings):
    return SeaWork(settings).scene(device)


def scattered(count, reach, seed=0):
    return np.random.default_rng(seed).uniform(-reach, reach, (count, 2))


def looking_down(height, size, x=0, y=0):
    return from_above(height, x, y) | {"image_size": (size, size), "wave_gusts": 0}


def error_of_heights(work, scene, rest):
    moved = work.sampled(work.planes(scene.time), rest)
    return scene.height_at(rest + moved[:, :2]) - moved[:, 2]


@pytest.mark.parametrize(
    ("settings", "time", "place"),
    [
        ({"wave_cascades": 4, "wind_direction": 70, "sea_depth": 6, "wave_height": 1}, 3.7, 0),
        (
            {
                "wave_cascades": 2,
                "cascade_resolution": 64,
                "sea_swell": 0.5,
                "sea_swell_direction": -40,
            },
            -8.2,
            0,
        ),
        ({"wave_seed": 9}, 30 * DAY + 0.4, 1e5),
    ],
)
def test_the_surface_is_the_sum_of_its_waves(device, settings, time, place):
    work = SeaWork(SMALL | settings)
    scene = work.scene(device)
    scene.time = time
    assert np.abs(error_of_heights(work, scene, scattered(400, 100) + place)).max() < 1e-3


@pytest.mark.parametrize("size", [128, 256, 512])
def test_large_cascades_are_right_too(fast_device, size):
    work = SeaWork({"cascade_resolution": size})
    scene = work.scene(fast_device)
    scene.time = 11.3
    errors = np.abs(error_of_heights(work, scene, scattered(20000, 400)))
    assert np.quantile(errors, 0.999) < 2e-3
    assert errors.max() < 0.02


@pytest.mark.parametrize("cascades", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"wind_speed": 5, "wind_fetch": 5000, "wave_height": 0.15, "choppiness": 0.5},
        {"wind_speed": 25, "wind_fetch": 3e5, "wave_height": 9},
        {"wave_spectrum": "phillips", "sea_swell": 0.6},
    ],
)
def test_it_has_its_significant_height(settings, cascades):
    scene = sea(wave_cascades=cascades, **settings)
    assert 4 * scene.height_at(scattered(100_000, 250)).std() == pytest.approx(
        scene.get("wave_height"), rel=0.05
    )


@pytest.mark.parametrize("depth", [5, 500])
def test_heights_over_space_and_time_give_back_the_spectrum_and_the_dispersion(depth):
    scene = sea(wave_cascades=1, choppiness=0, sea_depth=depth, wind_direction=30)
    points, interval, spectra = np.indices((384, 384)).T * 500 / 384, 0.3, []
    for scene.time in 5 + interval * np.arange(3):
        spectra.append(np.fft.fft2(scene.height_at(points), norm="forward"))
    kx, ky = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(384, 500 / 384)] * 2)
    k = np.hypot(kx, ky)
    omega = np.sqrt(G * k * np.tanh(k * depth))
    # Any sum of waves of one frequency has before + after = 2 cos(omega interval) now.
    before, now, after = spectra
    strong = np.abs(now) > 0.02 * np.abs(now).max()
    found = np.arccos(((before + after)[strong] / now[strong]).real / 2) / interval
    np.testing.assert_allclose(found, omega[strong], rtol=0.01)

    w = np.linspace(0.3, 12, 20000)
    peak = 22 * (G**2 / (12 * 40000)) ** (1 / 3)
    shallow = w * np.sqrt(depth / G)
    tma = np.where(shallow < 1, shallow**2 / 2, 1 - (2 - np.minimum(shallow, 2)) ** 2 / 2)
    enhanced = 3.3 ** np.exp(-(((w - peak) / (np.where(w < peak, 0.07, 0.09) * peak)) ** 2) / 2)
    jonswap = w**-5 * np.exp(-1.25 * (peak / w) ** 4) * enhanced * tma
    edges = peak * np.array([0.75, 0.92, 1.08, 1.3, 1.6, 1.9])
    expected = np.histogram(w, edges, weights=jonswap / jonswap.sum() * (2 / 4) ** 2)[0]
    np.testing.assert_allclose(
        np.histogram(omega, edges, weights=np.abs(now) ** 2)[0], expected, rtol=0.1
    )

    rate = (after - before) / (2 * interval)
    travel = [-(rate * (1j * axis * now).conj()).real.sum() for axis in (kx, ky)]
    assert np.degrees(np.arctan2(travel[1], travel[0])) == pytest.approx(30, abs=2)


def test_a_swell_has_its_own_share_length_and_direction():
    scene = sea(
        choppiness=0,
        wind_fetch=5000,
        sea_swell=0.4,
        sea_swell_wavelength=60,
        sea_swell_direction=90,
    )
    heights = scene.height_at(np.indices((256, 256)).T * 500 / 256)
    fx, fy = np.meshgrid(*[np.fft.fftfreq(256, 500 / 256)] * 2)
    power = np.abs(np.fft.fft2(heights, norm="forward")) ** 2 * (np.hypot(fx, fy) < 1 / 30)
    assert power.sum() == pytest.approx(0.4 * (2 / 4) ** 2, rel=0.02)
    assert 1 / np.average(np.abs(fy), weights=power) == pytest.approx(60, rel=0.05)


def test_more_cascades_only_add_shorter_waves():
    points = np.indices((512, 512)).T * 500 / 512
    spectra = [
        np.fft.fft2(
            sea(wave_cascades=n, choppiness=0).height_at(points) * np.outer(*[np.hanning(512)] * 2)
        )
        for n in (1, 2, 4)
    ]
    shared = np.hypot(*np.meshgrid(*[np.fft.fftfreq(512, 1 / 512)] * 2)) < 55
    for more in spectra[1:]:
        added = more - spectra[0]
        assert np.linalg.norm(added[shared]) < 0.02 * np.linalg.norm(more)
        assert np.linalg.norm(added) > 0.1 * np.linalg.norm(more)


def test_it_does_not_repeat_in_time():
    scene, points, heights = sea(wave_cascades=1, cascade_resolution=64), scattered(500, 250), []
    for scene.time in [0, *np.arange(20, 600, 0.5), 1024, 3600, DAY, 2**20, 2**24]:
        heights.append(scene.height_at(points))
    assert np.abs(np.corrcoef(heights)[0, 1:]).max() < 0.4


def test_it_is_as_smooth_after_30_days_and_100_km():
    def jerks(time, place):
        scene, points, heights = sea(wave_cascades=2), scattered(2000, 100) + place, []
        for scene.time in time + np.arange(40) / 30:
            heights.append(scene.height_at(points).astype(float))
        return np.sqrt((np.diff(heights, 3, axis=0) ** 2).mean(1))

    assert jerks(30 * DAY, 1e5).max() < 1.5 * np.median(jerks(0, 0))


@pytest.mark.parametrize(
    "change", [{"wind_speed": 12.05}, {"wind_direction": 0.5}, {"wind_fetch": 40400}]
)
def test_a_small_change_of_wind_is_a_small_change_of_sea(change):
    scene, points = sea(), scattered(2000, 100) + 1e5
    scene.time = 30 * DAY
    before = scene.height_at(points)
    scene.set(**change)
    assert 0 < (scene.height_at(points) - before).std() < 0.03 * before.std()


def test_choppiness_sharpens_the_crests_and_keeps_the_mean_level():
    points = scattered(100_000, 250)
    for choppiness, (least, most) in ((0, (0.9, 1.1)), (1, (1.5, 4))):
        scene = sea(choppiness=choppiness, wave_cascades=1)
        before, heights, after = (scene.height_at(points + np.array([x, 0])) for x in (-2, 0, 2))
        bends = np.abs(before - 2 * heights + after)
        assert least < bends[heights > 0.6].mean() / bends[heights < -0.6].mean() < most
        assert abs(heights.mean()) < 0.005
    assert pytest.approx(sea(choppiness=0).min_jacobian, abs=1e-3) == 1
    assert 0 < sea().min_jacobian < 0.7
    assert sea(choppiness=4).min_jacobian < 0


def test_normals_and_velocities_are_those_of_the_waves(device):
    work = SeaWork(SMALL | {"wave_cascades": 2})
    scene, rest = work.scene(device), scattered(300, 100)
    now, soon = (work.sampled(work.planes(time), rest) for time in (0, 1 / 32))
    np.testing.assert_allclose(scene.velocity_at(rest + now[:, :2]), 32 * (soon - now), atol=0.02)
    sides = [
        np.append(step, 0) + work.sampled(work.planes(0), rest + step) - now
        for step in np.eye(2) / 64
    ]
    normals = np.cross(*sides)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    assert np.quantile(np.abs(scene.normal_at(rest + now[:, :2]) - normals), 0.98) < 0.01


@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_every_material_draws_the_queried_surface_with_foam_on_its_crests(device, material):
    plain = {
        "normal_scale": 0,
        "detail_height": 0,
        "foam_normal_scale": 0,
        "whitecap_threshold": 0.85,
    }
    scene = sea(
        device,
        material=material,
        wave_cascades=2,
        mesh_detail=6,
        **SMALL | plain | looking_down(40, 40),
    )
    scene.set(cascade_resolution=64, cascade_tile=400)
    drawn = Camera(settings_of(scene)).points(scene.render("view_depth"))
    assert np.abs(scene.height_at(drawn[..., :2]) - drawn[..., 2]).max() < 0.1
    tilts = [
        normals[..., :2].ravel()
        for normals in (scene.render("normal"), scene.normal_at(drawn[..., :2]))
    ]
    assert np.corrcoef(*tilts)[0, 1] > 0.93
    assert tilts[0].std() == pytest.approx(tilts[1].std(), rel=0.15)
    foam, divergence = scene.render("foam"), scene.render("divergence")
    assert foam[divergence < -0.15].mean() > 0.05 + 3 * foam[divergence > 0].mean()


def test_foam_outlasts_its_crest_and_drifts_downwind():
    def foams(lifetime, times):
        view = {"camera_projection": "orthographic", "orthographic_height": 250} | looking_down(
            100, 250
        )
        scene = sea(
            wave_cascades=1,
            choppiness=1.5,
            whitecap_threshold=0.75,
            whitecap_lifetime=lifetime,
            foam_softness=1,
            **view,
        )
        return [ndimage.gaussian_filter(scene.render("foam"), 1) for scene.time in times]

    (brief, brief_later), (lasting, lasting_later) = (foams(each, (0, 1.5)) for each in (0.01, 4))
    assert lasting.mean() > 1.5 * brief.mean() > 0
    assert (
        np.corrcoef(lasting.ravel(), lasting_later.ravel())[0, 1]
        > 0.2 + np.corrcoef(brief.ravel(), brief_later.ravel())[0, 1]
    )

    first, later = foams(60, (0, 14))
    matches = np.fft.ifft2(np.fft.fft2(later) * np.fft.fft2(first).conj()).real
    # 3% of the wind's speed, for 14 s.
    assert np.unravel_index(matches.argmax(), matches.shape) == (0, 5)


def test_foam_does_not_depend_on_what_was_drawn_before(device):
    settings = SMALL | looking_down(60, 16) | {"whitecap_threshold": 0.9, "wave_cascades": 2}
    played, jumped = sea(device, **settings), sea(device, **settings)
    for played.time in (50, -0.3, 0.1, 0.2, 1.4):
        last = played.render("foam")
    jumped.time = 1.4
    assert last.any()
    assert np.array_equal(last, jumped.render("foam"))


def test_crests_leave_foam_in_the_flow_where_the_whitecaps_are(device):
    view = {"camera_projection": "orthographic", "orthographic_height": 96} | looking_down(100, 32)
    window = {"flow_resolution": 32, "flow_extent": 96, "flow_center": (300, 0), "tick_rate": 10}
    scene = sea(
        device,
        foam_rate=5,
        crest_foam=1,
        whitecap_threshold=0.8,
        wave_cascades=2,
        **SMALL | view | window | from_above(100, 300),
    )
    scene.time = 40
    whitecaps = scene.render("foam")[::-1]
    scene.step(0.1)
    left = scene.flow.foam > 0
    assert 0.003 < left.mean() < 0.4
    assert whitecaps[left].mean() > 3 * whitecaps[~left].mean()


def test_the_slopes_that_a_pixel_cannot_show_spread_the_sun_s_glitter_as_they_would():
    """From afar, one pixel has the light that many would have gathered."""

    def glitter(size, **settings):
        sky = dict.fromkeys(
            ["zenith_color", "horizon_color", "glow_color", "deep_color"], (0, 0, 0)
        )
        scene = sea(
            lighting="forward",
            normal_scale=0,
            roughness=0.05,
            whitecap_threshold=-1,
            haze=0,
            sun_elevation=45,
            sun_azimuth=0,
            choppiness=0,
            **sky | looking_down(100, size, 30) | settings,
        )
        scene.set(
            camera_projection="orthographic", orthographic_height=40, camera_position=(0, 0, 100)
        )
        return scene.render("linear").mean()

    assert glitter(8) == pytest.approx(glitter(700), rel=0.35)
    assert glitter(8, wave_cascades=1) == pytest.approx(glitter(8), rel=0.05)


def test_no_tile_shows_from_500_m_up():
    def repeat(source):
        """The highest correlation of the picture with itself, over 30 m away."""
        scene = sea(
            wave_source=source,
            wind_speed=5,
            wind_fetch=5000,
            wave_height=0.15,
            normal_scale=0,
            **looking_down(500, 400),
        )
        tilt = scene.render("normal")[..., 0]
        matches = np.fft.ifft2(np.abs(np.fft.fft2(tilt - tilt.mean(), (800, 800))) ** 2).real
        apart = np.hypot(*np.meshgrid(*[np.fft.fftfreq(800, 1 / 800)] * 2))
        return matches[apart > 30].max() / matches[0, 0]

    assert repeat("spectral") < 0.35 < 0.7 < repeat("flipbook")


def test_a_body_scales_the_sea_to_its_own_height():
    scene, points = sea(choppiness=0), scattered(100, 50)
    scene.add(wakelab.Water(level=-20, wave_height=0.5))
    np.testing.assert_allclose(
        scene.height_at(points, water=1) + 20, scene.height_at(points) / 4, atol=1e-4
    )


def test_copies_threads_and_back_ends_agree(device, monkeypatch):
    def picture(scene):
        scene.time = 2.3
        return scene.render("linear")

    work = SeaWork(
        SMALL
        | {
            "image_size": (40, 24),
            "camera_target": (0, 30, 0),
            "material": "ocean",
            "lighting": "matte",
        }
    )
    scene = work.scene(device, 1)
    found = picture(scene)
    assert np.array_equal(found, picture(copy.copy(scene)))
    assert np.array_equal(found, picture(work.scene(device, 3)))
    monkeypatch.setenv("WAKELAB_ISA", "baseline")
    assert np.abs(found - picture(work.scene("cpu"))).mean() < 1e-3


def test_a_bake_of_a_spectral_sea_has_its_spectrum(tmp_path):
    scene = sea(
        wind_direction=20,
        sea_swell=0.9,
        sea_swell_wavelength=50,
        sea_swell_direction=110,
        wave_tile=200,
        wave_resolution=32,
        wave_frames=16,
    )
    assert tmp_path / "waves.png" in wakelab.bake(scene, tmp_path)
    power = np.abs(np.fft.fft2(scene.flipbook.texels[..., 2] - 32767.5)) ** 2
    row, column = np.unravel_index(power.mean(0).argmax(), (32, 32))
    assert (min(row, 32 - row), min(column, 32 - column)) in ((4, 0), (4, 1))


def test_the_source_can_change_and_an_image_chooses_the_flipbook(tmp_path):
    small = {"wave_resolution": 32, "wave_frames": 16}
    scene, points = sea(**small), scattered(50, 20)
    spectral = scene.height_at(points)
    scene.set(wave_source="flipbook", wind_speed=7)
    assert np.array_equal(
        scene.height_at(points),
        sea(wave_source="flipbook", wind_speed=7, **small).height_at(points),
    )
    scene.set(wave_source="spectral", wind_speed=12)
    assert np.array_equal(scene.height_at(points), spectral)
    wakelab.bake(scene, tmp_path)
    scene.set_flipbook(tmp_path / "waves.png")
    assert scene.get("wave_source") == "flipbook"


def test_a_size_that_is_no_power_of_two_is_refused():
    with pytest.raises(ValueError, match="cascade_resolution must be a power of two, not 100"):
        sea(cascade_resolution=100)


@pytest.mark.parametrize("seed", range(12))
def test_any_accepted_sea_is_finite(seed):
    rng = np.random.default_rng(seed)
    rows = [
        row
        for row in wakelab.parameters().values()
        if row.group in ("sea", "bake") or row.name in ("wave_height", "choppiness")
    ]
    settings = {
        row.name: float(rng.choice([row.minimum, row.default, row.maximum]))
        for row in rows
        if row.type == "real"
    }
    scene = sea(
        wave_cascades=1 + seed % 4,
        wave_spectrum=("jonswap", "phillips")[seed // 6],
        cascade_resolution=32,
        **settings | looking_down(50, 12),
    )
    scene.time = rng.choice([-1e9, 0, 1e9])
    assert np.isfinite(scene.render("linear")).all()
    assert np.abs(scene.height_at(scattered(100, 1e4))).max() <= 3 * scene.get("wave_height")


def test_a_sweep_over_the_other_source_s_parameter_is_refused():
    with pytest.raises(
        ValueError,
        match='wave_tile would change nothing in ocean, unless its wave_source were "flipbook"',
    ):
        wakelab.sweep("ocean", wave_tile=[50, 100])
    with pytest.raises(ValueError, match="wave_cascades would change nothing in lagoon"):
        wakelab.sweep("lagoon", wave_cascades=[1, 2])


def test_in_the_preview_the_wind_is_live_only_on_a_spectral_sea():
    looks = [Look.of(sea(wave_source=source).describe()) for source in ("spectral", "flipbook")]
    assert [is_slow(wakelab.parameters()["wind_speed"], look) for look in looks] == [False, True]
