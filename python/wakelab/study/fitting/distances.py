"""Ways to measure how far one frame is from another."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from wakelab.study.fitting.footage import Size, size_of, within
from wakelab.study.metrics import LUMA, flip_map

RESIDUAL_PIXELS = 96 * 54  # In each frame. Every sample keeps its residual on the disk.
RESIDUAL_LEVELS = 4
PATCHES = 8 * 5  # Each is large enough to hold several waves, so their phases average out.
BAND_BLURS = (0.7, 1.4, 2.8, 5.6)  # Pixels. Each band is what the next blur takes away.
CONTRAST_WEIGHT = 2  # Contrasts are small numbers beside colors, and matter as much.

Array = NDArray[np.float32]


def _averaged(planes: Array, size: Size) -> Array:
    """(height, width, count) values, as means over the cells of a coarser grid."""
    images = map(PIL.Image.fromarray, np.moveaxis(planes, -1, 0))
    return np.dstack([np.asarray(each.resize(size, PIL.Image.Resampling.BOX)) for each in images])


def _pyramid(difference: Array) -> Iterator[Array]:
    """A difference at several scales that weigh alike. The coarse ones see past shifted detail."""
    most = min(RESIDUAL_PIXELS, difference[..., 0].size)
    for level in range(RESIDUAL_LEVELS):
        difference = _averaged(difference, within(size_of(difference), most / 4**level))
        yield difference.ravel() * 2**level


def flip(target: Array, own: Array) -> tuple[Array, Array]:
    return flip_map(target, own), np.concatenate(list(_pyramid(own - target)))


def _statistics(frame: Array) -> Array:
    """Each patch's mean color, and its RMS contrast in each band of detail."""
    luma, patches = frame @ LUMA, within(size_of(frame), PATCHES)
    bands = np.diff(np.dstack([luma, *(gaussian_filter(luma, blur) for blur in BAND_BLURS)]))
    contrasts = np.sqrt(_averaged(bands**2, patches))
    return np.dstack([_averaged(frame, patches), CONTRAST_WEIGHT * contrasts])


def texture(target: Array, own: Array) -> tuple[Array, Array]:
    difference = _statistics(own) - _statistics(target)
    return np.linalg.norm(difference, axis=-1), difference.ravel()


class Distance(NamedTuple):
    # From two frames of sRGB, it gives a map whose mean is the distance, and the residual.
    compare: Callable[[Array, Array], tuple[Array, Array]]
    title: str


DISTANCES = {"flip": Distance(flip, "FLIP error"), "texture": Distance(texture, "texture error")}
