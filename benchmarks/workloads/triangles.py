"""The triangles that wakelab draws for the cove, made again, because it does not give them out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.interpolate import CubicHermiteSpline

import wakelab
from wakelab.content.shapes import shape
from wakelab.content.terrain import make_ground
from workloads.cove import Camera, settings_of

Array = NDArray[Any]
PATCH_CELLS, SMALLEST_CELL, ROOT_WIDTH = 8, 1 / 16, 262144.0
FAST_FLOW = 30  # m/s, whose ripples get room when patches are culled.


class Triangles(NamedTuple):
    positions: Array
    corners: Array
    rest: Array  # Where each vertex is before the waves move it.


def mip_levels(texels: Array) -> list[Array]:
    """Box-filtered, the largest first."""
    levels = [np.asarray(texels, float)]
    while (half := len(levels[-1]) // 2) > 0:
        levels.append(levels[-1].reshape(half, 2, half, 2, -1).mean((1, 3)))
    return levels


def wave_levels(scene: wakelab.Scene) -> list[Array]:
    """The flipbook at the scene's time, from 0 to 1."""
    book = scene.flipbook
    frame, blend = divmod(scene.time / book.period % 1 * len(book.texels), 1)
    four = book.texels.take(int(frame) + np.arange(-1, 3), axis=0, mode="wrap") / 65535
    spline = CubicHermiteSpline([0, 1], four[1:3], (four[2:] - four[:2]) / 2)
    return mip_levels(np.clip(spline(blend), 0, 1))


def _trilinear(levels: list[Array], uv: Array, detail: Array) -> Array:
    total = np.zeros((len(uv), 4))
    for index, level in enumerate(levels):
        weight = np.maximum(1 - np.abs(np.clip(detail, 0, len(levels) - 1) - index), 0)
        at = uv.T[::-1] * len(level) - 0.5
        for channel in range(4):
            found = ndimage.map_coordinates(level[..., channel], at, order=1, mode="grid-wrap")
            total[:, channel] += weight * found
    return total


def _patches(camera: Camera, detail: float, margin: Array) -> Iterator[tuple[Array, float]]:
    """The lower corner and the width of each square of the quadtree that may be seen."""
    right, down, forward = camera.axes
    sides = np.array(
        [
            forward * pixels / (2 * camera.focal) + sign * across
            for across, pixels in ((right, camera.width), (down, camera.height))
            for sign in (-1, 1)
        ]
    )
    root = np.floor(camera.eye[:2] / ROOT_WIDTH) - 1
    waiting = [((root + step) * ROOT_WIDTH, ROOT_WIDTH) for step in np.ndindex(3, 3)]
    while waiting:
        corner, width = waiting.pop()
        middle, half = (
            np.append(corner + width / 2, 0) - camera.eye,
            np.array([1, 1, 0]) * width / 2,
        )
        if (sides @ middle + np.abs(sides) @ (margin + half) < 0).any():
            continue
        gap = np.linalg.norm(np.maximum(np.abs(middle) - half, 0))
        if width == SMALLEST_CELL * PATCH_CELLS or gap >= width * detail:
            yield corner, width
        else:
            waiting += [(corner + np.multiply(i, width / 2), width / 2) for i in np.ndindex(2, 2)]


def water_triangles(scene: wakelab.Scene) -> Triangles:
    s, book = settings_of(scene), scene.flipbook
    camera = Camera(s)
    slope_scale, height_scale = book.slope_range * s.wave_height, book.height_range * s.wave_height
    chop = s.choppiness * min(book.peak_wavelength / np.pi, 0.8 / book.compression / s.wave_height)
    sideways, upward = 0.75 * slope_scale * chop, height_scale / 2 + s.ripple_gain * FAST_FLOW
    patches = list(_patches(camera, s.mesh_detail, np.array([sideways, sideways, upward])))

    def distance(points: Array) -> Array:
        return np.asarray(np.hypot(np.linalg.norm(points - camera.eye[:2], axis=-1), camera.eye[2]))

    side = PATCH_CELLS + 1
    grid = np.array(list(np.ndindex(side, side)))[:, ::-1]
    widths = np.array([width for _, width in patches])[:, None, None]
    rest = np.array([corner for corner, _ in patches])[:, None] + grid * widths / PATCH_CELLS
    slide = np.clip((distance(rest)[..., None] / (2 * s.mesh_detail * widths) - 0.8) / 0.19, 0, 1)
    rest = (rest - grid % 2 * slide * widths / PATCH_CELLS).reshape(-1, 2)

    cosine, sine = np.cos(np.radians(s.wind_direction)), np.sin(np.radians(s.wind_direction))
    wind, levels = np.array([[cosine, sine], [-sine, cosine]]), wave_levels(scene)
    texels = distance(rest) / (PATCH_CELLS * s.mesh_detail) * len(levels[0]) / book.tile
    waves = _trilinear(levels, rest @ wind.T / book.tile, np.log2(texels))
    shift = (waves[:, :2] - 0.5) @ wind * slope_scale * (waves[:, 2:3] - 1) * chop
    speed = np.linalg.norm(scene.flow.sample(rest), axis=1)
    lift = (waves[:, 2] - 0.5) * height_scale + speed * s.ripple_gain

    cells = np.arange(len(rest)).reshape(-1, side, side)[:, :-1, :-1].reshape(-1, 1)
    corners = cells + np.array([0, 1, side + 1, 0, side, side + 1])
    return Triangles(np.column_stack([rest + shift, lift]), corners.reshape(-1, 3), rest)


def solid_triangles(scene: wakelab.Scene) -> Triangles:
    meshes = []
    for part in scene.parts:
        if isinstance(part, wakelab.Prop):
            meshes.append(shape(str(part.shape), part.seed).moved(part.position))
    # After the props, so that a depth test can reject the ground behind them early.
    meshes += [make_ground(p, None).mesh() for p in scene.parts if isinstance(p, wakelab.Terrain)]
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    positions = np.concatenate([mesh.positions for mesh in meshes])
    corners = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=True)]
    return Triangles(positions, np.concatenate(corners), positions[:, :2])
