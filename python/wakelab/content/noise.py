"""Square random fields that tile."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating]


def _frequencies(size: int) -> tuple[Field, Field]:
    return np.fft.rfftfreq(size, 1 / size)[None, :], np.fft.fftfreq(size, 1 / size)[:, None]


def band(
    seed: int, size: int, low: float, high: float, falloff: float = 1.0, stretch: float = 1.0
) -> Field:
    """Noise of unit variance from `low` to `high` cycles a tile, longer along y by `stretch`."""
    across, up = _frequencies(size)
    cycles = np.maximum(np.hypot(across, up * stretch), 1e-3)
    gain = cycles**-falloff * np.exp(-((low / cycles) ** 2) - (cycles / high) ** 2)
    white = np.random.default_rng(seed).standard_normal((size, size))
    return standardized(np.fft.irfft2(np.fft.rfft2(white) * gain, (size, size)))


def standardized(field: Field) -> Field:
    return np.asarray((field - field.mean()) / field.std())


def slopes(field: Field) -> tuple[Field, Field]:
    """The negated gradient of a tiling field, per tile length."""
    half = len(field) / 2
    return (
        (np.roll(field, 1, 1) - np.roll(field, -1, 1)) * half,
        (np.roll(field, 1, 0) - np.roll(field, -1, 0)) * half,
    )


def bubbles(seed: int, size: int, cells: int, warp: float = 0.12) -> Field:
    """Worley noise: a smooth distance to the nearest of `cells` x `cells` jittered points."""
    rng = np.random.default_rng(seed)
    offsets, reaches = rng.uniform(0, 1, (2, cells, cells)), rng.uniform(0.75, 1.3, (cells, cells))
    y, x = np.indices((size, size)) * (cells / size)
    x = x + warp * band(seed + 1, size, cells / 3, cells)
    y = y + warp * band(seed + 2, size, cells / 3, cells)
    column, row = np.floor(x).astype(int), np.floor(y).astype(int)
    closeness = np.zeros((size, size))
    for i, j in np.ndindex(3, 3):
        cell = (row + j - 1) % cells, (column + i - 1) % cells
        dx, dy = column + i - 1 + offsets[0][cell] - x, row + j - 1 + offsets[1][cell] - y
        closeness += np.exp(-14 * np.sqrt(dx * dx + dy * dy) / reaches[cell])
    return np.asarray(-np.log(closeness) / 14)


def froth(seed: int, size: int, cells: int, warp: float) -> Field:
    """A net of bubbles: 0 on their walls, and rising to about 1 within the larger ones."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 1, (3, cells, cells)).astype(np.float32)
    y, x = np.indices((size, size), np.float32) * (cells / size)
    x += warp * band(seed + 1, size, cells / 4, cells)
    y += warp * band(seed + 2, size, cells / 4, cells)
    column, row = np.floor(x), np.floor(y)
    total, nearest = np.zeros((2, size, size), np.float32)
    for i, j in np.ndindex(3, 3):
        cell = (row.astype(int) + j - 1) % cells, (column.astype(int) + i - 1) % cells
        dx, dy = column + i - 1 + points[0][cell] - x, row + j - 1 + points[1][cell] - y
        claim = np.exp(2.5 * points[2][cell] - 6 * (dx * dx + dy * dy))
        total, nearest = total + claim, np.maximum(nearest, claim)
    return np.asarray(np.maximum(np.log(nearest / (total - nearest + 1e-3 * total)), 0) / 4)


def equalized(field: Field) -> Field:
    """Remaps a pattern to a uniform histogram from 0 to 1, so that a threshold is a coverage."""
    shares = np.linspace(0, 1, 257)
    return np.asarray(np.interp(field, np.quantile(field, shares), shares))


def gaussian(field: Field) -> Field:
    """Remaps a pattern to a unit normal histogram, which variance-preserving blending keeps."""
    shares = np.linspace(0.0005, 0.9995, 257)
    normal = [NormalDist().inv_cdf(share) for share in shares]
    return np.asarray(np.interp(field, np.quantile(field, shares), normal))
