"""The square cells of a flow. A field has the shape (rows, columns, planes), and is 0 outside."""

import numpy as np
from scipy import ndimage


def neighbor(field, across, up):
    """For each cell, the value of the cell that is so many columns and rows from it."""
    return ndimage.shift(field, (-up, -across, 0), order=0, mode="grid-constant")


def interpolate(field, cells, mode="grid-constant"):
    """The bilinear sample at each fractional (column, row)."""
    where = [cells[..., 1], cells[..., 0]]
    planes = np.moveaxis(field, -1, 0)
    return np.stack([ndimage.map_coordinates(p, where, order=1, mode=mode) for p in planes], -1)


def lookup(mask, cells):
    """Whether a mask is set at each whole (column, row)."""
    inside = np.clip(cells, 0, np.subtract(mask.shape[1::-1], 1))
    return mask[inside[..., 1], inside[..., 0]] & (inside == cells).all(-1, keepdims=True)


def nearest(cells):
    return np.floor(cells + 0.5).astype(int)


def cut(field):
    return np.where(np.abs(field) < 1e-5, 0, field)


class Grid:
    def __init__(self, resolution, dx, center=(0, 0)):
        self.resolution, self.dx = np.array(resolution), dx
        self.center = np.rint(np.divide(center, dx)) * dx
        self.size = self.resolution * dx
        self.cells = np.stack(np.meshgrid(*map(np.arange, resolution)), -1)
        self.middle = (self.resolution - 1) / 2
        self.x = self.center + (self.cells - self.middle) * dx

    def zeros(self, planes):
        return np.zeros((*self.cells.shape[:2], planes))

    def cells_at(self, points):
        return (np.asarray(points) - self.center) / self.dx + self.middle

    def sample(self, field, points):
        return interpolate(field, self.cells_at(points))
