"""Looping waves, as an atlas or a folder of frames."""

import math
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from wakelab.bindings.parameters import parameter
from wakelab.content.mesh import Array
from wakelab.content.waves import LINEAR_OVERLAPS, SPLINE_OVERLAPS, Flipbook
from wakelab.formats.frames import frame_files, from_atlas
from wakelab.formats.images import power_of_two, read_image, resampled, unit_values
from wakelab.formats.sidecar import Sidecar, heading, read_sidecar, require
from wakelab.schema.description import Count, FlipbookFile
from wakelab.schema.presets import Preset, find_preset
from wakelab.schema.values import Positive

MAX_SIZE = int(parameter("wave_resolution").maximum)
MAX_FRAMES = int(parameter("wave_frames").maximum)
# The least correlation between a slope channel and the slope of the height that passes as a match.
LEAST_AGREEMENT = 0.3


class FlipbookSidecar(Sidecar):
    kind: ClassVar[str] = "flipbook"
    grid: tuple[Count, Count] | None
    frames: Count
    tile: Positive
    period: Positive
    height_range: Positive
    slope_range: Positive
    peak_wavelength: Annotated[float, Field(gt=0)]


def flipbook_frames(book: Flipbook, preset: Preset) -> Array:
    """(frames, rows, columns, 4) from 0 to 1, with the top row first."""
    frames = book.texels[:, ::-1] / np.float32(65535)
    if preset.normal_north < 0:
        frames[..., 1] = 1 - frames[..., 1]
    return frames


def flipbook_sidecar(
    book: Flipbook, preset: Preset, grid: tuple[int, int] | None
) -> dict[str, Any]:
    """The sidecar of a flipbook. Its ranges are per unit of significant wave height."""
    slopes = (preset.axis(0), preset.axis(1, preset.normal_north))
    return heading(FlipbookSidecar.kind, preset) | {
        "channels": [*(f"normal {axis}" for axis in slopes), "height", "foam"],
        "grid": grid,
        "frames": len(book.texels),
        "tile": book.tile * preset.per_meter,
        "period": book.period,
        "height_range": book.height_range,
        "slope_range": book.slope_range / preset.per_meter,
        "peak_wavelength": book.peak_wavelength * preset.per_meter,
    }


def _color(path: Path, *max_side: int) -> Array:
    image = read_image(path, *max_side)
    if image.ndim != 3:
        raise ValueError(f"{path} is gray, and a flipbook needs slopes in red and green")
    return image


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FRAMES:
        raise ValueError(f"{path} has {count} frames, and a flipbook is limited to {MAX_FRAMES}")


def _read_folder(folder: Path, count: int | None) -> Array:
    files = frame_files(folder)
    if count not in (None, len(files)):
        raise ValueError(f"{folder} should hold {count} frames, and has {len(files)}")
    _check_count(folder, len(files))
    frames = [_color(file, MAX_SIZE) for file in files]
    for file, frame in zip(files, frames, strict=True):
        if (frame.shape, frame.dtype) != (frames[0].shape, frames[0].dtype):
            raise ValueError(f"{file} differs from {files[0].name} in size, channels or depth")
    return np.stack(frames)


def _read_atlas(path: Path, grid: tuple[int, int], count: int) -> Array:
    _check_count(path, count)
    atlas = _color(path)
    try:
        return from_atlas(atlas, grid, count)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _squares(path: Path, frames: Array, preset: Preset) -> Array:
    """Converts frames to the renderer's form: RGBA, Y+, power-of-two squares, lowest y first."""
    count, rows, columns, channels = frames.shape
    if not 2 <= min(rows, columns) <= max(rows, columns) <= MAX_SIZE:
        raise ValueError(
            f"{path} has frames of {columns}x{rows}, and their sides must be from 2 to {MAX_SIZE}"
        )
    size = power_of_two(max(rows, columns))
    squares = np.zeros((count, size, size, 4), np.float32)
    for frame, channel in np.ndindex(count, channels):
        squares[frame, ..., channel] = resampled(unit_values(frames[frame, ::-1, :, channel]), size)
    if not ((squares >= 0) & (squares <= 1)).all():
        raise ValueError(f"{path} must hold values from 0 to 1, with 0.5 for level water")
    if preset.normal_north < 0:
        squares[..., 1] = 1 - squares[..., 1]
    return squares


