"""Each engine's units, axes and channel signs.

Every image shows the water from above, with east (+x) to the right and north (+y) at the top.
Adding 0.0 after a change of sign keeps -0.0 out of the files.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.parameters import unknown

BLUE, ALPHA = 2, 3


@dataclass(frozen=True)
class Preset:
    name: str
    axes: tuple[str, str, str]  # What the engine calls east, north and up.
    length_unit: str = "m"
    v_north: int = 1  # -1 where texture coordinates start at the top.
    normal_north: int = 1  # The sign of a normal map's green: 1 for Y+, and -1 for Y-.
    flow_signs: tuple[int, int] = (1, 1)  # Of a flow map's red eastward, and its green northward.
    flow_gain: int = 2  # A flow map is decoded as (red and green - 0.5) * flow_gain * scale.
    flow_speed_channel: int | None = None  # With one, red and green hold only the direction.

    @property
    def per_meter(self) -> int:
        return {"m": 1, "cm": 100}[self.length_unit]

    @property
    def plane_north(self) -> int:
        """-1 where the engine's second horizontal axis runs south."""
        return -1 if self.axes[1].startswith("-") else 1

    def axis(self, index: int, sign: int = 1) -> str:
        """The engine's name for east, north or up, or with a sign of -1 for its opposite."""
        name = self.axes[index]
        return name if sign > 0 else name.translate(str.maketrans("+-", "-+"))

    def direction(self, vector: ArrayLike) -> NDArray[np.float64]:
        """(east, north, up) as the engine's (X, Y, Z)."""
        signs = [-1 if name.startswith("-") else 1 for name in self.axes]
        order = np.argsort([name[1] for name in self.axes])
        return np.asarray(np.multiply(vector, signs)[order] + 0.0, np.float64)

    def to_plane(self, points: ArrayLike) -> NDArray[np.float64]:
        """(east, north) meters as the engine's two horizontal coordinates, in its unit."""
        return np.asarray(points, np.float64) * (1, self.plane_north) * self.per_meter + 0.0

    def from_plane(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(points, np.float64) * (1, self.plane_north) / self.per_meter + 0.0


_UNITY = Preset("unity", ("+X", "+Z", "+Y"))
PRESETS = {
    preset.name: preset
    for preset in (
        Preset("wakelab", ("+X", "+Y", "+Z")),
        Preset("unreal", ("+X", "-Y", "+Z"), "cm", v_north=-1, normal_north=-1, flow_signs=(1, -1)),
        _UNITY,
        replace(_UNITY, name="unity_hdrp", flow_speed_channel=ALPHA),
        replace(_UNITY, name="crest", flow_gain=1),
        Preset("godot", ("+X", "-Z", "+Y"), v_north=-1, flow_signs=(1, -1)),
        Preset("houdini", ("+X", "-Z", "+Y")),
    )
}


def find_preset(name: str) -> Preset:
    if (preset := PRESETS.get(str(name).lower())) is None:
        raise ValueError(unknown("preset", str(name), PRESETS))
    return preset
