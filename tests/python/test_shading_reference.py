"""Every material under every lighting against the float64 reference, on random inputs."""

import numpy as np
import pytest
from reference.lighting import Lit
from reference.materials import Pixels
from stages import pond

import wakelab

# Multiplied by up to 1.4 either way; the others are drawn from the ranges below.
VARIED_GROUPS = ("material", "stylized", "classic", "ocean", "lighting")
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
    "reflection": (0.6, 1),
    "roughness": (0.2, 0.5),
    "refraction": (1, 2),
    "detail_distance": (8, 14),
    "detail_height": (0.03, 0.06),
    "foam_offset": (-0.1, 0.1),
    "edge_foam_depth": (0.4, 0.8),
    "sparkle_threshold": (0.2, 0.3),
    "sparkle_intensity": (1, 3),
    "phong_exponent": (10, 40),
}


def random_scene(rng, device, material, lighting):
    settings = {
        name: np.clip(np.multiply(row.default, 1.4 ** rng.uniform(-1, 1)), row.minimum, row.maximum)
        for name, row in wakelab.parameters().items()
        if row.group in VARIED_GROUPS and row.type in ("real", "pair", "color")
    }
    settings |= {name: rng.uniform(*span) for name, span in RANGES.items()}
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
        choppiness=0,
        image_size=(70, 45),
        camera_position=(0.3, -6, 4.5),
        flow_extent=12,
        **settings,
    )
    scene.flow.splat(rng.uniform(-3, 3, (6, 2)), rng.normal(0, 1, (6, 2)), 1.8)
    scene.step(1 / 60)
    scene.time = rng.uniform(0, 100)
    textures = {
        name: rng.integers(40, 216, (32, 32, 4), np.uint8)
        for name in ("normal", "mask", "detail", "foam", "sparkle")
    }
    for name, image in textures.items():
        scene.set_texture(name, image)
    depth = scene.render("view_depth") + rng.uniform(0.15, 2, (45, 70)) ** 2
    return scene, lamps, textures, (rng.uniform(0, 1, (45, 70, 3)), depth)


def assert_matches(actual, expected):
    """Refraction and sparkle pick a pixel or an octave, and a tie may fall either way."""
    expected = np.reshape(expected, actual.shape)
    assert expected.std() > 0.02
    assert np.isfinite(actual).all()
    close = np.abs(actual - expected) <= 3e-3 * (1 + np.abs(expected))
    assert close.mean() > 0.99


@pytest.mark.parametrize("lighting", ["matte", "sparkle", "phong", "forward", "unlit"])
@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_a_material_and_a_lighting_agree_with_the_reference(device, material, lighting):
    rng = np.random.default_rng(list((material + lighting).encode()))
    scene, lamps, textures, backdrop = random_scene(rng, device, material, lighting)
    pixels = Pixels(scene, textures, backdrop)
    surface = getattr(pixels, material)()
    expected = {"linear": Lit(pixels, surface, lamps).color()}
    if lighting == "matte":
        expected |= {
            "normal": surface.normal,
            "opacity": surface.opacity,
            "foam": surface.foam,
            "water_depth": pixels.depth,
            "flow": scene.flow.sample(pixels.p),
            "elevation": pixels.position[..., 2],
        }
    for channel, values in expected.items():
        assert_matches(scene.render(channel, backdrop=backdrop), values)


def test_plain_sparkle_agrees_with_the_reference(device):
    rng = np.random.default_rng(3)
    scene, lamps, textures, backdrop = random_scene(rng, device, "stylized", "sparkle")
    scene.set(sparkle_focus=False)
    pixels = Pixels(scene, textures, backdrop)
    expected = Lit(pixels, pixels.stylized(), lamps).color()
    assert_matches(scene.render("linear", backdrop=backdrop), expected)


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