def _wave_numbers(size: int, tile: float) -> tuple[Array, Array]:
    texel = tile / size
    return 2 * np.pi * np.fft.rfftfreq(size, texel), 2 * np.pi * np.fft.fftfreq(size, texel)[
        :, None
    ]


def _integrated(normal: Array, tile: float) -> Array:
    """Integrates slopes into the heights that fit them best (Frankot and Chellappa)."""
    kx, ky = _wave_numbers(normal.shape[1], tile)
    divergence = kx * np.fft.rfft2(normal[..., 0]) + ky * np.fft.rfft2(normal[..., 1])
    return np.fft.irfft2(1j * divergence / np.maximum(kx**2 + ky**2, 1e-30))


def _significant_height(z: Array) -> float:
    """The significant wave height as drawn, after blending between texels and frames lowers it."""
    from scipy import ndimage

    blended = ndimage.convolve1d(z, SPLINE_OVERLAPS, 0, mode="wrap")
    for axis in (1, 2):
        blended = ndimage.convolve1d(blended, LINEAR_OVERLAPS, axis, mode="wrap")
    return 4 * float(np.sqrt(np.mean(z * blended, dtype=float)))


def _calibrate(file: FlipbookFile, squares: Array, tile: float) -> tuple[float, float, float]:
    """Centers the channels, and finds the height range, slope range and peak wavelength."""
    normal = squares[..., :2] - squares[..., :2].mean((0, 1, 2), dtype=float).astype(np.float32)
    z = _integrated(normal, tile) if file.heights == "slopes" else squares[..., 2].copy()
    if not (np.ptp(z) and np.ptp(normal)):
        raise ValueError(
            f'{file.image} has flat slopes or heights; for normal maps, give heights = "slopes"'
        )
    z -= z.mean(dtype=float)
    z /= _significant_height(z)
    spectrum = np.fft.rfft2(z)
    falls = [np.fft.irfft2(-1j * k * spectrum) for k in _wave_numbers(z.shape[1], tile)]
    matches = [float(np.mean(fall * normal[..., i])) for i, fall in enumerate(falls)]
    steepness = sum(float(np.mean(fall**2)) for fall in falls)
    spread = 2 * float(np.mean(normal**2, dtype=float))
    enough = LEAST_AGREEMENT * math.sqrt(steepness * spread)
    if matches[1] < -0.1 * matches[0] < 0 and matches[0] - matches[1] > enough:
        raise ValueError(
            f"the green of {file.image} slopes against its heights, so it does not follow the "
            f"{file.preset} preset: unreal is Y-, and the others are Y+"
        )
    if sum(matches) <= enough:
        raise ValueError(
            f"red and green in {file.image} are not the slopes of its heights: check the preset "
            'and the grid, or for normal maps give heights = "slopes"'
        )
    height_range, stretch = 2 * float(np.abs(z).max()), 0.5 / float(np.abs(normal).max())
    squares[..., :2], squares[..., 2] = 0.5 + normal * stretch, 0.5 + z / height_range
    wavelength = 2 * np.pi * math.sqrt(float(z.var()) / steepness)
    return height_range, sum(matches) / spread / stretch, wavelength


def read_flipbook(file: FlipbookFile) -> Flipbook:
    path, sidecar = file.image, read_sidecar(file.image, FlipbookSidecar)
    stored: dict[str, Any] = {}
    if sidecar:
        per_meter = find_preset(sidecar.preset).per_meter
        stored = sidecar.model_dump() | {"tile": sidecar.tile / per_meter}
    keys = dict(file) | stored | file.model_dump(exclude_none=True)
    needed = ["preset", "tile", "period", *([] if path.is_dir() else ["grid"])]
    require(path, **{name: keys[name] for name in needed})
    if path.is_dir():
        frames = _read_folder(path, keys["frames"])
    else:
        frames = _read_atlas(path, keys["grid"], keys["frames"] or math.prod(keys["grid"]))
    squares = _squares(path, frames, find_preset(keys["preset"]))
    if sidecar and file.heights == "blue":
        # Meters for each of the sidecar's units, which also covers a tile of another size.
        unit = keys["tile"] / sidecar.tile
        scales = sidecar.height_range, sidecar.slope_range / unit, sidecar.peak_wavelength * unit
    else:
        scales = _calibrate(file, squares, keys["tile"])
    texels = np.rint(squares * 65535).astype(np.uint16)
    return Flipbook.from_texels(texels, keys["tile"], keys["period"], *scales)
