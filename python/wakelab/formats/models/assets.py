"""The files and images that a model refers to, and the record of what it is drawn without."""

import io
import re
from collections.abc import Callable, Hashable
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image, UnidentifiedImageError

from wakelab.content.mesh import Array, Style
from wakelab.formats.images import MAX_TEXTURE_SIZE, check_image_size, power_of_two
from wakelab.formats.saving import check_file_size

# A small image that must be resampled is enlarged up to this, so that a palette's colors stay pure.
_ENLARGED_SIZE = 512
_MOST_TEXELS = 11 * MAX_TEXTURE_SIZE**2  # As many as the C library has room for.


def read_file(path: Path) -> bytes:
    check_file_size(path, path.stat().st_size)
    return path.read_bytes()


def _entry(folder: Path, name: str) -> Path:
    """The entry with this name, in any case as on Windows. U+FFFD stands for any letter."""
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    pattern = re.compile(re.escape(name).replace("\ufffd", "."), re.IGNORECASE)
    alike = (entry for entry in sorted(folder.iterdir()) if pattern.fullmatch(entry.name))
    return next(alike, folder / name)


def find_file(folder: Path, name: str) -> Path:
    """Finds a file by the name that an exporter wrote.

    That is often a path on the artist's machine, so leading folders are dropped until it is found.
    """
    steps = PurePosixPath(name.replace("\\", "/")).parts
    for first in range(len(steps)):
        found = folder
        for step in steps[first:]:
            found = _entry(found, step)
        if found.is_file():
            return found
    raise FileNotFoundError(f"there is no file {name}")


def _rgba(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":  # Pillow would clip 16 bits of gray to 8, not scale them.
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
    return image.convert("RGBA")


def _bleed(texels: Array, cutoff: float) -> Array:
    """Gives each texel that is cut away the nearest visible color, so that edges have no fringe."""
    from scipy.ndimage import distance_transform_edt

    hidden = texels[..., 3] < cutoff * 255
    if hidden.all() or not hidden.any():
        return texels
    rows, columns = distance_transform_edt(hidden, return_distances=False, return_indices=True)
    return np.dstack([texels[rows, columns, :3], texels[..., 3]])


def _square(texels: Array, style: Style) -> Array:
    """Resamples to a square whose side is a power of two, with the style's filter and edges."""
    rows, columns = texels.shape[:2]
    size = power_of_two(max(rows, columns))
    if rows == columns == size:
        return texels
    size = max(size, min(32 * size, _ENLARGED_SIZE))
    for axis, wrap in zip((1, 0), style.wrap, strict=True):
        margins = [(1, 1) if each == axis else (0, 0) for each in range(3)]
        texels = np.pad(texels, margins, "wrap" if wrap == "repeat" else "edge")
    method = Image.Resampling.NEAREST if style.nearest else Image.Resampling.BILINEAR
    # Pillow would weight RGBA by its alpha, which an opaque material must ignore.
    return np.dstack(
        [
            np.asarray(band.resize((size, size), method, (1, 1, columns + 1, rows + 1)))
            for band in Image.fromarray(texels).split()
        ]
    )


class Assets:
    """Reads each image once, however many materials use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.omitted: dict[str, None] = {}  # An ordered set of phrases that follow "without".
        self._images: dict[Hashable, Array | None] = {}
        self._albedos: dict[Hashable, Array] = {}
        self._alphas: dict[int, Array] = {}
        self._texels = 0

    def omit(self, what: str) -> None:
        self.omitted[what] = None

    def image(self, name: str, read: Callable[[], bytes]) -> Array | None:
        """RGBA bytes with the bottom row first, or None if the image is missing or damaged."""
        if name not in self._images:
            self._images[name] = None
            try:
                opened = Image.open(io.BytesIO(read()))
                self._count(name, opened.size)
                self._images[name] = np.asarray(_rgba(opened))[::-1]
            except UnidentifiedImageError:
                self.omit(f"{name}, which is not an image that a mesh can use")
            except (OSError, SyntaxError) as error:
                self.omit(f"{name}: {error!r}")
        return self._images[name]

    def _count(self, name: str, size: tuple[int, int]) -> None:
        check_image_size(f"its texture {name}", *size, MAX_TEXTURE_SIZE)
        self._texels += power_of_two(max(size)) ** 2
        if self._texels > _MOST_TEXELS:
            raise ValueError(f"its textures have more than {_MOST_TEXELS:,} texels in all")

    def alphas(self, image: Array) -> Array:
        """The distinct alphas of one of its images."""
        if id(image) not in self._alphas:
            self._alphas[id(image)] = np.flatnonzero(Image.fromarray(image[..., 3]).histogram())
        return self._alphas[id(image)]

    def albedo(self, key: Hashable, image: Array, style: Style) -> Array:
        """An image as a mesh's texture. `key` identifies the image."""
        key = key, style.wrap, style.nearest, style.alpha_cutoff
        if key not in self._albedos:
            texels = _bleed(image, style.alpha_cutoff) if style.alpha_cutoff else image
            self._albedos[key] = np.ascontiguousarray(_square(texels, style))
        return self._albedos[key]
