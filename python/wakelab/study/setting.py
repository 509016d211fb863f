"""What a study knows of one thing that it can vary."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any, Self

import numpy as np

from wakelab.bindings.parameters import Parameter


@dataclass(frozen=True)
class Setting:
    """A parameter, a part's key, the time, a whole camera, the scene or the device.

    `type` and `affects` are as for a Parameter, with more types: "list", "file", "name" and
    "camera". `validated` gives a value in its usual form, or raises a ValueError that names it.
    """

    name: str
    type: str
    affects: str
    validated: Callable[[Any], Any]
    unit: str = ""
    depth: int = 0  # How many sequences deep one value is: 1 for a color, and 2 for a path.
    rebuilds: bool = False  # A new value needs the scene's parts to be built again.
    parameter: Parameter | None = None  # Its row, if it is a parameter of a scene or of a body.

    @classmethod
    def of(cls, row: Parameter) -> Self:
        depth = int(row.components > 1)
        return cls(row.name, row.type, row.affects, row.validated, row.unit, depth, parameter=row)

    @property
    def is_number(self) -> bool:
        return self.type in ("real", "integer")

    @property
    def shapes_flow(self) -> bool:
        # The bake's settings count too, because the waves' crests leave foam.
        return self.affects in ("bake", "simulation")

    def is_axis(self, value: Any) -> bool:
        """One value of a setting's type is a constant, and a sequence of them is an axis."""
        if self.type == "file":  # A current's velocity is a file, or else one pair of numbers.
            return _is_deeper(value, 0) and not any(isinstance(item, Number) for item in value)
        return _is_deeper(value, self.depth)


def _is_deeper(value: Any, depth: int) -> bool:
    if not np.iterable(value) or isinstance(value, str | bytes | Mapping):
        return False
    return depth == 0 or all(_is_deeper(item, depth - 1) for item in value)
