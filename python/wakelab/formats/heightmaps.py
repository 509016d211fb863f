"""Heightmaps as terrain and GIS tools write them: images, GeoTIFFs, and raw files with no header.

What a file leaves open is settled by the terrain's keys, or else by its contents. Where those do
not settle it, a warning or an error names the key that would.
"""

import json
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from wakelab.content.mesh import Array
from wakelab.content.terrain import MAX_HEIGHTMAP_SIDE, fill_gaps
from wakelab.formats.images import (
    TIFF_STARTS,
    check_image_size,
    read_image,
    tiff_tags,
    unit_values,
)
from wakelab.formats.saving import check_file_size
from wakelab.schema.parts import Terrain

# The types that a raw file of each suffix is taken to hold.
RAW_TYPES = {
    ".raw": ("uint16", "uint8", "float32"),
    ".r8": ("uint8",),
    ".r16": ("uint16",),
    ".r32": ("float32",),
    ".f32": ("float32",),
    ".hgt": ("int16",),
}
_RAW_KEYS = ("raw_grid", "raw_type", "raw_byte_order", "raw_first_row")
_IMAGE_STARTS = (b"\x89PNG\r\n", b"v/1\x01", *TIFF_STARTS)  # The second is EXR's.
_SIDECAR_TYPES = {8: "uint8", 16: "uint16", 32: "float32"}
_UNITY_SIDES = tuple(2**power + 1 for power in range(5, 13))
_SAMPLES = 2**16  # A guess about a raw file looks at about this many places in it.

_PIXEL_SCALE, _TIE_POINT, _TRANSFORM, _GEO_KEYS = 33550, 33922, 34264, 34735
_GDAL_METADATA, _GDAL_NODATA = 42112, 42113
_TAGS = (_PIXEL_SCALE, _TIE_POINT, _TRANSFORM, _GEO_KEYS, _GDAL_METADATA, _GDAL_NODATA)
_MODEL_KEY, _LENGTH_UNIT_KEY, _HEIGHT_UNIT_KEY = 1024, 3076, 4099
_PROJECTED, _GEOGRAPHIC = 1, 2
_FEET = {9002: 0.3048, 9003: 1200 / 3937}  # The meters in each, by its EPSG code.
_FEET_BY_NAME = {"ft": 9002, "foot": 9002, "feet": 9002, "us survey foot": 9003}
_METERS_PER_DEGREE = 111_195

_HIGHEST_GROUND = 9000  # Meters. Integers that go higher have been stretched over their range.
_USUAL_NODATA = (-9999, -32767, -32768, -99999, -999999)
_NODATA_GAP = 1000  # An undeclared nodata value is at least this far from every real height.
_HUGE = 1e30  # GIS tools mark nodata with the ends of float32, rounded in various ways.


@dataclass
class _Survey:
    """A heightmap's numbers as they are stored, lowest y first, and what its file says of them."""

    codes: Array
    mapped: bool = False  # Whether it has a place on the Earth.
    nodata: float | None = None
    masked: Array | None = None
    scale: float = 1.0  # A code times the scale, plus the offset, is meters.
    offset: float = 0.0
    extent: tuple[float, float] | None = None  # Meters.


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)


def raw_sidecar(source: object) -> Path | None:
    """The JSON file in which Unreal looks for a raw file's shape, if there is one."""
    if not isinstance(source, Path) or source.suffix.lower() not in RAW_TYPES:
        return None
    path = source.with_suffix(".json")
    return path if path.is_file() else None


def _read_sidecar(raw: Path) -> tuple[tuple[int, int] | None, str | None]:
    """The grid and the type that a sidecar gives. JSON with no width and height is not one."""
    if (path := raw_sidecar(raw)) is None:
        return None, None
    check_file_size(path, path.stat().st_size)
    try:
        keys = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} should give the shape of {raw.name}: {error}") from None
    if not isinstance(keys, dict) or not {"width", "height"} <= keys.keys():
        return None, None
    grid, bits = (keys["width"], keys["height"]), keys.get("bbp")  # That is Unreal's spelling.
    if not all(type(side) in (int, float) and side >= 2 and side % 1 == 0 for side in grid):
        raise ValueError(f"{path} must give a whole width and height of 2 or more, not {grid}")
    if bits not in (None, *_SIDECAR_TYPES):
        raise ValueError(f"{path} must give a bbp of 8, 16 or 32, not {bits!r:.60}")
    return (int(grid[0]), int(grid[1])), _SIDECAR_TYPES.get(bits or 0)


