"""Fixed work that no build of wakelab changes, which shows how fast the processor is running.

A shared or throttled processor's speed drifts by more than the changes that people look for. The
calibration runs in every timed round, so that a comparison can allow for the drift.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from wakelab.bindings.devices import DeviceRequest
from wakelab.study.timing import Times, Trial

VALUES = 100_000  # Enough for the GIL to be free nearly always, and few enough to stay in cache.
PIECES_PER_THREAD = 8


def _piece(values: Times) -> None:
    """Does vectorized arithmetic, which loads the processor much as the kernels do."""
    scratch = np.empty_like(values)
    for _ in range(4):
        np.exp(np.sin(values, out=scratch), out=scratch)


def round_means(samples: Times) -> list[float]:
    """Each round's mean time. A median would hide a busy machine, as most short runs escape it."""
    return [float(ms) for ms in samples[..., 0].mean(axis=1).round(5)]


@contextmanager
def calibration(wanted_threads: int | None) -> Iterator[Trial]:
    threads = DeviceRequest("cpu", wanted_threads).desc.threads
    pieces = [np.linspace(0, 1, VALUES, dtype=np.float32)] * (PIECES_PER_THREAD * threads)

    def run(count: int) -> Times:
        times = np.empty((count, 1))
        for index in range(count):
            start = time.perf_counter()
            list(pool.map(_piece, pieces))
            times[index] = (time.perf_counter() - start) * 1e3
        return times

    # The pause lets the kernels' threads stop spinning.
    with ThreadPoolExecutor(threads) as pool:
        yield Trial(lambda: time.sleep(0.001), run)
