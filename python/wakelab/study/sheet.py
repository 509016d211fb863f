"""The pictures of a sweep, side by side."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import xarray as xr
from PIL import ImageDraw, ImageFont

from wakelab.picture import Image
from wakelab.study.results import axes_of, captions, select

MAX_CELLS = 400
WIDTH = 2400
GAP, HEADER = 6, 40
PAPER, INK = (20, 24, 31), (222, 228, 236)


def _columns(shape: tuple[int, ...], count: int) -> int:
    """As many as the last few axes have points, if that makes a sheet that is nearly square."""
    ideal = math.sqrt(count)
    whole_axes = [math.prod(shape[first:]) for first in range(len(shape) + 1)]
    nearest = min(whole_axes, key=lambda columns: abs(math.log(columns / ideal)))
    return (
        nearest
        if ideal / 2 <= nearest <= 2 * ideal and count == math.prod(shape)
        else math.ceil(ideal)
    )


def contact_sheet(results: xr.Dataset, *, show: str = "picture", **where: Any) -> Image:
    """Every point's `picture` or `flow_picture`, or those that `where` selects.

    Past 400 points, it shows 400 that are evenly spaced.
    """
    if show not in ("picture", "flow_picture"):
        raise ValueError(f"show must be picture or flow_picture, not {show!r}")
    results = select(results, **where)
    files, texts = results[show].values.ravel(), captions(results)
    chosen = np.unique(
        np.linspace(0, len(files) - 1, min(len(files), MAX_CELLS)).round().astype(int)
    )
    paths = [Path(results.attrs["folder"], files[i]) if files[i] else None for i in chosen]
    if not any(paths):
        raise ValueError("no point has a picture")
    with PIL.Image.open(next(filter(None, paths))) as first:
        columns = _columns(tuple(results.sizes[axis] for axis in axes_of(results)), len(chosen))
        width = min(max(first.width, 240), WIDTH // columns - GAP)
        height = min(max(round(width * first.height / first.width), 1), 2 * width)

    font = ImageFont.load_default(np.clip(1.9 * width / max(1, *map(len, texts)), 7, 15))
    step = (width + GAP, height + GAP + 22)
    size = (columns * step[0] + GAP, HEADER + math.ceil(len(chosen) / columns) * step[1])
    sheet = PIL.Image.new("RGBA", size, PAPER)
    draw = ImageDraw.Draw(sheet)
    title = f"{len(chosen)} of {len(files)} points, on {results.attrs['devices']}"
    draw.text((GAP, 10), title, INK, ImageFont.load_default(17))
    for cell, (index, path) in enumerate(zip(chosen, paths, strict=True)):
        left, top = GAP + cell % columns * step[0], HEADER + cell // columns * step[1]
        if path:
            with PIL.Image.open(path) as picture:
                picture.thumbnail((width, height), PIL.Image.Resampling.LANCZOS)
                sheet.paste(picture, (left, top))
        else:
            draw.text((left + GAP, top + GAP), "failed", INK, font)
        draw.text((left, top + height + 3), texts[index], INK, font)
    return Image(np.asarray(sheet))
