"""What the volume and culling stages hand to the water stage, for a peer that has only that."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import wakelab
from workloads.cove import Camera

Array = NDArray[Any]
LAYERS, VOLUME_RANGE, TILE = 12, 16, 16
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def lamp_records(lamps: list[wakelab.Lamp], eye: Array) -> Array:
    """(lamps, 3, 4): position and 1 / range², color and cone scale, direction and cone offset."""
    records = []
    for lamp in lamps:
        inner, outer = np.cos(np.radians([lamp.inner_angle, lamp.outer_angle]))
        scale, offset = np.array([1, -outer]) / (inner - outer) if outer > -1 else (0, 1)
        records.append(
            [
                [*(lamp.position - eye), lamp.range**-2],
                [*np.multiply(lamp.light_color, lamp.intensity), scale],
                [*np.divide(lamp.direction, np.linalg.norm(lamp.direction)), offset],
            ]
        )
    return np.array(records)


def light_volume(records: Array, resolution: int) -> tuple[Array, Array, Array]:
    """The first cell's place, a cell's size, and (z, y, x, 6) values of 10 bits."""
    places, ranges = records[:, 0, :3], records[:, 0, 3:] ** -0.5
    low, counts = (places - ranges).min(0), np.array([resolution, resolution, LAYERS])
    cell = ((places + ranges).max(0) - low) / (counts - 1)
    cells = low + np.moveaxis(np.indices(tuple(counts[::-1]))[::-1], 0, -1) * cell
    color, heading = np.zeros((2, *cells.shape))
    for place, light, cone in records:
        squared = ((place[:3] - cells) ** 2).sum(-1, keepdims=True)
        toward = (place[:3] - cells) / np.sqrt(squared)
        window = np.maximum(1 - (squared * place[3]) ** 2, 0)
        spot = np.clip(cone[3] - (toward @ cone[:3])[..., None] * light[3], 0, 1)
        arriving = light[:3] * (window * spot) ** 2 / (squared + cell[0] * cell[2] / 4)
        color += arriving
        heading += toward * (arriving @ LUMINANCE)[..., None]
    heading /= np.maximum(color @ LUMINANCE, 1e-12)[..., None]
    values = np.concatenate([np.sqrt(color / VOLUME_RANGE), heading / 2 + 0.5], -1)
    return low, cell, np.rint(np.clip(values, 0, 1) * 1023).astype(np.uint32)


def tile_lists(records: Array, camera: Camera, inverse_depth: Array) -> Array:
    """A bit for each of up to 32 lamps that reaches the box around a tile's water."""
    rows, columns = -(-camera.height // TILE), -(-camera.width // TILE)
    spare = (0, rows * TILE - camera.height), (0, columns * TILE - camera.width)
    tiles = np.pad(inverse_depth, spare).reshape(rows, TILE, columns, TILE)
    near = 1 / tiles.max((1, 3), initial=1e-9)
    far = 1 / tiles.min((1, 3), where=tiles > 0, initial=1e9)
    pixels = np.moveaxis(np.indices((rows, columns))[::-1], 0, -1) * TILE
    first = (pixels - np.array([camera.width, camera.height]) / 2) / camera.focal
    corners = [
        np.dstack([slopes, np.ones_like(depth)]) * depth[..., None]
        for slopes in (first, first + TILE / camera.focal)
        for depth in (near, far)
    ]
    lists = np.zeros((rows, columns), np.uint32)
    for index, place in enumerate(records[:, 0]):
        at = camera.axes @ place[:3]
        gap = at - np.clip(at, np.min(corners, 0), np.max(corners, 0))
        lists[((gap**2).sum(-1) * place[3] < 1) & tiles.any((1, 3))] |= np.uint32(1 << index)
    return lists
