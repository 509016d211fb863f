"""Distributes batches among this machine's GPUs, or an executor's workers."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from wakelab.bindings.devices import devices, resolve
from wakelab.study.worker import Batch, Outcome, Worker, failure, run_batch

Runner = Callable[[Iterator[Batch]], Iterator[Outcome]]

IN_FLIGHT = 256  # Batches that an executor holds at once, which bounds the memory of results.


def alike(name: str) -> list[str]:
    """The devices that a name stands for: with "auto" or "cuda", every GPU of the first's model."""
    first = resolve(name)
    if not first.uuid or name not in ("auto", "cuda"):
        return [name]
    return [gpu.name for gpu in devices() if gpu.available and gpu.description == first.description]


@contextmanager
def runner(name: str, executor: Executor | None = None) -> Iterator[Runner]:
    """Runs batches on an executor, or on local workers that keep their scenes between calls."""
    if executor:
        yield partial(run_on, executor)
        return
    names = alike(name)
    if len(names) == 1:
        worker = Worker()
        yield lambda batches: itertools.chain.from_iterable(map(worker.run, batches))
        return

    free: queue.SimpleQueue[str] = queue.SimpleQueue()
    for gpu in names:
        free.put(gpu)
    thread = threading.local()

    def run_on_own_gpu(batch: Batch) -> list[Outcome]:
        return run_batch(replace(batch, device=thread.gpu))

    pool = ThreadPoolExecutor(len(names), initializer=lambda: setattr(thread, "gpu", free.get()))
    try:
        yield partial(run_on, pool, run=run_on_own_gpu)
    finally:
        pool.shutdown(cancel_futures=True)


def run_on(
    executor: Executor, batches: Iterator[Batch], run: Callable[[Batch], list[Outcome]] = run_batch
) -> Iterator[Outcome]:
    pending: dict[Future[list[Outcome]], Batch] = {}
    try:
        while True:
            for batch in itertools.islice(batches, IN_FLIGHT - len(pending)):
                pending[executor.submit(run, batch)] = batch
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                keys = pending.pop(future).points
                error = future.exception()
                yield from [failure(key, error) for key in keys] if error else future.result()
    finally:
        for future in pending:
            future.cancel()
