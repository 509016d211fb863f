"""The net of light that ripples focus on the bed."""

import numpy as np

from reference.textures import mix, sat


def caustic_gain(pixels, sun):
    """What the light of the bed is multiplied by. It uses the refracted thickness."""
    s = pixels.s
    depth = pixels.thickness * abs(pixels.direction[..., 2:])
    focus = sat(3 * depth) * sat(1 - depth / s.caustic_depth)
    bed = pixels.p + pixels.direction[..., :2] * np.minimum(pixels.thickness, 100)
    # The light came in on the sun's side, at a slant that refraction has cut to about 3 / 4.
    entry = bed + 0.75 * depth * sun[:2] + 0.6 * sat(depth) * pixels.slope
    first = pixels.panned("caustics", s.caustic_tile, (0.035, 0.012), at=entry)
    second = pixels.panned("caustics", 1.31 * s.caustic_tile, (-0.02, 0.025), 1, at=entry)
    net = (first + second)[..., :1] / max(2 * pixels.textures["caustics"].mean[0], 1e-3)
    return mix(1, net, focus * s.caustics)
