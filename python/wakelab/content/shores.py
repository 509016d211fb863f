"""Where terrain and props stand out of the water."""

from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image, ImageDraw

from wakelab.content.mesh import Array, Mesh
from wakelab.content.world_map import WorldMap


def _waterline(mesh: Mesh, level: float) -> Array:
    """The (n, 2, 2) segments along which a mesh crosses a level."""
    starts = mesh.positions[mesh.triangles] - (0, 0, level)
    ends = np.roll(starts, 1, axis=1)
    crossing = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    start, end = starts[crossing], ends[crossing]
    points = start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
    return np.asarray(points[:, :2].reshape(-1, 2, 2))


def mark_shores(
    world_map: WorldMap, level: float, bed: Callable[[Array], Array], props: Iterable[Mesh]
) -> None:
    from scipy.ndimage import binary_fill_holes

    solid, points = world_map.texels, world_map.points().reshape(-1, 2)
    solid |= (bed(points) > level).reshape(solid.shape)
    for mesh in props:
        if not len(segments := _waterline(mesh, level)):
            continue
        rows, columns = world_map.window(segments.min((0, 1)), segments.max((0, 1)))
        if not solid[rows, columns].size:
            continue
        outline = Image.new("1", solid[rows, columns].shape[::-1])
        draw = ImageDraw.Draw(outline)
        for segment in world_map.to_texels(segments) - (columns.start, rows.start):
            draw.line(segment.ravel().tolist(), fill=1)
        solid[rows, columns] |= binary_fill_holes(np.asarray(outline))