def _places(count: int) -> Array:
    """Places all over a file. They are random so that they do not line up in columns."""
    if count <= _SAMPLES:
        return np.arange(max(count, 0))
    return np.sort(np.random.default_rng(0).integers(count, size=_SAMPLES))


def _change(stream: Array, lag: int) -> float:
    """The mean difference between numbers that are `lag` apart, leaving out nodata."""
    places = _places(len(stream) - lag)
    with np.errstate(invalid="ignore"):
        changes = np.abs(stream[places + lag].astype(float) - stream[places])
    changes = changes[changes < _HUGE]
    return float(changes.mean()) if changes.size else 0.0


def _roughness(stream: Array) -> float:
    """The change between neighbors over the spread: near 0 for ground, and over 1 for noise."""
    some = stream[_places(len(stream))].astype(float)
    spread = float(np.abs(some - some.mean()).mean())
    return _change(stream, 1) / spread if spread else 0.0


def _interleaved(stream: Array) -> bool:
    """Whether these are really pieces of wider numbers, which resemble those further on."""
    return len(stream) >= 64 and _change(stream, 1) > 1.25 * _change(stream, 4)


def _sane_share(floats: Array) -> float:
    """The share of floats that could be heights or nodata. Other bytes give wild exponents."""
    with np.errstate(invalid="ignore"):
        sizes = np.abs(floats[_places(len(floats))].astype(float))
    return float(1 - np.mean((sizes > 0) & (sizes < 1e-12) | (sizes > 1e7) & (sizes < 1e38)))


def _in_order(content: Array, kind: str, order: str | None) -> tuple[Array, bool]:
    """The numbers in the given byte order, or else in the likelier one, and whether it is sure."""
    little, big = (content.view(np.dtype(kind).newbyteorder(mark)) for mark in ("<", ">"))
    if order:
        return (big if order == "big" else little), True
    if little.itemsize == 4:
        return (big if _sane_share(big) > _sane_share(little) else little), True
    if little.itemsize == 1 or np.array_equal(content[::2], content[1::2]):
        return little, True
    if not content[::2].any():  # These are 8 bits that were shifted up to fill 16.
        return little, True
    # In the wrong order the low byte leads, and it is close to noise.
    as_little, as_big = (_roughness(content.view(code)) for code in ("<u2", ">u2"))
    if len(big) >= 64 and as_big < as_little / 2:
        return big, True
    return little, as_little < as_big / 2


