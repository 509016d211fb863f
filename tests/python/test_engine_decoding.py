"""Each preset's flow map, decoded by the arithmetic of its vendor's shader.

A decoder takes texels and the sidecar's scale, and gives the water's motion east and north in m/s.
A shader that samples its texture at `uv + shift * time` moves the pattern by minus `shift`.
"""

import json

import numpy as np
import pytest
from stages import pond

import wakelab
from wakelab.formats.images import read_image, unit_values
from wakelab.schema.presets import PRESETS

CODES = {"png8": 1 / 255, "png16": 1 / 65535, "exr": 1e-6}
# Water goes every way, at speeds from 0.003 to 3 m/s, except in the still south-west corner.
_RANDOM = np.random.default_rng(0)
ANGLES, SPEEDS = (
    _RANDOM.uniform(-np.pi, np.pi, (48, 48)),
    3 * 10 ** _RANDOM.uniform(-3, 0, (48, 48)),
)
SPEEDS[:8, :16] = 0
VELOCITY = np.dstack([np.cos(ANGLES), np.sin(ANGLES)]) * SPEEDS[..., None]
V_SOUTH = (1, -1)  # From (u, v) to (east, north), where v starts at the top of the image.


def exported(folder, preset, format):
    """The texels with the southern row first, and the sidecar's scale."""
    scene = pond()
    scene.flow.velocity = VELOCITY
    image, sidecar, _ = wakelab.export(scene, folder, preset=preset, format=format)
    return unit_values(read_image(image))[::-1], json.loads(sidecar.read_text())["scale"]


def signed(texels):
    return 2 * texels[..., :2] - 1


def wrapped(angle):
    return np.angle(np.exp(1j * angle))


def plain_shader(texels, scale):
    """The shader that the docs give, for presets whose engine fixes no format."""
    shift = -signed(texels) * scale
    return -shift


def crest(texels, strength):
    """Crest's Add Flow Map input centers red and green without doubling them, as world X and Z."""
    return (texels[..., :2] - 0.5) * strength


def waterways(texels, force):
    """The river shader looks back along the signed vector. Godot's v runs down the image."""
    shift = -signed(texels) * force
    return -shift * V_SOUTH


def labs_flowmap_shader(texels, distortion):
    """SideFX Labs' viewport shader negates both signed channels, and adds them to its u and v."""
    shift = -signed(texels) * distortion
    return -shift


def unreal_flow_maps_simple(texels, centimeters):
    """The material function negates only the first component. The docs say to negate the second."""
    vector = signed(texels) * centimeters * (1, -1)
    shift = vector * (-1, 1)
    return -shift * V_SOUTH / 100


def hdrp_heading(texels, orientation):
    """HDRP turns the surface's own current toward red and green, by blue's share of the angle."""
    x, z = np.moveaxis(signed(texels), -1, 0)
    return orientation + wrapped(np.arctan2(z, x) - orientation) * texels[..., 2]


def hdrp_with_alpha(texels, scale):
    heading = hdrp_heading(texels, 0.0)
    return np.dstack([np.cos(heading), np.sin(heading)]) * texels[..., 3:] * scale


DECODERS = {
    "wakelab": plain_shader,
    "unreal": unreal_flow_maps_simple,
    "unity": plain_shader,
    "unity_hdrp": hdrp_with_alpha,
    "crest": crest,
    "godot": waterways,
    "houdini": labs_flowmap_shader,
}


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("preset", PRESETS)
def test_an_engine_sees_the_simulation_s_velocity(tmp_path, preset, format):
    seen = DECODERS[preset](*exported(tmp_path, preset, format))
    np.testing.assert_allclose(seen, VELOCITY, rtol=0, atol=6 * CODES[format])


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("orientation", [0.0, 2.0])
def test_hdrp_turns_even_slow_water_the_whole_way(tmp_path, orientation, format):
    texels, _ = exported(tmp_path, "unity_hdrp", format)
    np.testing.assert_array_equal(texels[..., 2], SPEEDS > 0)
    expected = np.where(SPEEDS > 0, ANGLES, orientation)
    assert abs(wrapped(hdrp_heading(texels, orientation) - expected)).max() < 1.5 * CODES[format]


def test_filtering_toward_still_water_keeps_hdrp_s_direction(tmp_path):
    texels, _ = exported(tmp_path, "unity_hdrp", "png16")
    x, z = np.moveaxis(signed(0.2 * texels[8:] + 0.8 * texels[0, 0]), -1, 0)
    assert abs(wrapped(np.arctan2(z, x) - ANGLES[8:])).max() < 1e-3


def test_a_houdini_map_has_the_colors_that_labs_flowmap_to_color_gives(tmp_path):
    # The node rebuilds its tangent from two cross products, which reverses it, and then inverts
    # red. The two reversals cancel. Houdini's east is +X, and its north is -Z.
    along_u, along_v = np.array([1, 0, 0]), np.array([0, 0, -1])
    rebuilt = np.cross(np.cross(along_u, along_v), along_v)
    texels, scale = exported(tmp_path, "houdini", "exr")
    world = (VELOCITY[..., :1] * along_u + VELOCITY[..., 1:] * along_v) / scale
    colors = np.dstack([1 - (world @ rebuilt + 1) / 2, (world @ along_v + 1) / 2, 0 * SPEEDS])
    np.testing.assert_allclose(texels, colors, atol=1e-6)


def test_waterways_finds_no_foam_in_blue(tmp_path):
    assert not exported(tmp_path, "godot", "png8")[0][..., 2].any()
