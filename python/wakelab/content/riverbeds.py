"""The bed of simulated water: solid things that stand on it, and the hollows that fill."""

import numpy as np
from PIL import Image, ImageDraw

from wakelab.content.mesh import Array, Mesh
from wakelab.content.world_map import WorldMap

_FINER = 5  # Pixels along a cell. It is odd, so that one lies at the cell's center.


def raise_to(bed: WorldMap, mesh: Mesh) -> None:
    """Raises the bed to the top of a mesh, as seen from above."""
    window = rows, columns = bed.window(mesh.positions[:, :2].min(0), mesh.positions[:, :2].max(0))
    heights = bed.texels[window]
    if not heights.size:
        return
    corners = mesh.positions[mesh.triangles]
    pixels = (bed.to_texels(corners[..., :2]) - (columns.start, rows.start)) * _FINER
    tops = corners[..., 2].mean(1)
    picture = Image.new("F", (heights.shape[1] * _FINER, len(heights) * _FINER), -np.inf)
    draw = ImageDraw.Draw(picture)
    for index in np.argsort(tops):
        draw.polygon(pixels[index].ravel().tolist(), fill=float(tops[index]))
    np.maximum(
        heights, np.asarray(picture)[_FINER // 2 :: _FINER, _FINER // 2 :: _FINER], out=heights
    )


def spill_levels(bed: Array, outlets: Array) -> Array:
    """The level to which water must rise in each cell to reach an outlet. With none, the bed.

    The way whose highest point is lowest lies along the grid's minimum spanning tree.
    """
    from scipy.sparse import coo_array, csgraph

    if not outlets.any():
        return bed
    cells, outside = np.arange(bed.size).reshape(bed.shape), bed.size
    starts = np.concatenate([cells[1:].ravel(), cells[:, 1:].ravel(), cells[outlets]])
    ends = np.concatenate(
        [cells[:-1].ravel(), cells[:, :-1].ravel(), np.full(outlets.sum(), outside)]
    )
    levels = np.append(bed, bed.min())
    # A weight of 0 would be taken for no edge.
    weights = np.maximum(levels[starts], levels[ends]) - bed.min() + 1
    tree = csgraph.minimum_spanning_tree(coo_array((weights, (starts, ends)), (outside + 1,) * 2))
    onward = csgraph.breadth_first_order(tree, outside, directed=False)[1]
    onward[outside] = outside
    while (onward != outside).any():  # Each pass doubles how far along its way a cell has looked.
        levels, onward = np.maximum(levels, levels[onward]), onward[onward]
    return np.asarray(levels[:-1].reshape(bed.shape))
