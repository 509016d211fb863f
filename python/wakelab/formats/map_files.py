"""What flow maps and scalar maps share: a scale, a place in the world, and frames."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from wakelab.bindings.library import one_number
from wakelab.content.mesh import Array
from wakelab.formats.encodings import Format
from wakelab.formats.frames import frame_files
from wakelab.formats.images import check_image_size
from wakelab.formats.sidecar import Sidecar, read_sidecar
from wakelab.schema.presets import Preset, find_preset
from wakelab.schema.values import Pair

Length = Annotated[float, Field(gt=0)]
Place = tuple[tuple[float, float] | None, tuple[float, float] | None]  # A center and a size.


class MapSidecar(Sidecar):
    scale: Length
    size: tuple[Length, Length] | None = None
    centers: list[Pair | None] = Field(min_length=1)  # One for each frame.

    def place(self, frame: int) -> Place:
        """Where a frame lies, in meters east and north."""
        preset, center, size = find_preset(self.preset), None, None
        if stored := self.centers[frame]:
            east, north = preset.from_plane(stored).tolist()
            center = east, north
        if self.size:
            size = self.size[0] / preset.per_meter, self.size[1] / preset.per_meter
        return center, size


Kind = TypeVar("Kind", bound=MapSidecar)


@dataclass
class Encoding(ABC):
    """How one kind of map turns values in meters and seconds into an image and a sidecar.

    Each serves one image or one sequence.
    """

    preset: Preset
    subject: str  # What messages call the map.
    unit: str  # The unit of the values and of the scale, or "" for plain numbers.

    @abstractmethod
    def take(self, values: Array) -> float:
        """Sees a frame before any is written, and gives the least scale that does not clip it."""

    def default_scale(self, least: float) -> float:
        return least or 1.0

    @abstractmethod
    def shares(self, values: Array, scale: float) -> Array:
        """The image, as (rows, columns, channels) from 0 to 1, with the top row first."""

    @abstractmethod
    def sidecar(self, scale: float) -> dict[str, Any]:
        """The sidecar, except for the map's place."""


def checked_scale(scale: Any, unit: str) -> float:
    if not 0 < (number := one_number("scale", scale)) <= 1e6:
        limit = f"1e6 {unit}".strip()
        raise ValueError(f"scale must be above 0 and up to {limit}, not {number}")
    return number


def write_maps(
    maps: Iterable[tuple[Array, Place]],
    paths: list[Path],
    encoding: Encoding,
    format: Format,
    scale: float | None,
    advance: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Writes maps on one scale, by default the encoding's choice, and gives their sidecar.

    `advance` is called twice for each: when it has been taken, and when it has been written.
    """
    scale = None if scale is None else checked_scale(scale, encoding.unit)
    least, places = 0.0, []
    # The scale is known only after the last map, and a long sequence would not fit in memory.
    with tempfile.TemporaryFile(dir=paths[0].parent) as spool:
        for values, place in maps:
            check_image_size(f"the {encoding.subject} map", *values.shape[1::-1])
            least = max(least, encoding.take(values))
            if scale is not None and least > scale:
                # The figure is rounded up, so that it is accepted as it is printed.
                needed = f"{least * (1 + 1e-6):.7g} {encoding.unit}".strip()
                raise ValueError(
                    f"a scale of {scale:g} would clip this {encoding.subject} map: "
                    f"it needs {needed}"
                )
            places.append(place)
            np.save(spool, values)
            advance()
        scale = scale or encoding.default_scale(least)
        sidecar = encoding.sidecar(scale)
        software = f"{sidecar['format']} {sidecar['version']}"
        spool.seek(0)
        for path in paths:
            format.write(path, encoding.shares(np.load(spool), scale), software)
            advance()
    preset, size = encoding.preset, places[0][1]
    return sidecar | {
        "size": size and [side * preset.per_meter for side in size],
        "centers": [center and preset.to_plane(center).tolist() for center, _ in places],
    }


def find_frame(path: Path, frame: int, model: type[Kind]) -> tuple[Path, Kind | None]:
    """The image of one frame of a file or a folder, and their sidecar if they have one."""
    if not path.exists():
        raise FileNotFoundError(f"there is no file {path}")
    files = frame_files(path) if path.is_dir() else [path]
    if not (isinstance(frame, int | np.integer) and 0 <= frame < len(files)):
        raise ValueError(f"{path} has the frames 0 to {len(files) - 1}, not {frame!r}")
    sidecar = read_sidecar(path, model)
    if sidecar and len(sidecar.centers) != len(files):
        raise ValueError(f"{path} should hold {len(sidecar.centers)} frames, not {len(files)}")
    return files[frame], sidecar
