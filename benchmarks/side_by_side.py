"""Keeps contenders apart, and times them in shuffled rounds, so that drift falls on all alike."""

import multiprocessing
import random
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor


def new_process() -> ProcessPoolExecutor:
    """Forked from a server that has done the slow imports, and has started no runtime."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["wakelab.study.suite", "scipy.ndimage", "trimesh"])
    return ProcessPoolExecutor(1, context)


def wait_for_quiet() -> None:
    """Until this process's idle threads have stopped spinning, and would slow no one else."""
    pause = 0.01
    for _ in range(200):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < 0.1 * pause:
            return
    raise RuntimeError("idle threads never stop spinning")


def race(turns: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """What each contender's turn gave in each round."""
    order = random.Random(0)
    samples: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(rounds):
        for name in order.sample(list(turns), len(turns)):
            samples[name].append(turns[name]())
    return samples
