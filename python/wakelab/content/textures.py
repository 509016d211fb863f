"""The generated textures. Each is square RGBA that tiles, with the lowest y in row 0."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wakelab.content.noise import (
    Field,
    band,
    bubbles,
    equalized,
    froth,
    gaussian,
    slopes,
    standardized,
)

Texels = NDArray[np.uint8]
SIZE = 256


def _pack(*deviations: Field) -> Texels:
    """Packs deviations from mid-gray into the channels of an RGBA texture."""
    texels = np.full((*deviations[0].shape, 4), 128, np.uint8)
    for index, deviation in enumerate(deviations):
        texels[..., index] = np.clip(deviation + 0.5, 0, 1) * 255 + 0.5
    return texels


def _normals(height: Field, spread: float) -> tuple[Field, Field]:
    across, up = slopes(height)
    scale = spread / np.sqrt((across.var() + up.var()) / 2)
    return across * scale, up * scale


@cache
def _threads() -> Field:
    """A foam pattern that is high on the threads and low in the holes between them."""
    holes = standardized(bubbles(20, SIZE, 9, 0.09)) + 0.42 * standardized(
        bubbles(30, SIZE, 24, 0.06)
    )
    return gaussian(holes + 0.15 * band(21, SIZE, 3, 60))


def normal() -> Texels:
    """RG: the slopes of small ripples."""
    return _pack(*_normals(band(1, SIZE, 5, 36, falloff=2.1), 0.14))


def mask() -> Texels:
    """R: how much foam it takes to cover each texel."""
    return _pack(-0.19 * _threads())


def detail() -> Texels:
    """Short, peaked waves, on the scales that kernels/materials/ocean.h decodes."""
    height = band(2, SIZE, 4, 70, falloff=2.15, stretch=1.5)
    height = standardized(height + 0.15 * height**2) / 4
    across, up = slopes(height)
    foam = np.clip(gaussian(height + 0.15 * band(3, SIZE, 3, 30)) * 0.3 + 0.2, 0, 1)
    return _pack(across / 128, up / 128, height / 2, foam - 0.5)


def foam() -> Texels:
    """RG: slopes. B: soft foam. A: the height of hard foam."""
    soft = gaussian(band(4, SIZE, 3, 90, 0.7) + 1.8 * _threads())
    return _pack(*_normals(_threads(), 0.14), 0.27 * soft - 0.08, 0.24 + 0.42 * _threads())


def lace() -> Texels:
    """RG: slopes. B: the coverage at which foam reaches each texel. A: broad noise."""
    holes = (
        froth(40, SIZE, 8, 0.13) + 0.5 * froth(43, SIZE, 19, 0.08) + 0.04 * band(46, SIZE, 2, 16)
    )
    coverage = equalized(holes)
    return _pack(*_normals(-coverage, 0.14), coverage - 0.5, 0.19 * band(47, SIZE, 3, 30, 1.4))


def sparkle() -> Texels:
    """R and G: two unrelated fields, whose peaks meet as sparkles."""
    return _pack(*(0.19 * band(seed, 64, 5, 22, falloff=0.4) for seed in (5, 6)))


def clouds() -> Texels:
    """R: cloud density, with billowy edges."""
    heaps = sum(-standardized(bubbles(7 + n, 512, n, 0.1)) * 9 / n**1.1 for n in (14, 37))
    return _pack(0.19 * gaussian(band(7, 512, 3, 120, falloff=1.9) + 0.55 * heaps))


def grain() -> Texels:
    """RG: slopes. B: brightness. It roughens sand and rock."""
    height = band(8, SIZE, 4, 70, falloff=1.7, stretch=0.6)
    return _pack(*_normals(height, 0.14), 0.07 * band(9, SIZE, 3, 110, 0.9) + 0.03 * height)


def caustics() -> Texels:
    """R: parallel rays, counted where they land after a rippled surface has bent them."""
    rays = 3  # Rays along the side of a texel.
    fine = rays * SIZE
    across, up = _normals(band(10, fine, 5, 11, falloff=1.5), 6)
    y, x = np.indices((fine, fine)) / rays
    landed = (y + up + SIZE).astype(int) % SIZE * SIZE + (x + across + SIZE).astype(int) % SIZE
    light = np.bincount(landed.ravel(), minlength=SIZE**2).reshape(SIZE, SIZE) / rays**2
    return _pack(np.tanh(light / 5) - 0.5)


GENERATORS: dict[str, Callable[[], Texels]] = {
    make.__name__: cache(make)
    for make in (normal, mask, detail, foam, sparkle, clouds, grain, caustics, lace)
}
