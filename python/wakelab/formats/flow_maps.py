"""Velocities as images, whose red and green are 0.5 in still water."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from wakelab.bindings.library import numbers, one_number
from wakelab.content.mesh import Array
from wakelab.formats.encodings import Format, find_format
from wakelab.formats.frames import frame_files
from wakelab.formats.images import check_image_size, read_image, unit_values
from wakelab.formats.saving import replacing_together
from wakelab.formats.sidecar import (
    Sidecar,
    heading,
    read_sidecar,
    require,
    sidecar_path,
    write_json,
)
from wakelab.schema.presets import Preset, find_preset
from wakelab.schema.values import Pair

Length = Annotated[float, Field(gt=0)]


@dataclass(frozen=True, eq=False)
class FlowMap:
    """`velocity` is (rows, columns, 2) in m/s, with the lowest y in row 0.

    `center` and `size` place it in the world, in meters. They are None where that is not known.
    """

    velocity: NDArray[np.float32]
    center: tuple[float, float] | None = None
    size: tuple[float, float] | None = None


class FlowSidecar(Sidecar):
    kind: ClassVar[str] = "flow map"
    scale: Length
    size: tuple[Length, Length] | None = None
    centers: list[Pair | None] = Field(min_length=1)  # One for each frame.


def _checked_scale(scale: Any) -> float:
    if not 0 < (number := one_number("scale", scale)) <= 1e6:
        raise ValueError(f"scale must be above 0 and up to 1e6 m/s, not {number}")
    return number


def _least_scale(velocity: Array, preset: Preset) -> float:
    if preset.flow_speed_in_blue:
        return float(np.linalg.norm(velocity, axis=-1).max())
    return float(np.abs(velocity).max()) * 2 / preset.flow_gain


def _encode(velocity: Array, preset: Preset, scale: float) -> Array:
    vectors = velocity[::-1].astype(float) * preset.flow_signs / scale
    blue = np.zeros_like(vectors[..., :1])
    if preset.flow_speed_in_blue:
        blue = np.linalg.norm(vectors, axis=-1, keepdims=True)
        # Still water gets the engine's default direction, so that filtering blends toward that.
        vectors = np.where(blue > 0, vectors / np.maximum(blue, 1e-300), (1, 0))
    shares: Array = np.concatenate([0.5 + vectors / preset.flow_gain, blue], axis=-1)
    return shares.clip(0, 1)


def _decode(shares: Array, preset: Preset, scale: float, code: float) -> Array:
    """No integer code is exactly 0.5, so the two that are `code` apart around it are both still."""
    offsets = shares[..., :2] - 0.5
    moving = np.abs(offsets) > 0.5001 * code
    if preset.flow_speed_in_blue:
        length = np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-300)
        vectors = offsets / length * shares[..., 2:3] * moving.any(-1, keepdims=True)
    else:
        vectors = offsets * moving * preset.flow_gain
    return np.asarray(vectors[::-1] * preset.flow_signs * scale + 0.0)


def _sidecar(preset: Preset, scale: float, places: list[tuple[Any, Any]]) -> dict[str, Any]:
    """`places` has each frame's center and size."""
    axes = [preset.axis(index, sign) for index, sign in enumerate(preset.flow_signs)]
    if preset.flow_speed_in_blue:
        channels = [*(f"direction {axis}" for axis in axes), "speed"]
        decode = "normalize(rg - 0.5) * b * scale"
    else:
        channels = [*(f"velocity {axis}" for axis in axes), "unused"]
        decode = f"(rg - 0.5){' * 2' * (preset.flow_gain == 2)} * scale"
    size = places[0][1]
    return heading(FlowSidecar.kind, preset) | {
        "channels": channels,
        "decode": decode,
        "scale": scale * preset.per_meter,
        "size": size and [side * preset.per_meter for side in size],
        "centers": [center and preset.to_plane(center).tolist() for center, _ in places],
    }


def write_maps(
    maps: Iterable[FlowMap],
    paths: list[Path],
    preset: Preset,
    format: Format,
    scale: float | None,
    advance: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Writes maps on one scale, by default the least that holds them, and gives their sidecar.

    `advance` is called twice for each: when it has been taken, and when it has been written.
    """
    scale = None if scale is None else _checked_scale(scale)
    least, places = 0.0, []
    # The scale is known only after the last map, and a long sequence would not fit in memory.
    with tempfile.TemporaryFile(dir=paths[0].parent) as spool:
        for each in maps:
            check_image_size("the flow map", *each.velocity.shape[1::-1])
            least = max(least, _least_scale(each.velocity, preset))
            if scale is not None and least > scale:
                raise ValueError(f"a scale of {scale:g} would clip this flow: it needs {least:.7g}")
            places.append((each.center, each.size))
            np.save(spool, each.velocity)
            advance()
        scale = scale or least or 1.0
        spool.seek(0)
        for path in paths:
            format.write(path, _encode(np.load(spool), preset, scale))
            advance()
    return _sidecar(preset, scale, places)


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
    flow_map = FlowMap(array, _pair("center", center, -np.inf), _pair("size", size, 0))
    with replacing_together([path, sidecar_path(path)], overwrite) as drafts:
        sidecar = write_maps([flow_map], [drafts[path]], engine, chosen, scale)
        write_json(drafts[sidecar_path(path)], sidecar)


def _shares(file: Path, signed: bool) -> tuple[Array, float]:
    """A map's values from 0 to 1, and the step between its codes, which floats do not have."""
    image = read_image(file)
    if image.ndim != 3:
        image = np.stack([image] * 3, -1)
    shares = unit_values(image[..., :3])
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
    if not path.exists():
        raise FileNotFoundError(f"there is no file {path}")
    files = frame_files(path) if path.is_dir() else [path]
    if not (isinstance(frame, int | np.integer) and 0 <= frame < len(files)):
        raise ValueError(f"{path} has the frames 0 to {len(files) - 1}, not {frame!r}")
    center = size = None
    if sidecar := read_sidecar(path, FlowSidecar):
        if len(sidecar.centers) != len(files):
            raise ValueError(f"{path} should hold {len(sidecar.centers)} frames, not {len(files)}")
        written = find_preset(sidecar.preset)
        preset = preset or written.name
        scale = sidecar.scale / written.per_meter if scale is None else scale
        if stored := sidecar.centers[frame]:
            center = _pair("center", written.from_plane(stored), -np.inf)
        if sidecar.size:
            size = _pair("size", np.divide(sidecar.size, written.per_meter), 0)
    require(path, preset=preset, scale=scale)
    engine, scale = find_preset(str(preset)), _checked_scale(scale)
    shares, code = _shares(files[frame], signed)
    if signed:
        velocity = shares[::-1, :, :2] * engine.flow_signs * scale
    else:
        # Artists pick their neutral gray in 8 bits, whatever the depth that they save in.
        velocity = _decode(shares, engine, scale, code if sidecar else 1 / 255)
    return FlowMap(np.ascontiguousarray(velocity, np.float32), center, size)
