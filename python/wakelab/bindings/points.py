"""Points and sources, as the arrays that C takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.library import ffi, numbers, pointer

_PAIRS = ("position", "velocity")


def as_points(points: ArrayLike) -> NDArray[np.float64]:
    array = numbers("points", points)
    if array.shape[-1:] != (2,):
        raise ValueError(f"points must have the shape (n, 2), not {array.shape}")
    return array


def as_sources(c_type: str, fields: dict[str, Any]) -> tuple[Any, int]:
    """Packs values or arrays, in `c_type`'s field order, into a C array, and gives its length."""
    if type(fields["position"]) is tuple and len(fields["position"]) == 2:
        try:
            # This is the fast path for one source in plain tuples, as a game loop sends.
            if len(fields.get("velocity", (0, 0))) == 2:
                return ffi.new(f"{c_type} *", fields), 1
        except (TypeError, OverflowError):
            pass

    columns: list[tuple[int | slice, Any]] = []
    width, count = 0, 1
    for name, value in fields.items():
        if name in _PAIRS:
            array = numbers(name, value)
            if array.ndim > 2 or array.shape[-1:] != (2,):
                raise ValueError(f"{name} must have the shape (2,) or (n, 2), not {array.shape}")
            columns.append((slice(width, width := width + 2), array))
            length = len(array) if array.ndim == 2 else 1
        else:
            length = 1
            if type(value) is not float and (value := numbers(name, value)).ndim:
                if value.ndim > 1:
                    raise ValueError(
                        f"{name} must be a number or have the shape (n,), not {value.shape}"
                    )
                length = len(value)
            columns.append((width, value))
            width += 1
        if length != 1:
            if count not in (1, length):
                shapes = ", ".join(f"{key} {np.shape(each)}" for key, each in fields.items())
                raise ValueError(f"the arrays differ in length: {shapes}")
            count = length
    table = np.empty((count, width))
    for place, values in columns:
        table[:, place] = values
    return pointer(c_type, table), count
