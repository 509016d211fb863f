"""Sequences of images: a folder with a file for each frame, or the cells of an atlas."""

import math
import re
from pathlib import Path

import numpy as np

from wakelab.bindings.devices import c_int
from wakelab.content.mesh import Array
from wakelab.formats.images import IMAGE_SUFFIXES

MAX_FRAMES = 10_000


def frame_names(folder: Path, count: int, suffix: str) -> list[Path]:
    return [folder / f"{folder.name}_{index:04}{suffix}" for index in range(count)]


def written_frames(folder: Path) -> list[Path]:
    """The files in a folder that have the names that `frame_names` gives."""
    pattern = re.compile(rf"{re.escape(folder.name)}_\d{{4}}\.(png|exr)")
    return sorted(path for path in folder.glob("*") if pattern.fullmatch(path.name))


def frame_files(folder: Path) -> list[Path]:
    """A folder's images, in the order of the numbers in their names."""

    def order(path: Path) -> list[str | int]:
        pieces = re.split(r"(\d+)", path.name.lower())
        return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    images = [path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES]
    if not images:
        raise ValueError(f"{folder} holds no images")
    return sorted(images, key=order)


def squarest_grid(count: int) -> tuple[int, int]:
    """(columns, rows), with no empty cell unless that would make a long strip."""
    side = math.isqrt(count - 1) + 1
    columns = next((n for n in range(side, 2 * side) if count % n == 0), side)
    return columns, math.ceil(count / columns)


def checked_grid(grid: tuple[int, int], count: int) -> tuple[int, int]:
    if np.shape(grid) != (2,):
        raise ValueError(f"grid takes (columns, rows), not {grid!r:.60}")
    columns, rows = (c_int("grid", side) for side in grid)
    if min(columns, rows) < 1 or columns * rows < count:
        raise ValueError(f"a grid of {columns}x{rows} cannot hold {count} frames")
    return columns, rows


def to_atlas(frames: Array, grid: tuple[int, int]) -> Array:
    """Lays frames out row by row from the top left. Spare cells repeat the first frames."""
    columns, rows = grid
    count, height, width, channels = frames.shape
    cells = frames[np.arange(rows * columns) % count].reshape(rows, columns, height, width, -1)
    return np.asarray(cells.swapaxes(1, 2).reshape(rows * height, columns * width, channels))


def from_atlas(atlas: Array, grid: tuple[int, int], count: int) -> Array:
    columns, rows = checked_grid(grid, count)
    height, width, channels = atlas.shape
    if width % columns or height % rows:
        raise ValueError(f"{width}x{height} pixels do not divide into a grid of {columns}x{rows}")
    cells = atlas.reshape(rows, height // rows, columns, width // columns, channels).swapaxes(1, 2)
    return cells.reshape(-1, *cells.shape[2:])[:count]
