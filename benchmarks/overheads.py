"""The fixed costs of using wakelab from Python: a call, the import, and a cell's memory."""

import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import wakelab
from wakelab.bindings.library import ffi, lib, pointer
from wakelab.bindings.parameters import Settings

CALL_MICROSECONDS, IMPORT_RATIO, CELL_BYTES = 10, 2, 20
CALLS = 25
# One wide splat makes every cell move, so that all of the flow's memory has been touched.
CELL_SCRIPT = """
import os, pathlib, wakelab
def resident():
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
before = resident()
flow = wakelab.Flow({size}, {size} / 16, blur={blur}, device="cpu")
flow.splat((0, 0), (1, 1), {size})
flow.step(3 / 60)
print((resident() - before) / {size} ** 2)
"""


class Overhead(NamedTuple):
    name: str
    value: float
    limit: float
    unit: str


def call_overheads() -> Iterator[Overhead]:
    """Each call on a tiny input, less the same C call with its arguments ready."""
    small: dict[str, Any] = {
        "image_size": (1, 1),
        "flow_resolution": 8,
        "wave_resolution": 16,
        "settle_time": 0,
    }
    scene = wakelab.Scene(None, device="cpu", threads=1, volume_resolution=2, **small)
    scene.add(wakelab.Water(size=(1, 1)))  # A frame must be short, to be timed to a microsecond.
    flow = wakelab.Flow(8, device="cpu", threads=1, rings=True)
    c_flow, c_scene = flow._handle.address, scene._handle.address
    point, field = np.zeros((1, 2)), np.zeros((8, 8, 2), np.float32)
    c_point, floats, doubles = (
        pointer("double", point),
        pointer("float", field),
        ffi.new("double[3]"),
    )
    source = {"position": (0.0, 0.0), "velocity": (1.0, 0.0), "radius": 0.5}
    splat, stir = (
        ffi.new("wake_splat *", source),
        ffi.new("wake_stir *", source | {"duration": 0.01}),
    )
    drop = ffi.new("wake_drop *", lib.wake_drop_defaults())
    settings, render = Settings({"decay": 0.5}), ffi.new("wake_render_desc *")
    setting = settings.arguments
    pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "Flow.step": (lambda: flow.step(0.0), lambda: lib.wake_flow_step(c_flow, 0.0)),
        "Flow.splat": (
            lambda: flow.splat((0.0, 0.0), (1.0, 0.0), 0.5),
            lambda: lib.wake_flow_splat(c_flow, splat, 1),
        ),
        "Flow.stir": (
            lambda: flow.stir((0.0, 0.0), (1.0, 0.0), 0.5, 0.01),
            lambda: lib.wake_flow_stir(c_flow, stir, 1),
        ),
        "Flow.stir, arrays": (
            lambda: flow.stir(point, point, 0.5, 0.01),
            lambda: lib.wake_flow_stir(c_flow, stir, 1),
        ),
        "Flow.drop": (
            lambda: flow.drop((0.0, 0.0), 0.3),
            lambda: lib.wake_flow_drop(c_flow, drop, 1),
        ),
        "Flow.sample": (
            lambda: flow.sample(point),
            lambda: lib.wake_flow_sample(c_flow, c_point, 1, floats),
        ),
        "Flow.set": (lambda: flow.set(decay=0.5), lambda: lib.wake_flow_set(c_flow, -1, *setting)),
        "Flow.get": (
            lambda: flow.get("decay"),
            lambda: lib.wake_flow_get(c_flow, 0, b"decay", doubles),
        ),
        "Flow.center =": (
            lambda: setattr(flow, "center", (0.0, 0.0)),
            lambda: lib.wake_flow_set_center(c_flow, 0.0, 0.0),
        ),
        "Flow.velocity": (lambda: flow.velocity, lambda: lib.wake_flow_read(c_flow, floats)),
        "Flow.velocity =": (
            lambda: setattr(flow, "velocity", field),
            lambda: lib.wake_flow_write(c_flow, floats),
        ),
        "Scene.step": (lambda: scene.step(0.0), lambda: lib.wake_scene_step(c_scene, 0.0)),
        "Scene.set": (
            lambda: scene.set(decay=0.5),
            lambda: lib.wake_scene_set(c_scene, -1, *setting),
        ),
        "Scene.height_at": (
            lambda: scene.height_at(point),
            lambda: lib.wake_scene_height_at(c_scene, 0, c_point, 1, floats),
        ),
        "Scene.draw": (scene.draw, lambda: lib.wake_scene_render(c_scene, render, ffi.NULL)),
        "Scene.render": (scene.render, lambda: lib.wake_scene_render(c_scene, render, floats)),
    }
    for name, calls in pairs.items():
        # Each run starts by ticking away the sources that the last one queued.
        timers = [timeit.Timer(call, lambda: flow.step(1 / 30)) for call in calls]
        rounds = [[timer.timeit(CALLS) for timer in timers] for _ in range(60)]
        in_python, in_c = np.min(rounds, axis=0) * 1e6 / CALLS
        yield Overhead(name, float(in_python - in_c), CALL_MICROSECONDS, "µs over C")


def _printed_by(script: str) -> float:
    return float(
        subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout
    )


def import_overhead() -> Overhead:
    script = "import time; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"
    rounds = [[_printed_by(script.format(name)) for name in ("wakelab", "numpy")] for _ in range(7)]
    ours, theirs = np.min(rounds, axis=0)
    return Overhead("import wakelab", float(ours / theirs), IMPORT_RATIO, "times import numpy")


def cell_overheads() -> Iterator[Overhead]:
    for size, blur in ((1025, 0.05), (4097, 0.05), (4097, 0.85)):
        measured = _printed_by(CELL_SCRIPT.format(size=size, blur=blur))
        yield Overhead(f"A flow of {size}², blur {blur}", measured, CELL_BYTES, "bytes a cell")
