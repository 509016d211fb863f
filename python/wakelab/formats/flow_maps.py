"""Velocities as images, whose red and green are 0.5 in still water."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.library import numbers
from wakelab.content.mesh import Array
from wakelab.formats.encodings import find_format, written_by
from wakelab.formats.images import read_image, unit_values
from wakelab.formats.map_files import Encoding, MapSidecar, checked_scale, find_frame, write_maps
from wakelab.formats.saving import replacing_together
from wakelab.formats.sidecar import heading, require, sidecar_path, write_json
from wakelab.schema.presets import ALPHA, BLUE, Preset, find_preset

# How the presets of format 1 differ from today's.
_FORMAT_1: dict[str, dict[str, Any]] = {
    "unity_hdrp": {"flow_speed_channel": BLUE},
    "houdini": {"flow_signs": (-1, 1)},
}


@dataclass(frozen=True, eq=False)
class FlowMap:
    """`velocity` is (rows, columns, 2) in m/s, with the lowest y in row 0.

    `center` and `size` place it in the world, in meters. They are None where that is not known.
    """

    velocity: NDArray[np.float32]
    center: tuple[float, float] | None = None
    size: tuple[float, float] | None = None


class FlowSidecar(MapSidecar):
    kind: ClassVar[str] = "flow map"
    newest: ClassVar[int] = 2


class FlowEncoding(Encoding):
    def take(self, values: Array) -> float:
        if self.preset.flow_speed_channel:
            return float(np.linalg.norm(values, axis=-1).max())
        return float(np.abs(values).max()) * 2 / self.preset.flow_gain

    def shares(self, values: Array, scale: float) -> Array:
        vectors = values[::-1].astype(float) * self.preset.flow_signs / scale
        speed = np.linalg.norm(vectors, axis=-1, keepdims=True)
        rest = [np.zeros_like(speed)]
        if self.preset.flow_speed_channel:
            # HDRP multiplies its angle by blue, and reads no alpha. Still water is given no
            # direction, so that filtering does not turn the moving water beside it.
            vectors, rest = vectors / np.maximum(speed, 1e-300), [speed > 0, speed]
        shares: Array = np.concatenate([0.5 + vectors / self.preset.flow_gain, *rest], axis=-1)
        return shares.clip(0, 1)

    def sidecar(self, scale: float) -> dict[str, Any]:
        preset = self.preset
        axes = [preset.axis(index, sign) for index, sign in enumerate(preset.flow_signs)]
        if preset.flow_speed_channel:
            channels = [*(f"direction {axis}" for axis in axes), "influence", "speed"]
            decode = "normalize(rg - 0.5) * a * scale"
        else:
            channels = [*(f"velocity {axis}" for axis in axes), "unused"]
            decode = f"(rg - 0.5){' * 2' * (preset.flow_gain == 2)} * scale"
        return heading(FlowSidecar.kind, preset, FlowSidecar.newest) | {
            "channels": channels,
            "decode": decode,
            "scale": scale * preset.per_meter,
        }


def _pair(name: str, value: ArrayLike | None, above: float) -> tuple[float, float] | None:
    if value is None:
        return None
    pair = numbers(name, value)
    if pair.shape != (2,) or not ((pair > above) & np.isfinite(pair)).all():
        raise ValueError(f"{name} takes 2 finite numbers above {above:g}, not {value!r:.60}")
    return float(pair[0]), float(pair[1])


def write_flow_map(
    path: str | Path,
    velocity: ArrayLike,
    *,
    center: ArrayLike | None = None,
    size: ArrayLike | None = None,
    preset: str = "wakelab",
    format: str | None = None,
    scale: float | None = None,
    overwrite: bool = False,
) -> None:
    """Writes an array that is laid out like `Flow.velocity` as a PNG or an EXR, with a sidecar."""
    path, engine = Path(path).expanduser(), find_preset(preset)
    chosen = find_format(format or ("exr" if path.suffix.lower() == ".exr" else "png16"))
    if path.suffix.lower() != chosen.suffix:
        raise ValueError(f"{path.name} must end in {chosen.suffix if format else '.png or .exr'}")
    array = numbers("velocity", velocity, np.float32)
    if array.ndim != 3 or array.shape[2] != 2 or not array.size:
        raise ValueError(f"velocity must have the shape (rows, columns, 2), not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError("velocity must be finite, and this one has NaN or infinity")
    place = _pair("center", center, -np.inf), _pair("size", size, 0)
    with replacing_together([path, sidecar_path(path)], overwrite) as drafts:
        sidecar = write_maps(
            [(array, place)], [drafts[path]], FlowEncoding(engine, "flow", "m/s"), chosen, scale
        )
        write_json(drafts[sidecar_path(path)], sidecar)


def _as_written(preset: Preset, file: Path, sidecar: FlowSidecar | None) -> Preset:
    """What a preset meant to the program that wrote a file."""
    # An image that has lost its sidecar still tells its format, because format 1 named no software.
    versions: dict[str | None, int] = {"": 1, f"wakelab {FlowSidecar.kind} 2": 2}
    version = sidecar.version if sidecar else versions.get(written_by(file))
    if version == 1:
        return replace(preset, **_FORMAT_1.get(preset.name, {}))
    if version is None and preset.flow_speed_channel:
        # HDRP reads no alpha, so another program's may hold anything. Blue fades the current.
        return replace(preset, flow_speed_channel=BLUE)
    return preset


def _decode(shares: Array, preset: Preset, scale: float, code: float) -> Array:
    """No integer code is exactly 0.5, so the two that are `code` apart around it are both still."""
    offsets = shares[..., :2] - 0.5
    moving = np.abs(offsets) > 0.5001 * code
    if channel := preset.flow_speed_channel:
        length = np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-300)
        vectors = offsets / length * shares[..., channel, None] * moving.any(-1, keepdims=True)
    else:
        vectors = offsets * moving * preset.flow_gain
    return np.asarray(vectors[::-1] * preset.flow_signs * scale + 0.0)


def _shares(file: Path, signed: bool, with_alpha: bool) -> tuple[Array, float]:
    """A map's values from 0 to 1, and the step between its codes, which floats do not have."""
    image = read_image(file)
    if image.ndim != 3:
        image = np.stack([image] * 3, -1)
    if with_alpha and image.shape[2] <= ALPHA:
        raise ValueError(f"{file} has no alpha channel, which is where unity_hdrp keeps the speed")
    shares = unit_values(image if with_alpha else image[..., :3])
    if not np.isfinite(shares).all():
        raise ValueError(f"{file} has NaN or infinity")
    if signed:
        if image.dtype.kind != "f":
            raise ValueError(f"{file} holds integers, so it cannot be signed")
    elif shares[..., :2].min() < 0 or shares[..., :2].max() > 1:
        raise ValueError(f"{file} has values outside 0 to 1: if 0 is still water, it is signed")
    return shares, 1 / np.iinfo(image.dtype).max if image.dtype.kind == "u" else 0


