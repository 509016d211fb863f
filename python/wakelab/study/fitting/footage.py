"""Pictures and clips as users have them, read into the few small frames that a fit compares."""

import io
import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageCms

from wakelab.formats.clip import frame_count
from wakelab.formats.frames import frame_files
from wakelab.formats.images import read_image, unit_values
from wakelab.formats.picture import Image
from wakelab.study.fitting.video import CLIP_SUFFIXES, decoding

MAX_PIXELS = 480 * 270  # Larger frames are shrunk, because FLIP takes longer than drawing does.
MAX_FRAMES = 8

Pixels = NDArray[np.uint8]  # (height, width, 4) sRGB, with alpha that is not premultiplied.
Size = tuple[int, int]  # (width, height)


@dataclass(frozen=True)
class Footage:
    frames: list[Pixels]  # Shrunk to MAX_PIXELS.
    size: Size  # Before shrinking.
    interval: float = 0.0  # Seconds between the frames.


def size_of(pixels: NDArray[Any]) -> Size:
    return pixels.shape[1], pixels.shape[0]


def resized(pixels: Pixels, size: Size) -> Pixels:
    if size_of(pixels) == size:
        return pixels
    return np.asarray(PIL.Image.fromarray(pixels).resize(size, PIL.Image.Resampling.HAMMING))


def within(size: Size, pixel_count: float) -> Size:
    """A size of the same shape, with about `pixel_count` pixels at most."""
    scale = min(math.sqrt(pixel_count / math.prod(size)), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def shrunk(pixels: Pixels) -> Pixels:
    return resized(pixels, within(size_of(pixels), MAX_PIXELS))


def _from_array(given: Any, name: str) -> Pixels:
    if isinstance(given, PIL.Image.Image) and given.mode not in ("I;16", "F"):
        given = given.convert("RGBA")
    array = np.asarray(given)
    colored = array.ndim == 3 and array.shape[2] in (1, 3, 4)
    if array.dtype.kind not in "uif" or not array.size or not (array.ndim == 2 or colored):
        raise ValueError(
            f"{name} must be (height, width) or (height, width, 3 or 4) numbers, not "
            f"{array.dtype} of the shape {array.shape}"
        )
    if array.dtype != np.uint8:
        # Plain integers are taken as bytes, as a list of them would be.
        shares = array / 255 if array.dtype.kind == "i" else unit_values(array)
        if not (shares.min() >= 0 and shares.max() <= 1):
            raise ValueError(
                f"{name} must hold sRGB, as floats from 0 to 1 or integers from 0 to 255, not "
                f"values from {array.min():g} to {array.max():g}"
            )
        array = np.round(shares * 255).astype(np.uint8)
    gray_or_color = array[..., 0] if array.shape[2:] == (1,) else array
    return np.asarray(PIL.Image.fromarray(gray_or_color).convert("RGBA"))


def _in_srgb(pixels: Pixels, path: Path) -> Pixels:
    """Applies a file's color profile, such as a screenshot's Display P3, if it has an RGB one."""
    with suppress(OSError, ImageCms.PyCMSError), PIL.Image.open(path) as file:
        if profile := file.info.get("icc_profile"):
            srgb, image = ImageCms.createProfile("sRGB"), PIL.Image.fromarray(pixels)
            return np.asarray(ImageCms.profileToProfile(image, io.BytesIO(profile), srgb))
    return pixels


def _from_file(path: Path) -> Pixels:
    array = read_image(path)
    if array.dtype.kind == "f":
        raise ValueError(
            f"{path} holds linear light, and a fit compares tone-mapped pictures: save it as it "
            "looks on a screen, as a PNG"
        )
    return _in_srgb(_from_array(array, str(path)), path)


def _pixels(given: Any) -> Pixels:
    return (
        _from_file(Path(given)) if isinstance(given, str | Path) else _from_array(given, "target")
    )


def _thinned(frames: Iterable[Any], fps: float) -> Footage:
    """Evenly spaced frames from the first on, without knowing the count or holding them all."""
    kept: list[Any] = []
    stride = 1
    for index, frame in enumerate(frames):
        if index % stride == 0:
            kept.append(frame)
        if len(kept) > MAX_FRAMES:
            kept, stride = kept[::2], 2 * stride
    if not kept:
        raise ValueError("the target has no frames")
    sizes, small = zip(*((size_of(each), shrunk(each)) for each in map(_pixels, kept)), strict=True)
    if len(set(sizes)) > 1:
        listed = " and ".join(f"{width}x{height}" for width, height in dict.fromkeys(sizes))
        raise ValueError(f"the target's frames must be of one size, not {listed}")
    return Footage(list(small), sizes[0], stride / fps if len(kept) > 1 else 0.0)


def _is_frames(target: Any) -> bool:
    if isinstance(target, Iterator):
        return True
    if isinstance(target, list | tuple):
        return not target or isinstance(
            target[0], str | Path | Image | PIL.Image.Image | np.ndarray
        )
    return bool(np.ndim(target) == 4)


def read_footage(target: Any, seconds: float, fps: float) -> Footage:
    """A picture, or a clip's first `seconds`. `fps` is the rate of a folder or a list."""
    count = frame_count(seconds, fps)
    if isinstance(target, str | Path):
        target = Path(target).expanduser()
        if not target.exists():
            raise FileNotFoundError(f"there is no target at {target}")
        if target.is_dir():
            return _thinned(frame_files(target)[:count], fps)
        if target.suffix.lower() in CLIP_SUFFIXES:
            with decoding(target, seconds) as (frames, rate):
                return _thinned(frames, rate)
    return _thinned(itertools.islice(target, count) if _is_frames(target) else [target], fps)
