"""How much longer stepping and drawing take with a busy loop on every core. A fair share is 2."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
from markdown_table import figure, markdown_table

import wakelab
from wakelab.study.suite import CELL_SIZE, LASTING, NOISE_TILE, dense_tile

SECONDS = 1.5


def tick(size: int) -> Callable[[], object]:
    flow = wakelab.Flow(size, size * CELL_SIZE, device="cpu")
    flow.set(**LASTING)
    flow.velocity = np.tile(dense_tile(), (size // NOISE_TILE, size // NOISE_TILE, 1))
    return lambda: flow.step(1 / 60)


def frame(size: tuple[int, int]) -> Callable[[], object]:
    scene = wakelab.Scene("lagoon", device="cpu", image_size=size)
    return lambda: scene.time_frames(1)


def mean_ms(work: Callable[[], object]) -> float:
    """The mean, because a median would leave out the calls that waited."""
    work()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS:
        work()
        calls += 1
    return (time.perf_counter() - start) * 1e3 / calls


def main() -> None:
    works = {f"A dense tick, {size}²": tick(size) for size in (256, 2048)}
    works |= {f"A frame, {w}x{h}": frame((w, h)) for w, h in ((96, 54), (640, 360), (1920, 1080))}
    rows = []
    for name, work in works.items():
        idle = mean_ms(work)
        with ExitStack() as stack:
            for _ in os.sched_getaffinity(0):
                loop = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
                stack.callback(loop.kill)
            busy = mean_ms(work)
        rows.append([name, *map(figure, (idle, busy, busy / idle))])
    print(markdown_table(["Work", "Idle, ms", "Busy, ms", "Ratio"], rows))


if __name__ == "__main__":
    main()
