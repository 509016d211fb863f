"""One number for each cell, such as foam or depth, as a gray image."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wakelab.content.mesh import Array
from wakelab.formats.images import read_image, unit_values
from wakelab.formats.map_files import Encoding, MapSidecar, find_frame
from wakelab.formats.sidecar import heading, sidecar_path
from wakelab.schema.presets import Preset, find_preset

# The scale, in meters, of a depth map that has water and no bed under any of it.
BOTTOMLESS_SCALE = 100.0


@dataclass(frozen=True, eq=False)
class ScalarMap:
    """`values` is (rows, columns) in meters and seconds, with the lowest y in row 0.

    `center` and `size` place it in the world, in meters.
    """

    field: str
    values: NDArray[np.float32]
    center: tuple[float, float] | None
    size: tuple[float, float] | None


class ScalarSidecar(MapSidecar):
    kind: ClassVar[str] = "scalar map"
    field: str
    unit: str
    signed: bool


def _factor(preset: Preset, unit: str) -> int:
    """From meters to the preset's unit. Every unit but "" has one length, as its numerator."""
    return preset.per_meter if unit else 1


@dataclass
class ScalarEncoding(Encoding):
    """Black is 0, or for `signed` values mid-gray is. Infinity is written as white."""

    signed: bool = False
    _has_infinity: bool = False

    def take(self, values: Array) -> float:
        finite = np.isfinite(values)
        self._has_infinity |= not finite.all()
        return float(np.abs(values).max(where=finite, initial=0))

    def default_scale(self, least: float) -> float:
        if not self.unit:
            return 1.0  # A shader can then use an amount or a mask as it is.
        return least or (BOTTOMLESS_SCALE if self._has_infinity else 1.0)

    def shares(self, values: Array, scale: float) -> Array:
        shares = values[::-1, :, None].astype(float) / scale
        return np.asarray(0.5 + shares / 2 if self.signed else shares).clip(0, 1)

    def sidecar(self, scale: float) -> dict[str, Any]:
        bottomless = {"bottomless": self._has_infinity} if self.subject == "depth" else {}
        return heading(ScalarSidecar.kind, self.preset) | {
            "field": self.subject,
            "channels": [self.subject],
            "unit": self.unit.replace("m", self.preset.length_unit),
            "signed": self.signed,
            "decode": "(r - 0.5) * 2 * scale" if self.signed else "r * scale",
            "scale": scale * _factor(self.preset, self.unit),
            **bottomless,
        }


def read_scalar_map(path: str | Path, *, frame: int = 0) -> ScalarMap:
    """Reads an exported image, or one `frame` of a folder of them, as its sidecar says."""
    path = Path(path).expanduser().resolve()
    file, sidecar = find_frame(path, frame, ScalarSidecar)
    if sidecar is None:
        raise ValueError(f"{path} has no sidecar {sidecar_path(path).name} to say what it holds")
    image = np.atleast_3d(read_image(file))[::-1, :, 0]
    shares = unit_values(image)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"{file} has values outside 0 to 1")
    if sidecar.signed:
        # No integer code is exactly 0.5, so both of the nearest are read as 0.
        code = 1 / np.iinfo(image.dtype).max if image.dtype.kind == "u" else 0
        shares = np.where(abs(shares - 0.5) > 0.5001 * code, 2 * shares - 1, 0)
    values = shares * sidecar.scale / _factor(find_preset(sidecar.preset), sidecar.unit)
    return ScalarMap(sidecar.field, values.astype(np.float32), *sidecar.place(frame))
