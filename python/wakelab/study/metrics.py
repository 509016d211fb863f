"""What a sweep measures of a point, apart from its cost. Each takes the settled scene."""

import importlib
import math
import os
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wakelab.flow.flow import Flow
from wakelab.formats.picture import Image
from wakelab.scene.scene import Scene

WAKE_SPEED = 0.05  # m/s
MAX_HALF_LIFE = 120.0  # s
FLICKER_RATE = 60  # Frames a second.
LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def _squared_speed(flow: Flow) -> NDArray[np.float32]:
    velocity = flow.velocity
    return np.asarray(velocity[..., 0] ** 2 + velocity[..., 1] ** 2)


def energy(scene: Scene) -> float:
    return float(_squared_speed(scene.flow).sum(dtype=float) * scene.flow.cell_size**2 / 2)


def wake_area(scene: Scene) -> float:
    return float((_squared_speed(scene.flow) > WAKE_SPEED**2).sum() * scene.flow.cell_size**2)


def wake_half_life(scene: Scene) -> float:
    """Seconds for the peak speed to halve with no movers: NaN if still, infinite if never."""
    flow, rate = scene.flow, scene.get("tick_rate")
    first = peak = float(_squared_speed(flow).max())
    ticks = 0
    while first > 0 and ticks < MAX_HALF_LIFE * rate:
        stride = 1 + ticks // 8
        flow.step(stride / rate)
        last, peak = peak, float(_squared_speed(flow).max())
        if peak <= first / 4:
            share = math.log(4 * last / first) / math.log(last / peak) if peak else 1
            return float((ticks + share * stride) / rate)
        ticks += stride
    return math.inf if first > 0 else math.nan


def wake_wave_height(scene: Scene) -> float:
    """From the lowest trough of `wake_waves` to the highest crest: 0 if they are off."""
    return float(np.ptp(scene.flow.wake_height)) if scene.get("wake_waves") else 0.0


def active_tiles(scene: Scene) -> float:
    return float(scene.flow.active_tiles)


def foam_cover(scene: Scene) -> float:
    water = np.count_nonzero(scene.render("water"))
    return float(scene.render("foam").sum(dtype=float) / water) if water else math.nan


def min_jacobian(scene: Scene) -> float:
    return scene.min_jacobian


@cache
def _flip_library() -> Any:
    """FLIP, with OpenMP threads that sleep when idle. Spinning is far slower on a busy machine."""
    inherited = "OMP_WAIT_POLICY" in os.environ
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # OpenMP reads it once, as it loads.
    try:
        return importlib.import_module("flip_evaluator")
    finally:
        if not inherited:
            os.environ.pop("OMP_WAIT_POLICY", None)


def flip_map(reference: NDArray[Any], test: NDArray[Any]) -> NDArray[np.float32]:
    """The FLIP error at each pixel. It takes sRGB as (height, width, 3) floats from 0 to 1."""
    # flip_evaluator exits the process on bad arguments, so the shapes are checked here.
    if reference.shape != test.shape:
        raise ValueError(f"FLIP needs pictures of one size, not {reference.shape} and {test.shape}")
    errors = _flip_library().evaluate(reference, test, "LDR", applyMagma=False, parameters={})[0]
    return np.reshape(errors, test.shape[:2])


def flip_between(reference: Image, test: Image) -> float:
    pair = (image.pixels[..., :3].astype(np.float32) / 255 for image in (reference, test))
    return float(flip_map(*pair).mean(dtype=float))


def flip(scene: Scene) -> float:
    own = scene.render()
    scene.set(lighting="forward")
    forward = scene.render()
    return 0.0 if np.array_equal(own, forward) else flip_between(forward, own)


def flicker(scene: Scene) -> float:
    """How far the water's 8-bit luma in a frame is from the mean of the frames before and after.

    Steady motion mostly cancels in that difference, and what pops in or out does not.
    """
    lumas, water = [], scene.render("water") > 0
    for frame in range(3):
        scene.step(1 / FLICKER_RATE if frame else 0)
        lumas.append(scene.render().pixels[..., :3][water] @ LUMA)
    before, now, after = lumas
    return float(np.abs(now - (before + after) / 2).mean()) if water.any() else math.nan


class Metric(NamedTuple):
    function: Callable[[Scene], float]
    title: str = ""  # What a finding calls it.
    unit: str = ""
    of_flow: bool = False  # It is the same for all points that share a flow.


# `active_tiles` comes first, so that it reads the last tick of settling, before any other steps.
BUILT_IN = {
    metric.function.__name__: metric
    for metric in (
        Metric(active_tiles, "the share of moving tiles", of_flow=True),
        Metric(energy, "the wake's energy", "m^4/s^2", of_flow=True),
        Metric(wake_area, "the wake's area", "m^2", of_flow=True),
        Metric(wake_wave_height, "the height of the wake's waves", "m", of_flow=True),
        Metric(wake_half_life, "the wake's half-life", "s", of_flow=True),
        Metric(foam_cover, "the share of foam"),
        Metric(min_jacobian, "the crests' least area (below 0 they fold)"),
        Metric(flip, "the FLIP from forward"),
        Metric(flicker, "the flicker"),
    )
}
