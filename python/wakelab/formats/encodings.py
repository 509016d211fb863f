"""The image formats that exports are written in."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wakelab.content.mesh import Array
from wakelab.formats.images import image_library, read_image

# A fixed date replaces the time of writing, so the same export gives the same bytes.
_DATE = "1970:01:01 00:00:00"


@dataclass(frozen=True)
class Format:
    suffix: str
    dtype: str
    ending: bytes = b""  # The bytes that a complete file ends with.

    def _holds(self, path: Path, pixels: Array) -> bool:
        try:
            same = np.array_equal(np.atleast_3d(read_image(path)), pixels)
        except ValueError:
            return False
        return same and path.read_bytes().endswith(self.ending)

    def write(self, path: Path, shares: Array, software: str = "") -> None:
        """Saves (rows, columns, channels) from 0 to 1 as data, with the top row first.

        `software` is stored in the file, for `written_by` to find.
        """
        library = image_library()
        if self.dtype != "float32":
            shares = np.rint(shares * np.iinfo(self.dtype).max)
        rows, columns, channels = shares.shape
        spec = library.ImageSpec(columns, rows, channels, self.dtype.removesuffix("32"))
        spec["oiio:UnassociatedAlpha"] = 1
        spec["oiio:ColorSpace"] = "data"  # A PNG would otherwise be tagged as sRGB.
        spec["DateTime"] = _DATE
        if software:
            spec["Software"] = software
        file = library.ImageOutput.create(self.suffix[1:])
        pixels = np.ascontiguousarray(shares, self.dtype)
        with closing(file):
            written = file.open(str(path), spec) and file.write_image(pixels)
        # The library does not report every write that fails, so the file is read back.
        if not (written and self._holds(path, pixels)):
            reason = file.geterror() or "it was cut short, as by a full disk"
            raise OSError(f"an image could not be written in {path.parent}: {reason}")


_PNG_ENDING = b"IEND\xaeB`\x82"
FORMATS = {
    "png8": Format(".png", "uint8", _PNG_ENDING),
    "png16": Format(".png", "uint16", _PNG_ENDING),
    "exr": Format(".exr", "float32"),
}


def written_by(path: Path) -> str | None:
    """The `software` that `Format.write` was given for a file, or None for another program's."""
    library = image_library()
    if (file := library.ImageInput.open(str(path))) is None:
        library.geterror()  # The library prints an error at exit if nobody has taken it.
        return None
    with closing(file):
        spec = file.spec()
        return str(spec.get("Software", "")) if spec.get("DateTime") == _DATE else None


def find_format(name: str) -> Format:
    if name not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {name!r:.60}")
    return FORMATS[name]
