"""Faults that other water has had, and how bodies and lights go together."""

import numpy as np
import pytest
from reference.surface import Camera, settings_of
from stages import flat_backdrop, from_above, pixels, pond

import wakelab
from wakelab.formats.scene_file import built_in_scenes
from wakelab.study import metrics

MAGENTA = (1, 0, 1)


@pytest.mark.parametrize("material", ["stylized", "ocean"])
def test_flow_mapped_water_does_not_pulse(material):
    scene = pond(
        material=material, wave_height=0, ripple_gain=0, edge_foam_depth=0, foam_speed=1000
    )
    scene.set(
        image_size=(256, 256),
        foam_offset=-2,
        normal_scale=0.1,
        detail_height=0.05,
        **from_above(12),
    )
    scene.flow.velocity = np.full((48, 48, 2), 0.8)
    brightness, contrast = [], []
    for time in np.linspace(0, scene.get("flow_period"), 24):
        scene.time = time
        brightness.append(scene.render("linear").mean())
        contrast.append(scene.render("normal")[..., :2].std())
    for series in (brightness, contrast):
        assert np.ptp(series) < 0.05 * np.mean(series)


@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_a_post_in_front_tints_no_water_and_gets_no_foam(device, material):
    scene = pond(
        device=device, material=material, refraction=10, opacity=0.3, camera_position=(0, -6, 5)
    )
    scene.set(lighting="matte", foam_offset=-2, shore_foam_falloff=16)
    color, depth = flat_backdrop(scene)
    depth[:] = scene.render("view_depth") + 3
    plain = scene.render("linear", backdrop=(color, depth))
    post = np.zeros(depth.shape, bool)
    post[:, 28:35] = True
    # Only just in front, and so farther than the water in the rows below.
    color[post], depth[post] = MAGENTA, depth[post] - 3.05
    image = scene.render("linear", backdrop=(color, depth))
    assert (image[post] == MAGENTA).all()
    assert (image[~post][:, 0] - image[~post][:, 1]).max() <= (
        plain[..., 0] - plain[..., 1]
    ).max() + 0.05
    assert scene.render("foam", backdrop=(color, depth)).max() < 1e-6


