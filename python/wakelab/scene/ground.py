"""What lies at places on the map: the bed, and the water over it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import lib, pointer
from wakelab.bindings.points import as_points


def bed_at(handle: Handle, points: ArrayLike) -> NDArray[np.float64]:
    array = as_points(points)
    heights = np.empty(array.shape[:-1])
    handle.call(
        lib.wake_scene_bed_at,
        pointer("double", array),
        heights.size,
        pointer("double", heights.reshape(-1)),
    )
    return heights


def water_at(handle: Handle, points: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The body at each point and its level. Outside all of them, -1 and the nearest one's level."""
    array = as_points(points)
    bodies, levels = np.empty(array.shape[:-1], np.int32), np.empty(array.shape[:-1])
    handle.call(
        lib.wake_scene_water_at,
        pointer("double", array),
        levels.size,
        pointer("int", bodies.reshape(-1)),
        pointer("double", levels.reshape(-1)),
    )
    return bodies, levels
