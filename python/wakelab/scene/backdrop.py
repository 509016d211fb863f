"""A caller's color and depth, as the fields of a wake_render_desc."""

from typing import Any

import numpy as np

from wakelab.bindings.buffers import on_gpu
from wakelab.bindings.library import numbers, on_host, pointer
from wakelab.formats.images import linear_light


def backdrop_fields(
    backdrop: Any, shape: tuple[int, int], gpu: int, stream: int | None
) -> dict[str, Any]:
    if not isinstance(backdrop, tuple | list) or len(backdrop) != 2:
        raise ValueError("backdrop must be (color, view_depth)")
    color = on_gpu(backdrop[0], gpu, stream, (*shape, 3))
    depth = on_gpu(backdrop[1], gpu, stream, shape)
    if color and depth:
        return {"backdrop_color_array": color, "backdrop_depth_array": depth}

    color, depth = on_host(backdrop[0]), numbers("view_depth", backdrop[1], np.float32)
    if color.shape not in ((*shape, 3), (*shape, 4)) or depth.shape != shape:
        raise ValueError(
            f"a backdrop needs a color of the shape {(*shape, 3)} and a view_depth of {shape}, "
            f"not {color.shape} and {depth.shape}"
        )
    linear = linear_light(color[..., :3]) if color.dtype.kind == "u" else color[..., :3]
    return {
        "backdrop_color": pointer("float", numbers("color", linear, np.float32)),
        "backdrop_depth": pointer("float", depth),
    }
