"""Arrays that lie over a rectangle of the world."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wakelab.content.mesh import Array


@dataclass(frozen=True, eq=False)
class WorldMap:
    """A map over a rectangle. `texels` is (rows, columns, ...), with the lowest y in row 0."""

    texels: Array
    center: tuple[float, float]
    size: tuple[float, float]

    @classmethod
    def blank(
        cls,
        center: tuple[float, float],
        size: tuple[float, float],
        resolution: int,
        fill: ArrayLike,
    ) -> "WorldMap":
        """A map filled with one value, with `resolution` texels along its longer side."""
        columns, rows = (max(round(resolution * side / max(size)), 1) for side in size)
        return cls(np.tile(fill, (rows, columns) + (1,) * np.ndim(fill)), center, size)

    @property
    def spacing(self) -> Array:
        return np.divide(self.size, self.texels.shape[1::-1])

    def to_texels(self, where: ArrayLike) -> Array:
        """World points as (column, row), where 0 is the lower edge of the first texel."""
        return np.asarray(
            (np.subtract(where, self.center) + np.divide(self.size, 2)) / self.spacing
        )

    def nearest(self, where: ArrayLike) -> tuple[tuple[Array, Array], Array]:
        """The rows and columns nearest to (..., 2) points, and whether each is on the map."""
        texels = np.floor(np.nan_to_num(self.to_texels(where)))
        nearest = np.clip(texels, 0, np.subtract(self.texels.shape[1::-1], 1))
        columns, rows = np.moveaxis(nearest.astype(int), -1, 0)
        return (rows, columns), (texels == nearest).all(-1)

    def window(self, low: ArrayLike, high: ArrayLike) -> tuple[slice, slice]:
        """The rows and columns that a box of the world touches."""
        corners = np.clip(self.to_texels(np.array([low, high])), 0, self.texels.shape[1::-1])
        (left, bottom), (right, top) = np.floor(corners[0]), np.ceil(corners[1])
        return slice(int(bottom), int(top)), slice(int(left), int(right))

    def points(self, window: tuple[slice, slice] = (slice(None), slice(None))) -> Array:
        """The centers of the texels, as (rows, columns, 2)."""
        rows, columns = (
            np.arange(n)[part] for n, part in zip(self.texels.shape, window, strict=False)
        )
        texels = np.stack(np.meshgrid(columns, rows), -1) + 0.5
        return np.asarray(texels * self.spacing + self.center - np.divide(self.size, 2))
