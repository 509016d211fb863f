"""Every material under every lighting against the float64 reference, on random inputs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from reference.lighting import Lit
from reference.materials import SKY_DEPTH, Pixels
from reference.scene_flow import SceneFlow
from reference.surface import Surface
from stages import pond

import wakelab

# Every other group counts as shading, so that a new group is varied too.
OTHER_GROUPS = ("wake", "flow", "riders", "frame", "bake", "sea")
# The reference has no mesh, so it knows where a pixel's water rests only if none moves sideways.
FIXED = {"choppiness": 0, "wake_gain": 1, "wake_glow": 0}
# A parameter that has no range here is its default, multiplied or divided by up to 1.4.
RANGES = {
    "sun_azimuth": (60, 120),
    "sun_elevation": (20, 50),
    "haze": (5, 20),
    "wind_direction": (-180, 180),
    "wave_height": (0.2, 0.4),
    "wave_offset": (-0.2, 0.2),
    "swell_amplitude": (0.1, 0.2),
    "swell_wavelength": (5, 9),
    "swell_direction": (-180, 180),
    "ripple_gain": (-0.1, 0.1),
    "fade_distance": (5, 7),
    "fade_levels": (2, 4),
    "metallic": (0.1, 0.5),
    "opacity": (0.6, 1),
    "crest_overhead": (0.2, 0.6),
    "reflection": (0.6, 1),
    # A narrower highlight would magnify the rounding of a GPU's texture filter past the tolerance.
    "roughness": (0.3, 0.5),
    "refraction": (0.6, 0.9),
    "detail_distance": (8, 14),
    "detail_height": (0.03, 0.06),
    "foam_offset": (-0.1, 0.1),
    "edge_foam_depth": (0.4, 0.8),
    "sparkle_threshold": (0.2, 0.3),
    "sparkle_intensity": (1, 3),
    "phong_exponent": (10, 40),
    "scenery_reflection": (0.6, 0.95),
    "caustics": (0.6, 0.95),
    "caustic_depth": (2, 4),
    "foam_rate": (1.5, 2.5),
    "silt_rate": (1, 2),
    "crest_foam": (0.5, 1),
    "wind_drift": (0.08, 0.15),
    "ring_gain": (0.4, 0.6),
    "glow_color": (2, 4),
}


def shading_parameters():
    return [
        row
        for row in wakelab.parameters().values()
        if row.group not in OTHER_GROUPS
        and row.type in ("real", "pair", "point", "color")
        and row.name not in FIXED
    ]


def random_value(rng, row):
    shape = np.shape(row.default)
    if row.name in RANGES:
        value = rng.uniform(*RANGES[row.name], shape)
    else:
        factor = 1.4 ** (rng.choice([-1, 1], shape) * rng.uniform(0.2, 1, shape))
        value = np.clip(factor * np.array(row.default), row.minimum, row.maximum)
    assert np.all((value != 0) & (value != row.default)), f"give {row.name} a range in RANGES"
    return value


def stir_up(rng, flows):
    """Gives each flow the same wakes, rings, current and walls."""
    current = wakelab.Current(velocity=rng.normal(0, 0.5, (3, 4, 2)), center=(0, 1), size=(9, 8))
    walls = np.zeros((48, 48), bool)
    walls[20, 12:34] = walls[14:30, 27] = True
    splats = list(zip(rng.uniform(-3, 3, (6, 2)), rng.normal(0, 1, (6, 2)), strict=True))
    drops = rng.uniform((-4, -3), (4, 5), (12, 2))
    for flow in flows:
        flow.current, flow.obstacles = current, walls
        for position, velocity in splats:
            flow.splat(position, velocity, 1.8)
        for position in drops:
            flow.drop(position, 1.1, 0.15)
        flow.stir((-2, -2), (2, 1), 1, duration=1, intensity=0.5, push=0.5)


def random_backdrop(rng, scene):
    """A rough bed, and blocks that stand out of the water. Beyond the water there is sky."""
    water = scene.render("view_depth").astype(float)
    height, width = water.shape
    color = rng.uniform(0, 1, (height, width, 3))
    depth = np.minimum(water + rng.uniform(0.15, 2, water.shape) ** 2, SKY_DEPTH)
    for left, foot in zip(np.arange(0.02, 1, 0.2), rng.uniform(0.25, 0.6, 5), strict=True):
        rows = slice(int(max(foot - 0.4, 0) * height), int(foot * height))
        columns = slice(int(left * width), int((left + 0.13) * width))
        depth[rows, columns] = 0.99 * water[rows.stop, columns].min()
        shade = np.linspace(0.5, 2, rows.stop - rows.start)[:, None, None]
        color[rows, columns] = rng.uniform(0, 2, 3) * shade
    return color, depth


def random_scene(rng, device, material, lighting, **given):
    settings = {row.name: random_value(rng, row) for row in shading_parameters()} | FIXED
    settings |= {"image_size": (70, 45), "camera_position": (0.3, -6, 4.5)}
    # Long ticks let a few of them make plenty of foam, and put a frame well ahead of the last one.
    settings |= {"flow_extent": 12, "rings": True, "tick_rate": 8, "settle_time": 0}
    stops = np.column_stack([np.sort(rng.uniform(0, 4, 5)), rng.uniform(0, 1, (5, 3))])
    lamps = [
        wakelab.Lamp(
            position=(*rng.uniform(-4, 4, 2), rng.uniform(1, 3)),
            light_color=rng.uniform(0, 1, 3),
            intensity=rng.uniform(0.3, 1),
            range=rng.uniform(2, 6),
            direction=(*rng.uniform(-0.5, 0.5, 2), -1),
            inner_angle=20,
            outer_angle=rng.choice([55, 180]),
        )
        for _ in range(40)
    ]
    scene = pond(
        wakelab.Water(gradient=stops.tolist() if lighting in ("matte", "phong") else ()),
        *lamps,
        device=device,
        material=material,
        lighting=lighting,
        **settings | given,
    )
    scene.time = rng.uniform(0, 100)
    flow = SceneFlow(scene)
    stir_up(rng, [scene.flow, flow])
    for each in (scene, flow):
        each.step(2.6 / 8)
    textures = {
        name: rng.integers(40, 216, (32, 32, 4), np.uint8)
        for name in ("normal", "mask", "detail", "foam", "sparkle", "caustics")
    }
    for name, image in textures.items():
        scene.set_texture(name, image)
    backdrop = random_backdrop(rng, scene)
    return SimpleNamespace(
        scene=scene, flow=flow, lamps=lamps, textures=textures, backdrop=backdrop
    )


def shaded(case):
    """The reference's pixels, the material's attributes there, and the lit picture."""
    pixels = Pixels(case.scene, case.flow, case.textures, case.backdrop)
    surface = getattr(pixels, case.scene.get("material"))()
    return pixels, surface, Lit(pixels, surface, case.lamps).color()


def assert_matches(actual, expected):
    """Refraction and sparkle pick a pixel or an octave, and a tie may fall either way."""
    expected = np.reshape(expected, actual.shape)
    assert expected.std() > 0.02
    assert np.isfinite(actual).all()
    close = np.abs(actual - expected) <= 3e-3 * (1 + np.abs(expected))
    assert close.mean() > 0.99


def assert_channel_matches(case, pixels, channel, expected):
    """Only pixels of water count, so that the scenery takes up none of the allowance for ties."""
    actual, water = case.scene.render(channel, backdrop=case.backdrop), pixels.shows_water[..., 0]
    assert_matches(actual[water], expected[water])


def test_every_shading_parameter_is_drawn_off_zero_and_off_its_default():
    scene = random_scene(np.random.default_rng(0), "cpu", "stylized", "matte").scene
    for row in shading_parameters():
        value = np.array(scene.get(row.name))
        assert np.all((value != 0) & (value != row.default)), row.name
    assert set(RANGES) <= {row.name for row in shading_parameters()}


@pytest.mark.parametrize("default", [0.0, (0.5, 0.0)])
def test_a_new_parameter_whose_default_is_zero_needs_a_range(default):
    row = replace(wakelab.parameters()["caustics"], name="rainbows", default=default)
    with pytest.raises(AssertionError, match="give rainbows a range"):
        random_value(np.random.default_rng(0), row)


@pytest.mark.parametrize("lighting", ["matte", "sparkle", "phong", "forward", "unlit"])
@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_a_material_and_a_lighting_agree_with_the_reference(device, material, lighting):
    rng = np.random.default_rng(list((material + lighting).encode()))
    case = random_scene(rng, device, material, lighting)
    pixels, surface, color = shaded(case)
    expected = {"linear": color}
    if lighting == "matte":
        expected |= {
            "normal": surface.normal,
            "opacity": surface.opacity,
            "foam": surface.foam,
            "water_depth": pixels.depth,
            "flow": pixels.flow,
            "elevation": pixels.position[..., 2],
        }
    for channel, values in expected.items():
        assert_channel_matches(case, pixels, channel, values)


@pytest.mark.parametrize("third_phase", [0, 0.5])
def test_silt_in_the_ocean_agrees_with_the_reference(device, third_phase):
    """A phase has no weight at 0, and the most at a half."""
    case = random_scene(np.random.default_rng(4), device, "ocean", "unlit")
    case.scene.time = (7 + third_phase - 2 / 3) * case.scene.get("flow_period")
    pixels, _, color = shaded(case)
    assert_channel_matches(case, pixels, "linear", color)


def test_plain_sparkle_agrees_with_the_reference(device):
    rng = np.random.default_rng(3)
    case = random_scene(rng, device, "stylized", "sparkle", sparkle_focus=False)
    pixels, _, color = shaded(case)
    assert_channel_matches(case, pixels, "linear", color)


def test_rings_fade_from_large_pixels_as_in_the_reference(device):
    rng = np.random.default_rng(5)
    case = random_scene(rng, device, "stylized", "unlit", image_size=(35, 22), ring_gain=3)
    pixels, surface, _ = shaded(case)
    assert_channel_matches(case, pixels, "normal", surface.normal)


MIRROR = dict.fromkeys(["shore_color", "shallow_color", "deep_color"], (0.9, 0.9, 0.9))
MIRROR |= {"metallic": 1, "refraction": 0, "normal_scale": 0.1, "fade_levels": 0}
MIRROR |= {"foam_rate": 0, "silt_rate": 0, "foam_speed": 99}
VIEWS = {
    "with the horizon": {"camera_position": (0.3, -9, 2.2)},
    "from above": {"camera_position": (0.3, -5, 4.5), "field_of_view": 70},
    "more rows than are searched": {
        "camera_position": (0.3, -9, 2.2),
        "image_size": (16, 545),
        "normal_strength": 0.3,
    },
}


@pytest.mark.parametrize("view", VIEWS)
def test_scenery_in_a_mirror_agrees_with_the_reference(device, view):
    """Bright metal with no foam shows little but its reflections."""
    rng = np.random.default_rng(8)
    case = random_scene(rng, device, "stylized", "unlit", **MIRROR | VIEWS[view])
    pixels, surface, color = shaded(case)
    pixels.s.scenery_reflection = 0
    mirrored = abs(color - Lit(pixels, surface, case.lamps).color()).max(-1) > 0.02
    assert mirrored.mean() > 0.03
    assert_channel_matches(case, pixels, "linear", color)


def test_rafts_on_a_steep_swell_are_mirrored_as_in_the_reference(device):
    """Some of the mirrored rays point down, and some pass over rafts in the troughs."""
    swell = {"swell_amplitude": 0.6, "swell_wavelength": 8, "swell_direction": 70}
    given = MIRROR | swell | {"normal_strength": 2, "camera_position": (0.3, -8, 2.5)}
    case = random_scene(np.random.default_rng(9), device, "stylized", "unlit", **given)
    water = case.scene.render("view_depth").astype(float)
    rows = np.indices(water.shape)[0]
    rafts = rows % 3 == 0
    color = np.where(rafts[..., None], (2, 0, 1) + rows[..., None] * (0, 1 / 15, 0), 0.3)
    case.backdrop = color, np.minimum(water * np.where(rafts, 0.99, 1.5), SKY_DEPTH)
    pixels, _, color = shaded(case)
    assert_channel_matches(case, pixels, "linear", color)


@pytest.mark.parametrize("splat", [False, True], ids=["after a stir", "after a splat"])
def test_rings_and_ripples_lift_the_surface_between_ticks_as_in_the_reference(device, splat):
    rng = np.random.default_rng(6)
    case = random_scene(rng, device, "stylized", "unlit", image_size=(9, 9))
    if splat:
        for flow, clock in ((case.scene.flow, case.scene), (case.flow, case.flow)):
            flow.splat((1, 0), (2, -1), 2)
            clock.step(1 / 8)
    points = rng.uniform(-7, 7, (400, 2))
    expected = Surface(case.scene, case.flow).displaced(points)[:, 2]
    assert abs(case.flow.rings_at(points)).max() > 0.02
    np.testing.assert_allclose(case.scene.height_at(points), expected, atol=1e-4)


def test_the_image_is_the_tone_mapped_linear_channel(device):
    scene = pond(
        wakelab.Lamp(position=(0, 0, 1)), device=device, exposure=1.7, bloom=0, antialiasing=False
    )
    color = np.random.default_rng(0).uniform(0, 1.5, (48, 64, 3)) ** 4
    light = 1.7 * color
    toned = light**2 / np.sqrt((light + 0.025) ** 2 + light**4)
    srgb = np.where(toned < 0.0031308, 12.92 * toned, 1.055 * toned ** (1 / 2.4) - 0.055)
    image = np.asarray(scene.render(backdrop=(color, np.ones((48, 64)))))
    assert np.abs(image[..., :3] - 255 * srgb).max() < 1
    assert (image[..., 3] == 255).all()