def _likely_columns(stream: Array) -> int | None:
    """The length of row at which each row most resembles the next, if any stands out."""
    count, changes = len(stream), {}
    for columns in range(max(8, -(-count // MAX_HEIGHTMAP_SIDE)), MAX_HEIGHTMAP_SIDE + 1):
        if count % columns == 0 and count >= 8 * columns:
            change, shift = _change(stream, columns), columns // 4
            if change < min(_change(stream, columns + step) for step in (-shift, shift)) / 2:
                changes[columns] = change
    return min(changes, key=changes.__getitem__, default=None)


def _advice(content: Array, kinds: tuple[str, ...], order: str | None) -> str:
    """The keys to give for a file whose size does not tell its shape."""
    for kind in sorted(kinds, key=lambda name: np.dtype(name).itemsize):
        if len(content) % np.dtype(kind).itemsize == 0:
            stream, _ = _in_order(content, kind, order)
            if _holds(stream) and (columns := _likely_columns(stream)):
                grid = [columns, len(stream) // columns]
                return f'Its contents suggest raw_grid = {grid} and raw_type = "{kind}"'
    for width in (3, 6):  # The bytes in a pixel of 8-bit and of 16-bit RGB.
        if (side := math.isqrt(len(content) // width)) ** 2 * width == len(content):
            return f"If it is {side}x{side} of RGB, save it as gray, and otherwise give raw_grid"
    return "Give raw_grid = [columns, rows] and raw_type, or check that the file is whole"


def _holds(stream: Array) -> bool:
    """Whether a file's contents allow that it holds this type."""
    return _sane_share(stream) > 0.6 if stream.itemsize == 4 else not _interleaved(stream)


def _guess_square(path: Path, content: Array, kinds: tuple[str, ...], terrain: Terrain) -> str:
    """The type at which a raw file is a square. It is refused if it may well be something else."""
    size, order = len(content), terrain.raw_byte_order
    sides = {kind: math.isqrt(size // np.dtype(kind).itemsize) for kind in kinds}
    streams = {
        kind: _in_order(content, kind, order)[0]
        for kind, side in sides.items()
        if side >= 2 and side**2 * np.dtype(kind).itemsize == size
    }
    fits = " or ".join(f"{sides[kind]}x{sides[kind]} of {kind}" for kind in streams)
    possible = [kind for kind in streams if terrain.raw_type or _holds(streams[kind])]
    # Smooth bytes can pass for floats, but the bytes of floats are never smooth.
    if len(possible) > 1 and 0 < _roughness(streams["uint8"]) < 0.5:
        possible = ["uint8"]
    if len(possible) > 1:
        raise ValueError(f"{path} is ambiguous: it could be {fits}. Give raw_type")
    others = kinds if terrain.raw_type else (*kinds, *RAW_TYPES[".raw"])
    if not possible:
        problem = (
            f"would make {fits}, but do not look like that"
            if streams
            else f"make no square of {' or '.join(kinds)}"
        )
        raise ValueError(
            f"{path} has no header to give its shape, and its {size:,} bytes {problem}. "
            + _advice(content, others, order)
        )
    (kind,) = possible
    stream, side = streams[kind], sides[kind]
    # Two rows of bytes pass for one of 16 bits, but then neither byte order is the smoother.
    if kind == "uint16" and "uint8" in kinds and not _in_order(content, kind, order)[1]:
        columns = _likely_columns(content) if _holds(content) else None
        if columns:
            raise ValueError(
                f"{path} is ambiguous: its size fits {fits}, but its contents suggest raw_grid = "
                f'{[columns, size // columns]} of uint8. Give that, or raw_type = "uint16"'
            )
    columns = _likely_columns(stream)
    if columns and _change(stream, columns) < 0.7 * _change(stream, side):
        raise ValueError(
            f"{path} has an ambiguous shape: its size fits raw_grid = {[side, side]}, but its "
            f"contents suggest raw_grid = {[columns, len(stream) // columns]}. Give one of them"
        )
    return kind


def _other_16_bit_type(codes: Array) -> str | None:
    """The type that these unsigned integers seem really to be, if they do."""
    stream = codes.reshape(-1)
    places = _places(len(stream) - codes.shape[1])
    pairs = np.stack([stream[places], stream[places + codes.shape[1]]]).astype(np.uint16)
    # Signed heights that cross zero leap between the two ends of the unsigned range.
    unsigned, signed = (
        np.abs(np.diff(view.astype(int), axis=0)).max() for view in (pairs, pairs.view(np.int16))
    )
    if unsigned > 60000 > signed > 1:
        return "int16"
    # Half floats up to 1 end at the code 0x3C00. Their step doubles every 1024 codes, so twice as
    # many heights fall just after a multiple of that as just before it.
    fractions = pairs[0, (pairs[0] != pairs[1]) & (pairs[0] >= 1024)] % 1024
    after, before = np.count_nonzero(fractions < 96), np.count_nonzero(fractions >= 1024 - 96)
    doubles = before > 200 and 1.6 < after / before < 2.3
    if (highest := codes.max()) == 0x3C00 or (highest < 0x3C00 and doubles):
        return "float16"
    return None


def _read_raw(path: Path, terrain: Terrain) -> _Survey:
    suffix, size = path.suffix.lower(), path.stat().st_size
    if size > 4 * MAX_HEIGHTMAP_SIDE**2:
        raise ValueError(
            f"{path} takes {size:,} bytes, and a heightmap's sides are limited to "
            f"{MAX_HEIGHTMAP_SIDE}"
        )
    if not size:
        raise ValueError(f"{path} is empty")
    content = np.fromfile(path, np.uint8)
    sidecar_grid, sidecar_type = (None, None) if terrain.raw_grid else _read_sidecar(path)
    grid, named_type = terrain.raw_grid or sidecar_grid, terrain.raw_type or sidecar_type
    kinds = (named_type,) if named_type else RAW_TYPES.get(suffix, RAW_TYPES[".raw"])
    if suffix == ".hgt" and not terrain.raw_byte_order:
        terrain = terrain.model_copy(update={"raw_byte_order": "big"})
    if grid:
        sizes = {grid[0] * grid[1] * np.dtype(kind).itemsize: kind for kind in kinds}
        if size not in sizes:
            needs = " or ".join(f"{needed:,} as {kind}" for needed, kind in sizes.items())
            source = "raw_grid" if terrain.raw_grid else raw_sidecar(path)
            raise ValueError(
                f"{path} has {size:,} bytes, but the {grid[0]}x{grid[1]} of {source} takes {needs}"
            )
        kind = sizes[size]
    else:
        kind = _guess_square(path, content, kinds, terrain)
    stream, sure = _in_order(content, kind, terrain.raw_byte_order)
    columns, rows = grid or (math.isqrt(len(stream)),) * 2
    check_image_size(path, columns, rows, MAX_HEIGHTMAP_SIDE)
    codes = stream.reshape(rows, columns)

    if grid and columns != rows and _likely_columns(stream) == rows:
        _warn(f"{path} is read as {columns} columns by {rows} rows, and looks like the reverse")
    if not sure:
        _warn(
            f"{path} does not show its byte order, and is read as little-endian. "
            'Give raw_byte_order = "little", or "big" for the Mac order'
        )
    if kind == "uint16" and not terrain.raw_type and (other := _other_16_bit_type(codes)):
        _warn(f'{path} is read as "uint16", and looks like "{other}". Give raw_type')
    could_be_unity = suffix == ".raw" and not grid and rows in _UNITY_SIDES and kind[0] == "u"
    if could_be_unity and not terrain.raw_first_row and not np.array_equal(codes, codes[::-1]):
        _warn(
            f'{path} is read top row first. Give raw_first_row = "bottom" if Unity exported it '
            'without Flip Vertically, and otherwise "top"'
        )
    survey = _Survey(codes if terrain.raw_first_row == "bottom" else codes[::-1])
    if suffix == ".hgt":
        survey.nodata = -32768
        # An SRTM tile spans a degree, and is named for its southwest corner.
        if corner := re.match(r"([NS])(\d\d)[EW]\d{3}", path.name.upper()):
            latitude = int(corner[2]) * (1 if corner[1] == "N" else -1) + 0.5
            survey.extent = _in_meters(1, 1, latitude)
    return survey


def _in_meters(east: float, north: float, latitude: float) -> tuple[float, float]:
    """The lengths of spans in degrees."""
    return east * _METERS_PER_DEGREE * math.cos(math.radians(latitude)), north * _METERS_PER_DEGREE


def _apply_tags(survey: _Survey, tags: dict[int, Any]) -> None:
    """Notes what GeoTIFF's and GDAL's tags say, and turns the grid so that north is +y."""
    if nodata := tags.get(_GDAL_NODATA, "").strip(" \0"):
        # Old programs on Windows print infinity and NaN with a "#", and those are found anyway.
        survey.nodata = None if "#" in nodata else float(nodata.replace(",", "."))
    # After a header, each key has its number, the tag that holds it or 0, a count and a value.
    entries = np.reshape(tags.get(_GEO_KEYS, ()), (-1, 4))[1:].tolist()
    keys = {key: value for key, place, _, value in entries if place == 0}
    items = ElementTree.fromstring(tags.get(_GDAL_METADATA, "").strip("\0") or "<none/>")
    band = {item.get("role"): item.text or "" for item in items if item.get("sample") == "0"}
    unit = _FEET_BY_NAME.get(band.get("unittype", "").lower(), keys.get(_HEIGHT_UNIT_KEY, 0))
    survey.scale = float(band.get("scale", 1)) * _FEET.get(unit, 1)
    survey.offset = float(band.get("offset", 0)) * _FEET.get(unit, 1)

    rows, columns = survey.codes.shape
    if matrix := tags.get(_TRANSFORM):
        steps = math.hypot(matrix[0], matrix[4]), math.hypot(matrix[1], matrix[5])
        latitude = matrix[7] + matrix[5] * rows / 2
        turn = np.s_[:: -1 if matrix[5] > 0 else 1, :: -1 if matrix[0] < 0 else 1]
        survey.codes = survey.codes[turn]
        survey.masked = None if survey.masked is None else survey.masked[turn]
    elif _PIXEL_SCALE in tags and _TIE_POINT in tags:
        steps = abs(tags[_PIXEL_SCALE][0]), abs(tags[_PIXEL_SCALE][1])
        latitude = tags[_TIE_POINT][4] - steps[1] * (rows / 2 - tags[_TIE_POINT][1])
    else:
        return
    east, north = steps[0] * (columns - 1), steps[1] * (rows - 1)
    if keys.get(_MODEL_KEY) == _GEOGRAPHIC:
        survey.extent = _in_meters(east, north, latitude)
    elif keys.get(_MODEL_KEY) == _PROJECTED:
        meters = _FEET.get(keys.get(_LENGTH_UNIT_KEY, 0), 1)
        survey.extent = east * meters, north * meters


def _read_picture(path: Path) -> _Survey:
    pixels = read_image(path, MAX_HEIGHTMAP_SIDE)[::-1]
    tags = tiff_tags(path, _TAGS)
    survey = _Survey(pixels[..., 0] if pixels.ndim == 3 else pixels, mapped=bool(tags))
    if tags and pixels.ndim == 3:
        if pixels.shape[2] == 4:
            survey.masked = pixels[..., 3] == 0
        if pixels.dtype == np.uint8 and not np.array_equal(pixels[..., 0], pixels[..., 1]):
            _warn(f"{path} is a map in color, not of heights. Its red is used as the height")
    try:
        _apply_tags(survey, tags)
    except (ValueError, TypeError, LookupError, AttributeError, ElementTree.ParseError) as error:
        raise ValueError(f"{path} has damaged GeoTIFF tags: {error}") from None
    return survey


def _read_file(path: Path, terrain: Terrain) -> _Survey:
    try:
        with path.open("rb") as file:
            start = file.read(64)
        if start.startswith(b"version https://git-lfs"):
            raise ValueError(f"{path} is a Git LFS pointer: `git lfs pull` fetches its heights")
        raw_keys = [key for key in _RAW_KEYS if getattr(terrain, key)]
        if start.startswith(_IMAGE_STARTS):
            if raw_keys:
                raise ValueError(f"{path} is an image, and {raw_keys[0]} is for raw files")
        elif raw_keys or path.suffix.lower() in RAW_TYPES:
            return _read_raw(path, terrain)
        return _read_picture(path)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None


def _undeclared_nodata(survey: _Survey, known: Array) -> float | None:
    """A value that is commonly used for nodata, if it lies far from all other heights."""
    codes = survey.codes
    if not known.any() or codes.itemsize == 1:
        return None
    first = codes.flat[known.argmax()]
    low = float(codes.min(where=known, initial=first))
    if low in _USUAL_NODATA and not (known & (codes > low) & (codes < low + _NODATA_GAP)).any():
        return low
    if survey.mapped and (high := float(codes.max(where=known, initial=first))) in (32767, 65535):
        below = known & (codes < high)
        if 0 < codes.max(where=below, initial=0) <= _HIGHEST_GROUND:
            return high
    return None


def _find_gaps(survey: _Survey, nodata: float | None, guess: bool) -> tuple[Array, list[str]]:
    """Where heights are missing, and the ways in which they are marked."""
    codes = survey.codes
    gaps, marks = np.zeros(codes.shape, bool), []

    def add(mark: str, where: Array | None) -> None:
        if where is not None and (where & ~gaps).any():
            marks.append(mark)
            np.logical_or(gaps, where, out=gaps)

    add("transparent", survey.masked)
    with np.errstate(over="ignore", invalid="ignore"):
        if codes.dtype.kind == "f":
            add("NaN", np.isnan(codes))
            add("infinity", np.isinf(codes))
            add(f"beyond {_HUGE:g}", (codes >= _HUGE) | (codes <= -_HUGE))
        for value in (survey.nodata, nodata):
            if value is not None:
                add(f"{value:g}", codes == value)
    if guess and nodata is None and (value := _undeclared_nodata(survey, ~gaps)) is not None:
        add(f"{value:g}", codes == value)
    return gaps, marks


def _is_in_meters(name: str, survey: _Survey, gaps: Array, terrain: Terrain) -> bool:
    """Whether to take the codes by the file's own scale, and not unsigned ones as shares.

    A terrain with a height_scale may already allow for either, so there this is never guessed.
    """
    if terrain.height_unit:
        return terrain.height_unit == "meter"
    codes, scaled = survey.codes, (survey.scale, survey.offset) != (1, 0)
    unsigned = codes.dtype.kind == "u"
    if not survey.mapped or not (unsigned or scaled):
        return False
    highest = codes.max(where=~gaps, initial=0)
    likely = scaled or (codes.itemsize > 1 and highest <= _HIGHEST_GROUND)
    if terrain.height_scale == 1 and likely:
        return True
    full = np.iinfo(codes.dtype).max if unsigned else 1
    allowed_for = math.isclose(terrain.height_scale, full * survey.scale, rel_tol=1e-3)
    if (likely or terrain.height_scale == 1) and not allowed_for:
        reading = f"as shares of {full}" if unsigned else "without its own scale and offset"
        _warn(
            f"{name} has heights up to {highest:g}, which are read {reading}. "
            'Give height_unit = "meter" for heights in meters, or "share" to keep this'
        )
    return False


def _fill(name: str, heights: Array, gaps: Array, marks: list[str], terrain: Terrain) -> None:
    if terrain.nodata_height is not None:
        heights[gaps] = terrain.nodata_height
        return
    if (count := np.count_nonzero(gaps)) == gaps.size:
        raise ValueError(f"{name} has no heights: all of it is nodata ({', '.join(marks)})")
    sea = fill_gaps(heights, gaps, terrain.height_scale)
    ways = {"filled in from the ground around them": count - sea, "sunk as a sea bed": sea}
    _warn(
        f"{name} has nodata ({', '.join(marks)}) at {count:,} of its {gaps.size:,} points, with "
        + " and ".join(f"{number:,} {way}" for way, number in ways.items() if number)
        + ". Give nodata_height to choose their height"
    )


def read_heightmap(terrain: Terrain) -> Array | None:
    """A terrain's heightmap as finite floats, with the lowest y in row 0, if it has one."""
    if (source := terrain.heightmap) is None:
        return None
    if is_file := isinstance(source, Path):
        name, survey = str(source), _read_file(source, terrain)
    else:
        name, survey = "the heightmap", _Survey(source[..., 0] if source.ndim == 3 else source)
    shape = survey.codes.shape
    if len(shape) != 2 or not 2 <= min(shape) <= max(shape) <= MAX_HEIGHTMAP_SIDE:
        raise ValueError(f"{name} needs 2 to {MAX_HEIGHTMAP_SIDE} rows and columns, not {shape}")
    gaps, marks = _find_gaps(survey, terrain.nodata, guess=is_file)
    # In an array, NaN is more often a mistake than a mark.
    if marks and not is_file and terrain.nodata is None and terrain.nodata_height is None:
        raise ValueError(
            f"a heightmap must be finite, and this one has {' and '.join(marks)}. "
            "Give nodata or nodata_height if those are gaps"
        )
    in_meters = _is_in_meters(name, survey, gaps, terrain)
    with np.errstate(invalid="ignore", over="ignore"):  # The gaps may hold anything.
        heights = survey.codes.astype(float) if in_meters else unit_values(survey.codes)
        if in_meters:
            heights *= survey.scale
            heights += survey.offset
    if marks:
        _fill(name, heights, gaps, marks, terrain)
    if survey.extent and "size" not in terrain.model_fields_set:
        east, north = survey.extent
        _warn(
            f"{name} is drawn {terrain.size[0]:g} m across, which is the default. "
            f"For its true size, give size = [{east:.6g}, {north:.6g}]"
        )
    return heights
