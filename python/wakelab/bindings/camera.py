"""A view's camera as a renderer's matrices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, numbers, one_number


class Camera(NamedTuple):
    """Two 4x4 matrices with OpenGL's axes: clip = projection @ view @ (x, y, z, 1).

    They are indexed by row and then column, so give them to GL with its `transpose` on.
    """

    view: NDArray[np.float64]
    projection: NDArray[np.float64]


def column_major(name: str, matrix: ArrayLike) -> list[float]:
    array = numbers(name, matrix)
    if array.shape != (4, 4):
        raise ValueError(f"{name} must have the shape (4, 4), not {array.shape}")
    return [float(element) for element in array.T.flat]


def read_camera(handle: Handle, near_depth: float, far_depth: float) -> Camera:
    depths = one_number("near_depth", near_depth), one_number("far_depth", far_depth)
    camera = ffi.new("wake_camera *")
    handle.call(lib.wake_view_camera, *depths, camera)
    view, projection = np.reshape([*camera.view, *camera.projection], (2, 4, 4))
    return Camera(view.T, projection.T)


def write_camera(handle: Handle, view: ArrayLike, projection: ArrayLike) -> None:
    matrices = column_major("view", view), column_major("projection", projection)
    handle.call(lib.wake_view_set_camera, ffi.new("wake_camera *", matrices))
