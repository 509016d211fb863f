"""Where terrain and props stand out of the water."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from wakelab.content.mesh import Array, Mesh
from wakelab.content.placement import Heights
from wakelab.content.world_map import WorldMap


def _waterline(mesh: Mesh, level: float) -> Array:
    """The (n, 2, 2) segments along which a mesh crosses a level."""
    starts = mesh.positions[mesh.triangles] - (0, 0, level)
    ends = np.roll(starts, 1, axis=1)
    crossing = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    start, end = starts[crossing], ends[crossing]
    points = start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
    return np.asarray(points[:, :2].reshape(-1, 2, 2))


def _mark_prop(world_map: WorldMap, prop: list[Mesh], level: float, at_level: Array) -> None:
    """Fills a prop's outline at one level, within the texels whose water is at that level."""
    from scipy.ndimage import binary_fill_holes

    if not len(segments := np.concatenate([_waterline(mesh, level) for mesh in prop])):
        return
    window = rows, columns = world_map.window(segments.min((0, 1)), segments.max((0, 1)))
    if not at_level[window].any():
        return
    outline = Image.new("1", at_level[window].shape[::-1])
    draw = ImageDraw.Draw(outline)
    texels = world_map.to_texels(segments) - (columns.start, rows.start)
    # A side that lies exactly on the window's far edge belongs to its last texel.
    for segment in texels - 0.5 * (texels == outline.size):
        draw.line(segment.ravel().tolist(), fill=1)
    world_map.texels[window] |= binary_fill_holes(np.asarray(outline)) & at_level[window]


def mark_shores(
    world_map: WorldMap, level: Heights, bed: Heights, props: Sequence[list[Mesh]]
) -> None:
    solid, points = world_map.texels, world_map.points().reshape(-1, 2)
    levels = level(points).reshape(solid.shape)
    solid |= bed(points).reshape(solid.shape) > levels
    for each in np.unique(levels) if props else ():
        at_level = levels == each
        for prop in props:
            _mark_prop(world_map, prop, each, at_level)
