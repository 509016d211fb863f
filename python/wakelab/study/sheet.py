"""The pictures of a sweep, side by side."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import xarray as xr
from PIL import ImageDraw, ImageFont

from wakelab.formats.picture import Image
from wakelab.study import slices
from wakelab.study.results import axes_of, captions, select, setting

MAX_CELLS, MAX_COLUMNS = 400, 12
WIDTH = 2400
GAP, LINE = 6, 24
PAPER, INK, FAINT_INK = (20, 24, 31), (232, 237, 243), (150, 160, 174)


@dataclass
class Layout:
    """Rows of files, with whichever labels they have. A point that failed has no file."""

    title: str
    files: Sequence[Sequence[str]]
    above: Sequence[list[str]] = ()  # Lines over each column.
    beside: Sequence[list[str]] = ()  # Lines before each row.
    below: Sequence[Sequence[str]] = field(default_factory=list)  # A caption for each cell.
    block: int = 0  # Rows between two wider gaps.


def _steps(results: xr.Dataset, axis: str) -> list[list[str]]:
    columns = [
        [setting(name, value) for value in results[name].values.tolist()]
        for name in slices.names_on(results, axis)
    ]
    return [list(step) for step in zip(*columns, strict=True)]


def _labels(results: xr.Dataset, axes: list[str]) -> list[list[str]]:
    combined = itertools.product(*(_steps(results, axis) for axis in axes))
    return [[line for step in steps for line in step] for steps in combined]


def _by_axes(results: xr.Dataset, show: str, title: str) -> Layout | None:
    """Lays out a grid with the last axes across and the rest down, as near to square as it can."""
    axes, shape = axes_of(results), results[show].shape
    splits = [at for at in range(len(axes)) if math.prod(shape[at:]) <= MAX_COLUMNS]
    if not splits or results[show].size > MAX_CELLS:
        return None

    def lopsided(at: int) -> float:
        return abs(math.log(1.5 * math.prod(shape[at:]) / math.prod(shape[:at])))

    at = min(splits, key=lopsided)
    files = results[show].values.reshape(math.prod(shape[:at]), -1).tolist()
    above, beside = _labels(results, axes[at:]), _labels(results, axes[:at])
    return Layout(title, files, above, beside, block=math.prod(shape[1:at]) if at > 1 else 0)


def _wrapped(results: xr.Dataset, show: str, title: str) -> Layout:
    """Lays out evenly spaced points with captions, for an axis too long to fit across."""
    files, texts = results[show].values.ravel(), captions(results)
    chosen = np.linspace(0, len(files) - 1, min(len(files), MAX_CELLS)).round().astype(int)
    columns = math.ceil(math.sqrt(len(chosen)))
    rows = [chosen[first : first + columns] for first in range(0, len(chosen), columns)]
    if len(chosen) < len(files):
        title = f"{len(chosen)} of {title}"
    return Layout(title, [files[row] for row in rows], below=[[texts[i] for i in r] for r in rows])


def _one_at_a_time(results: xr.Dataset, show: str) -> Layout:
    files, below = [], []
    for axis in axes_of(results):
        line, _ = slices.hold_others(results, slices.names_on(results, axis))
        steps = np.linspace(0, line.sizes[axis] - 1, min(line.sizes[axis], 6)).round().astype(int)
        files.append(line[show].values[steps])
        below.append([", ".join(_steps(line, axis)[step]) for step in steps])
    held = slices.hold_others(results, ())[1]
    return Layout(f"One setting at a time, from {held}", files, below=below)


def _draw(layout: Layout, folder: Path) -> Image:
    font = ImageFont.load_default(18)
    files = [file for row in layout.files for file in row if file]
    if not files:
        raise ValueError("no point has a picture")
    columns = max(map(len, layout.files))
    lines = [line for label in layout.beside for line in label]
    left = GAP + (round(max(map(font.getlength, lines))) + 3 * GAP if lines else 0)
    with PIL.Image.open(folder / files[0]) as first:
        width = min(max(first.width, 240), max(WIDTH - left, WIDTH // 2) // columns - GAP)
        height = min(max(round(width * first.height / first.width), 1), 2 * width)
    height = max(height, LINE * max(map(len, layout.beside), default=0))
    top = 2 * LINE + LINE * max(map(len, layout.above), default=0)
    step = height + GAP + (LINE + GAP if layout.below else 0)
    tops = [
        top + row * step + (3 * GAP * (row // layout.block) if layout.block else 0)
        for row in range(len(layout.files))
    ]
    whole = max(left + columns * (width + GAP), round(font.getlength(layout.title)) + 2 * GAP)
    sheet = PIL.Image.new("RGBA", (whole, tops[-1] + step), PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.text((GAP, 2 * GAP), layout.title, FAINT_INK, font)

    # The labels of cells shrink until the longest fits.
    texts = [text for each in (*layout.above, *layout.below) for text in each]
    longest = max(map(font.getlength, texts), default=0)
    fitted = ImageFont.load_default(np.clip(18 * width / max(longest, 1), 7, 18))
    for column, label in enumerate(layout.above):
        middle = left + column * (width + GAP) + width / 2
        draw.text((middle, 2 * LINE), "\n".join(label), INK, fitted, anchor="ma", align="center")
    for y, label in zip(tops, layout.beside, strict=False):
        draw.text((2 * GAP, y + height / 2), "\n".join(label), INK, font, anchor="lm")
    for row, y in enumerate(tops):
        for column, file in enumerate(layout.files[row]):
            x = left + column * (width + GAP)
            if file:
                with PIL.Image.open(folder / file) as picture:
                    picture.thumbnail((width, height), PIL.Image.Resampling.LANCZOS)
                    sheet.paste(picture, (x, y))
            else:
                draw.text((x + GAP, y + GAP), "failed", INK, fitted)
            if layout.below:
                draw.text((x, y + height + 3), layout.below[row][column], INK, fitted)
    return Image(np.asarray(sheet))


def contact_sheet(
    results: xr.Dataset, *, show: str = "picture", one_at_a_time: bool = False, **where: Any
) -> Image:
    """Every point's `picture` or `flow_picture`, or those that `where` selects, laid out by axis.

    With `one_at_a_time` there is a row for each axis, with the others at their middle steps. Past
    400 points, it shows 400 that are evenly spaced.
    """
    if show not in ("picture", "flow_picture"):
        raise ValueError(f"show must be picture or flow_picture, not {show!r}")
    results = select(results, **where)
    title = f"{results[show].size} points, on {results.attrs['devices']}"
    if one_at_a_time and axes_of(results):
        layout = _one_at_a_time(results, show)
    else:
        layout = _by_axes(results, show, title) or _wrapped(results, show, title)
    return _draw(layout, Path(results.attrs["folder"]))
