"""A rendered frame."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from wakelab.formats.saving import write_whole


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    """(height, width, 4) bytes of sRGB, top row first. It shows itself in a notebook."""

    pixels: NDArray[np.uint8]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Image {self.pixels.shape[1]}x{self.pixels.shape[0]}>"

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self._opaque().save(png, "png", compress_level=1)
        return png.getvalue()

    def _opaque(self) -> PIL.Image.Image:
        return PIL.Image.fromarray(self.pixels).convert("RGB")

    def save(self, path: str | Path) -> None:
        """Saves the image in the format that the suffix names."""
        # It is encoded in memory, because Pillow does not notice when its own write is cut short.
        encoded = io.BytesIO()
        encoded.name = str(path)
        self._opaque().save(encoded, quality=92, subsampling=0, compress_level=3)
        write_whole(path, encoded.getvalue())
