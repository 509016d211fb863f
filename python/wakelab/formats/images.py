"""Users' image files as arrays, and the limits on the size of any file."""

import struct
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, TiffImagePlugin

from wakelab.content.mesh import Array

IMAGE_SUFFIXES = (".png", ".exr", ".tga", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".webp", ".psd")
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MAX_IMAGE_SIDE = 16384
MAX_IMAGE_PIXELS = 8192**2  # The atlas of the largest flipbook.
MAX_TEXTURE_SIZE = 4096


def srgb_to_linear(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def unit_values(array: Array) -> Array:
    """Unsigned integers as shares of their range; anything else as it is."""
    return array / np.iinfo(array.dtype).max if array.dtype.kind == "u" else array.astype(float)


def linear_light(encoded: Array) -> Array:
    """Unsigned integers of sRGB as float32."""
    if encoded.itemsize > 2:
        return srgb_to_linear(unit_values(encoded)).astype(np.float32)
    return np.asarray(_linear_codes(encoded.dtype)[encoded])


@cache
def _linear_codes(dtype: np.dtype[Any]) -> Array:
    codes = np.arange(np.iinfo(dtype).max + 1, dtype=dtype)
    return srgb_to_linear(unit_values(codes)).astype(np.float32)


def check_image_size(name: object, columns: int, rows: int, side: int = MAX_IMAGE_SIDE) -> None:
    if max(columns, rows) > side:
        raise ValueError(f"{name} is {columns}x{rows}, and its sides are limited to {side}")
    if columns * rows > MAX_IMAGE_PIXELS:
        raise ValueError(
            f"{name} is {columns}x{rows}, and an image is limited to {MAX_IMAGE_PIXELS:,} pixels"
        )


@cache
def image_library() -> Any:
    """OpenImageIO, without its pools of threads, for which a forked child would wait for ever."""
    import OpenImageIO

    OpenImageIO.attribute("threads", 1)
    OpenImageIO.attribute("exr_threads", -1)
    return OpenImageIO


def _upright(pixels: Array, orientation: int) -> Array:
    """Undoes an Exif orientation, which counts from 1."""
    turned = pixels.swapaxes(0, 1) if orientation > 4 else pixels
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return turned[::rows, ::columns]


def _read_wide_tiles(path: Path) -> Array:
    """A tiled TIFF of 64-bit floats, as float32.

    OpenImageIO 3.2 reports success on these and returns uninitialized memory. Pillow can decode
    them, but its table of layouts lacks their row.
    """
    # The key has the byte order, gray, floats, the usual bit order, the bits and no extra channels.
    TiffImagePlugin.OPEN_INFO.setdefault((b"II", 1, (3,), 1, (64,), ()), ("F", "F;64F"))
    try:
        with Image.open(path, formats=["TIFF"]) as image:
            return np.asarray(image)
    except (OSError, ValueError):
        raise ValueError(
            f"{path} cannot be read as an image: it is damaged, or its 64-bit tiles are not one "
            "channel of little-endian floats. Save it with 32 bits, or without tiles"
        ) from None


def read_image(path: Path, max_side: int = MAX_IMAGE_SIDE) -> Array:
    """(rows, columns) for gray and (rows, columns, 3 or 4) for color, with the top row first.

    The values are the file's own: no color profile is applied, and alpha weights nothing.
    """
    library = image_library()

    def unreadable(reason: str) -> ValueError:
        first_line = reason.strip().partition("\n")[0] or "it is damaged"
        return ValueError(f"{path} cannot be read as an image: {first_line}")

    hints = library.ImageSpec()
    hints["oiio:UnassociatedAlpha"] = 1
    file = library.ImageInput.open(str(path), hints)
    if file is None:
        raise unreadable(library.geterror())
    with closing(file):
        spec = file.spec()
        check_image_size(path, spec.width, spec.height, max_side)
        if spec.depth > 1 or spec.deep:
            raise unreadable("it is a volume or a deep image")
        in_planes = spec.nchannels > 1 and spec.get("planarconfig") == "separate"
        if spec.tile_width and spec.format.size() == 8 and not in_planes:
            return _read_wide_tiles(path)
        names = list(spec.channelnames)
        # Renderers put depth and other passes after the color.
        count = 4 if names[3:4] == ["A"] else min(len(names), 3)
        pixels = file.read_image(0, 0, 0, count, "float" if spec.channelformats else "unknown")
        if file.has_error or pixels is None:
            raise unreadable(file.geterror())
    pixels = _upright(pixels, spec.get("Orientation", 1))
    if count == 1:
        return pixels[..., 0]
    if count == 2:
        # Two channels of floats are vectors, and two of integers are gray and alpha.
        vectors = pixels.dtype.kind == "f" and names[1] != "A"
        return np.pad(pixels, ((0, 0), (0, 0), (0, 1))) if vectors else pixels[..., [0, 0, 0, 1]]
    return np.asarray(pixels)


def tiff_tags(path: Path, numbers: tuple[int, ...]) -> dict[int, Any]:
    """Those of the numbered tags that a TIFF's first image has. Other files have none.

    OpenImageIO leaves out GeoTIFF's tags. Pillow cannot open every TIFF, but can read its tags.
    """
    with path.open("rb") as file:
        header = file.read(16)
        if not header.startswith(TIFF_STARTS):
            return {}
        # Pillow knows a BigTIFF only by its little-endian header, so the true order is given too.
        start = b"II+\0" + header[4:] if b"+" in header[2:4] else header[:8]
        try:
            tags = TiffImagePlugin.ImageFileDirectory_v2(start, header[:2])
            file.seek(tags.next)
            tags.load(file)
            return {number: tags[number] for number in numbers if number in tags}
        except (OSError, ValueError, struct.error) as error:
            raise ValueError(f"{path} has damaged TIFF tags: {error}") from None


def resampled(channel: Array, size: int) -> Array:
    """A channel that tiles, as a square of floats that still does."""
    rows, columns = channel.shape
    wrapped = Image.fromarray(np.pad(channel.astype(np.float32, copy=False), 1, "wrap"))
    box = (1, 1, columns + 1, rows + 1)
    return np.asarray(wrapped.resize((size, size), Image.Resampling.BILINEAR, box))


def power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _fitted(channel: Array, size: int) -> Array:
    """One channel of a texture, as bytes."""
    if channel.dtype != np.uint8:
        shares = unit_values(channel)
    elif channel.shape == (size, size):
        return channel
    else:
        shares = channel / np.float32(255)
    scaled = resampled(shares, size) * 255
    scaled += 0.5
    return scaled.astype(np.uint8)


def as_texture(image: Array) -> Array:
    """An image as the square, power-of-two RGBA8 that the sampler takes, bottom row first."""
    if not (image.ndim == 2 or image.shape[2:] in ((3,), (4,))) or not image.size:
        raise ValueError(f"a texture must be gray, RGB or RGBA, not of the shape {image.shape}")
    check_image_size("a texture", image.shape[1], image.shape[0], MAX_TEXTURE_SIZE)
    if image.dtype.kind != "u" and not (image.min() >= 0 and image.max() <= 1):
        raise ValueError("a texture must hold unsigned integers, or floats from 0 to 1")
    size = power_of_two(max(image.shape[:2]))
    # One channel at a time, because alpha is data here and must not weight the others.
    planes = [_fitted(plane, size) for plane in np.moveaxis(np.atleast_3d(image[::-1]), 2, 0)]
    texels = np.full((size, size, 4), 255, np.uint8)
    for index, plane in enumerate(planes * 3 if image.ndim == 2 else planes):
        texels[..., index] = plane
    return texels


def read_gray(source: Path | Array, max_side: int = MAX_IMAGE_SIDE) -> Array:
    """The first channel of an image file or an array, with the lowest y in row 0.

    Integers are scaled to run from 0 to 1.
    """
    array = read_image(source, max_side)[::-1] if isinstance(source, Path) else source
    return unit_values(array[..., 0] if array.ndim == 3 else array)