def read_flow_map(
    path: str | Path,
    *,
    preset: str | None = None,
    scale: float | None = None,
    signed: bool = False,
    frame: int = 0,
) -> FlowMap:
    """Reads an image, or one `frame` of a folder of them.

    `preset` and `scale`, in m/s, take the place of the sidecar's, and are needed without one.
    With `signed`, the image has floats that are 0 in still water, and `scale` multiplies them.
    """
    path = Path(path).expanduser().resolve()
    file, sidecar = find_frame(path, frame, FlowSidecar)
    center, size = sidecar.place(frame) if sidecar else (None, None)
    if sidecar:
        written = find_preset(sidecar.preset)
        preset = preset or written.name
        scale = sidecar.scale / written.per_meter if scale is None else scale
    require(path, preset=preset, scale=scale)
    engine, scale = (
        _as_written(find_preset(str(preset)), file, sidecar),
        checked_scale(scale, "m/s"),
    )
    shares, code = _shares(file, signed, engine.flow_speed_channel == ALPHA and not signed)
    if signed:
        velocity = shares[::-1, :, :2] * engine.flow_signs * scale
    else:
        # Artists pick their neutral gray in 8 bits, whatever the depth that they save in.
        velocity = _decode(shares, engine, scale, code if sidecar else 1 / 255)
    return FlowMap(np.ascontiguousarray(velocity, np.float32), center, size)
