import numpy as np
from scipy import ndimage


def sat(x):
    return np.clip(x, 0, 1)


def mix(a, b, t):
    return a + (np.asarray(b) - a) * t


def turned(xy, angle):
    z = (xy[..., 0] + 1j * xy[..., 1]) * np.exp(1j * angle)
    return np.stack([z.real, z.imag], -1)


class Texture:
    """Tiling texels with the lowest v in row 0, and box-filtered levels from 1x1 up."""

    def __init__(self, texels, most=255, rounded=True):
        level, self.levels = np.asarray(texels, float), []
        while True:
            self.levels.insert(0, (np.floor(level + 0.5) if rounded else level) / most)
            if len(level) == 1:
                break
            level = level.reshape(len(level) // 2, 2, len(level) // 2, 2, -1).mean((1, 3))
        self.mean = self.levels[0][0, 0]
        self.top = len(self.levels) - 1

    def bilinear(self, level, uv):
        where = np.moveaxis(uv[..., ::-1] * 2**level - 0.5, -1, 0)
        planes = np.moveaxis(self.levels[level], -1, 0)
        return np.stack(
            [ndimage.map_coordinates(p, where, order=1, mode="grid-wrap") for p in planes], -1
        )

    def trilinear(self, size, uv):
        size = np.clip(size, 0, self.top)[..., None]
        return sum(sat(1 - abs(size - k)) * self.bilinear(k, uv) for k in range(self.top + 1))

    def for_pixel(self, log2_footprint, tile, uv):
        size = np.clip(np.log2(tile) - log2_footprint, 0, self.top)
        return self.trilinear(np.floor(size) + sat(2 * (size % 1) - 0.5), uv)

    def carried(self, log2_footprint, tile, count, cycles, period, to_uv, xy, velocity):
        """The flow-mapped deviation from the mean."""
        phases = (cycles + (count == 2) / 4 + np.arange(count) / count) % 1
        weights = 1 - abs(2 * phases - 1) if count == 2 else (1 - np.cos(2 * np.pi * phases)) / 3
        total = 0
        for i, (phase, weight) in enumerate(zip(phases, weights, strict=True)):
            uv = to_uv(xy - velocity * period * (phase - 0.5)) + i * np.array([0.755, 0.57])
            total = total + weight * (self.for_pixel(log2_footprint, tile, uv) - self.mean)
        return total / np.sqrt((weights**2).sum())