def test_refraction_is_a_length_in_the_world_and_zero_at_the_shore():
    def shift(size, height, thickness, refraction=1):
        scene = pond(image_size=(size, size), opacity=0, reflection=0, haze=0, lighting="matte")
        scene.set(
            wave_height=0, normal_scale=0, edge_foam_depth=0, refraction=refraction, field_of_view=2
        )
        scene.set(swell_amplitude=30, swell_wavelength=1e4, **from_above(height))
        meters = (np.arange(size) - size / 2) * 2 * height * np.tan(np.radians(1)) / size
        ramp = np.broadcast_to((meters + 10)[None, :, None], (size, size, 3))
        bent = scene.render("linear", backdrop=(ramp, scene.render("view_depth") + thickness))
        return (bent - ramp)[size // 2, size // 2, 0]

    slope = 30 * 2 * np.pi / 1e4
    for size, height in ((400, 4), (800, 4), (800, 10)):
        assert shift(size, height, 5) == pytest.approx(-slope, rel=0.03)
    assert abs(shift(400, 4, 1e-3)) < 1e-5
    assert abs(shift(400, 4, 5, refraction=0)) < 1e-5


def roughness_of_motion(scene, advance):
    """Second differences of consecutive frames, which jitter and stutter raise."""
    frames = []
    for index in range(12):
        advance(index)
        frames.append(scene.render("normal"))
    assert np.abs(np.diff(frames, axis=0)).mean() > 1e-4
    return np.abs(np.diff(frames, 2, axis=0)).mean()


@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
@pytest.mark.parametrize(
    ("distance", "time"), [(1e5, 0), (0, 30 * 86400)], ids=["100 km", "30 days"]
)
def test_motion_is_as_smooth_far_away_and_after_a_month(material, distance, time):
    def roughness(x, start):
        scene = pond(material=material, swell_amplitude=0.1, image_size=(200, 150), foam_offset=-2)
        scene.time = start

        def advance(index):
            scene.set(**from_above(6, x + 0.002 * index, -x))
            scene.step(1 / 240)

        return roughness_of_motion(scene, advance)

    assert roughness(distance, time) < 1.3 * roughness(0, 0)


def test_a_wake_moves_smoothly_between_ticks():
    mover = wakelab.Mover(path=[(-3, 0), (9, 0)], closed=False, speed=2, radius=1)
    scene = pond(
        wakelab.Water(), mover, flow_extent=10, wave_height=0, ripple_gain=0, **from_above(8)
    )
    scene.step(1.01)
    frames = []
    for _ in range(30):
        scene.step(1 / 144)
        frames.append(scene.render("flow"))
    changes = np.abs(np.diff(frames, axis=0)).mean((1, 2, 3))
    assert changes.max() < 1.25 * changes.min()


def test_a_scene_s_wake_does_not_depend_on_the_frame_rate():
    fields = []
    for frame_rate in (24, 60, 144):
        scene = wakelab.Scene("lagoon", flow_resolution=128)
        for _ in range(frame_rate):
            scene.step(1 / frame_rate)
        fields.append(scene.flow.velocity)
    assert np.ptp(fields, axis=0).max() < 1e-4


@pytest.mark.parametrize("name", built_in_scenes())
def test_a_built_in_scene_starts_with_its_wake(name):
    scene = wakelab.Scene(name, image_size=(160, 90))
    assert np.abs(scene.render("flow")).max() > 0.3
    assert scene.render("foam").max() > 0.5


def test_the_window_follows_a_mover():
    mover = wakelab.Mover(path=[(0, 0), (500, 0)], closed=False, speed=20, followed=True, radius=2)
    scene = pond(wakelab.Water(), mover)
    scene.step(10)
    assert scene.flow.center == pytest.approx((200, 0))
    assert scene.flow.sample((197, 0))[0] > 1


def test_the_swell_covers_and_uncovers_the_reef_s_rocks():
    scene = wakelab.Scene("reef", image_size=(9, 9), field_of_view=2, **from_above(9, -3.6, -2.5))
    covered = []
    for time in np.linspace(0, scene.get("swell_period"), 16):
        scene.time = time
        covered.append(scene.render("water")[4, 4])
    assert 0 < np.mean(covered) < 1


def tinted(level, color):
    stops = [(0, *color), (1, *color)]
    return wakelab.Water(level=level, gradient=stops, opacity=0.5, wave_height=0, refraction=0)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_layers_blend_from_back_to_front_in_any_order(device, order):
    bodies = [tinted(0, (1, 0, 0)), tinted(-1, (0, 1, 0)), tinted(-2, (0, 0, 1))]
    white = {
        "ambient_color": (1, 1, 1),
        "sun_color": (0, 0, 0),
        "lighting": "matte",
        "normal_scale": 0,
    }
    scene = pond(
        *(bodies[i] for i in order), device=device, reflection=0, haze=0, **white, **from_above(4)
    )
    backdrop = flat_backdrop(scene, (0, 0, 0))
    assert np.abs(scene.render("linear", backdrop=backdrop) - (0.5, 0.25, 0.125)).max() < 1e-4
    scene.set(single_layer=True)
    assert np.abs(scene.render("linear", backdrop=backdrop) - (0.5, 0, 0)).max() < 1e-4


def test_crossing_layers_are_ordered_for_each_pixel():
    scene = pond(tinted(0, (1, 0, 0)), tinted(0, (0, 0, 1)), reflection=0, **from_above(9))
    scene.set(water=0, swell_amplitude=0.3, swell_wavelength=5)
    red, _, blue = np.moveaxis(
        scene.render("linear", backdrop=flat_backdrop(scene, (0, 0, 0))), -1, 0
    )
    red_on_top = scene.render("elevation") > 1e-3
    assert 0.3 < red_on_top.mean() < 0.7
    assert ((red > blue) == red_on_top).mean() > 0.98


def test_sparkle_can_be_on_for_one_body_and_off_for_the_next():
    left = wakelab.Water(center=(-5, 0), size=(10, 20))
    right = wakelab.Water(center=(5, 0), size=(10, 20), lighting="matte")
    scene = pond(
        left, right, lighting="matte", sparkle_threshold=0.4, sparkle_focus=False, **from_above(4)
    )
    backdrop = flat_backdrop(scene)
    matte = scene.render("linear", backdrop=backdrop)
    scene.set(lighting="sparkle")
    added = np.abs(scene.render("linear", backdrop=backdrop) - matte)
    assert added[:, :31].max() > 0.5
    assert added[:, 33:].max() == 0


def test_light_count_lights_lamps_in_order_and_shows_their_shapes():
    lamps = [wakelab.Lamp(position=(x, 0, 1), shape="lantern", range=2, scale=2) for x in (-3, 3)]
    scene = pond(wakelab.Water(), *lamps, lighting="forward", **from_above(9))
    images = []
    for count in range(3):
        scene.set(light_count=count)
        images.append(scene.render("linear"))
    for changed, half in zip(
        np.abs(np.diff(images, axis=0)), (np.s_[:32], np.s_[32:]), strict=True
    ):
        assert changed[:, half].max() > 1
        assert changed[:, half].sum() == pytest.approx(changed.sum(), rel=1e-3)


def test_antialiasing_brings_a_slanted_edge_close_to_its_true_coverage(device):
    y, x = (np.indices((48 * 8, 64 * 8)) + 0.5) / 8
    for bright in (y > 15 + x / 7, x > 40 - y / 5):
        scene = pond(wakelab.Lamp(position=(0, 0, 0)), device=device, bloom=0, antialiasing=False)
        backdrop = (np.repeat(bright[4::8, 4::8, None], 3, -1) * 1.0, np.ones((48, 64)))
        hard = pixels(scene, backdrop=backdrop)[..., 1]
        truth = bright.reshape(48, 8, 64, 8).mean((1, 3)) * hard.max()
        scene.set(antialiasing=True)
        smooth = pixels(scene, backdrop=backdrop)[..., 1]
        assert ((smooth - truth) ** 2).mean() < 0.35 * ((hard - truth) ** 2).mean()


def test_bloom_spreads_only_what_is_too_bright(device):
    scene = pond(wakelab.Lamp(position=(0, 0, 0)), device=device, bloom=1, antialiasing=False)
    color, depth = flat_backdrop(scene, (0, 0, 0))
    color[24, 10], color[24, 50] = (1, 1, 1), (30, 0, 0)
    image = pixels(scene, backdrop=(color, depth))
    assert not image[25, 5:15].any()
    assert image[24, 51, 0] > image[24, 53, 0] > 0 == image[24, 51, 1]
    assert np.ptp(image[[24, 24, 22, 26], [48, 52, 50, 50], 0]) <= 1


def test_a_wall_is_reflected_where_a_mirror_would_show_it(device):
    calm = {
        "wave_height": 0,
        "normal_scale": 0,
        "haze": 0,
        "edge_foam_depth": 0,
        "lighting": "matte",
    }
    scene = pond(device=device, camera_position=(0, -10, 1.5), camera_target=(0, 0, 1), **calm)
    scene.set(image_size=(64, 96))
    camera = Camera(settings_of(scene))
    depth = 10 / camera.rays[..., 1]
    x, _, z = np.moveaxis(camera.points(depth), -1, 0)
    wall, mirrored = ((np.abs(x) < 1.2) & (side * z > 0) & (side * z < 2) for side in (1, -1))
    backdrop = np.where(wall[..., None], MAGENTA, 0.0), np.where(wall, depth, np.inf)
    sky_only = scene.render("linear", backdrop=backdrop)
    scene.set(scenery_reflection=1)
    change = scene.render("linear", backdrop=backdrop) - sky_only
    shows_wall = change[..., 1] < -1e-3
    assert (change[shows_wall][:, 0] > 0).all()
    assert (shows_wall != mirrored).sum() < 0.08 * mirrored.sum()
    assert not change[~shows_wall & ~mirrored].any()


def test_caustics_move_the_bed_s_light_about_and_fade_with_depth(device):
    scene = pond(device=device, opacity=0, reflection=0, haze=0, lighting="matte", caustics=1)
    scene.set(caustic_depth=4, edge_foam_depth=0, wave_height=0, **from_above(8))
    shallow = scene.render("linear", backdrop=flat_backdrop(scene, depth=9))
    assert shallow.mean() == pytest.approx(0.2, rel=0.05)
    assert shallow.std() > 0.04
    scene.step(1)
    assert (
        np.abs(scene.render("linear", backdrop=flat_backdrop(scene, depth=9)) - shallow).mean()
        > 0.02
    )
    np.testing.assert_allclose(
        scene.render("linear", backdrop=flat_backdrop(scene, depth=13)), 0.2, atol=1e-6
    )


@pytest.mark.parametrize(
    "view", [{}, {"camera_position": (9, -6, 2.5), "camera_target": (-3, 10, 0), "light_count": 64}]
)
def test_focused_sparkle_is_much_nearer_to_forward_than_matte_is(view):
    scene = wakelab.Scene("lagoon", image_size=(480, 270), flow_resolution=128, **view)

    def measured(metric, **settings):
        scene.set(**settings)
        return metric(scene)

    matte = measured(metrics.flip, lighting="matte")
    assert measured(metrics.flip, lighting="sparkle") < 0.75 * matte
    assert measured(metrics.flip, lighting="sparkle", sparkle_focus=False) > 0.9 * matte


def test_each_body_mirrors_a_lamp_at_its_own_level(device):
    """The lamp's image is as far below a body as the lamp is above it."""
    bodies = [wakelab.Water(center=(x, 0), size=(6, 30), level=z) for x, z in ((-3, 0), (3, 1))]
    lamps = [wakelab.Lamp(position=(x, 4, 3), range=12) for x in (-3, 3)]
    calm = {"wave_height": 0, "normal_scale": 0, "sun_color": (0, 0, 0), "sparkle_intensity": 0}
    scene = pond(*bodies, *lamps, device=device, camera_position=(0, -9, 5), **calm)
    scene.set(volume_resolution=32, camera_target=(0, 0, 0))
    brightest = []
    for lighting in ("sparkle", "forward"):
        scene.set(lighting=lighting)
        red = scene.render("linear")[..., 0]
        brightest.append(
            [np.unravel_index(half.argmax(), half.shape) for half in np.hsplit(red, 2)]
        )
    assert abs(brightest[1][0][0] - brightest[1][1][0]) > 3
    np.testing.assert_allclose(*brightest, atol=1)


@pytest.mark.parametrize("material", ["stylized", "ocean"])
@pytest.mark.parametrize("name", ["flow_period", "wind_drift", "wave_velocity_top"])
def test_flow_mapping_shows_at_time_0(material, name):
    low, high = (pixels(pond(material=material, **{name: value})) for value in (0.1, 0.5))
    assert (low != high).any(-1).mean() > 0.02


def test_rings_beside_an_obstacle_are_shaded_alike_at_any_width_of_lanes(monkeypatch):
    normals = []
    for name in ("baseline", "avx2"):
        monkeypatch.setenv("WAKELAB_ISA", name)
        if not wakelab.devices()[0].available:
            pytest.skip(f"this CPU lacks {name}")
        scene = pond(rings=True, flow_extent=6, image_size=(200, 200), **from_above(4))
        scene.obstacles = wakelab.Obstacles(mask=np.ones((1, 1)), size=(1, 1))
        scene.flow.drop((0.9, 0.2), 0.5, 0.2)
        scene.step(1)
        normals.append(scene.render("normal"))
    np.testing.assert_allclose(*normals, atol=5e-3)
