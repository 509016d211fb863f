"""The Fourier transform and a tick of wake_waves against their peers, with outputs checked.

On the CPU the peers are FFTW, pyFFTW with Numba, and JAX. On a GPU the peer is cuFFT, through CuPy.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from markdown_table import figure, markdown_table
from side_by_side import race, wait_for_quiet
from workloads.waves import RESULTS, SECONDS, Floats, Stepper, WaveWork

from wakelab.bindings.devices import resolve
from wakelab.bindings.fft import timed_fft

RUN = 24  # Transforms or ticks in one turn.
Turn = Callable[[], float]


def check(name: str, found: Any, expected: Any, share: float) -> None:
    for own, right in zip(found, expected, strict=True):
        if not np.abs(own - right).max() <= share * np.abs(right).max():
            raise SystemExit(f"{name} gives another result.")


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def fftw(values: Any, threads: int) -> tuple[Any, Turn]:
    import pyfftw
    from peers.fftw_waves import plan

    source, target = (pyfftw.empty_aligned(values.shape, "complex64") for _ in range(2))
    planned = plan(source, target, threads)

    def once() -> float:
        source[:] = values  # FFTW is free to overwrite its input.
        return timed(planned.execute)

    once()
    return target.copy(), lambda: float(np.median([once() for _ in range(RUN)]))


def cufft(values: Any) -> tuple[Any, Turn]:
    import cupy
    from cupyx.profiler import benchmark
    from cupyx.scipy.fft import get_fft_plan

    source, target = cupy.asarray(values), cupy.empty(values.shape, "complex64")
    once = partial(get_fft_plan(source).fft, source, target, cupy.cuda.cufft.CUFFT_FORWARD)
    once()
    return target.get(), lambda: 1e3 * float(np.median(benchmark(once, n_repeat=RUN).gpu_times))


def transforms(size: int, device: str, threads: int) -> dict[str, Turn]:
    values = (
        np.random.default_rng(0)
        .normal(size=(size, size, 2))
        .astype(np.float32)
        .view(np.complex64)[..., 0]
    )
    ours = partial(timed_fft, values, device, threads)
    entries = {"wakelab": (ours()[0], lambda: float(np.median(ours(count=RUN)[1])))}
    if device == "cpu":
        entries |= {f"FFTW on {count}": fftw(values, count) for count in {1, threads}}
    else:
        entries["cuFFT"] = cufft(values)
    for name, (found, _) in entries.items():
        check(name, [found], [np.fft.fft2(values.astype(complex))], 1e-6)
    return {name: turn for name, (_, turn) in entries.items()}


def own_stepper(work: WaveWork, device: str, threads: int) -> Stepper:
    flow = work.flow(device, threads)

    def step(ticks: int) -> Callable[[], Floats]:
        flow.step(ticks * SECONDS)
        flow.synchronize()
        return lambda: np.stack([flow.field(name) for name in RESULTS])

    return step


def ticks(size: int, device: str, threads: int) -> dict[str, Turn]:
    work = WaveWork(size)
    steppers = {"wakelab": own_stepper(work, device, threads)}
    if device == "cpu":
        from peers import fftw_waves, jax_waves

        steppers |= {f"pyFFTW on {n}": fftw_waves.stepper(work, n) for n in {1, threads}}
        steppers["JAX"] = jax_waves.stepper(work, threads)
    expected = own_stepper(work, "cpu", threads)(RUN)()
    for name, step in steppers.items():
        check(name, step(RUN)(), expected, 2e-3)
    return {
        name: partial(lambda step: timed(partial(step, RUN)) / RUN, step)
        for name, step in steppers.items()
    }


def row(title: str, turns: dict[str, Turn], rounds: int, quiet: bool) -> list[str]:
    def alone(turn: Turn) -> float:
        if quiet:
            wait_for_quiet()
        return turn()

    samples = race({name: partial(alone, turn) for name, turn in turns.items()}, rounds)
    peers = {name: float(np.median(each)) for name, each in samples.items()}
    ours = peers.pop("wakelab")
    listed = "; ".join(
        f"{name}: {figure(peers[name])}" for name in sorted(peers, key=peers.__getitem__)
    )
    return [title, figure(ours), listed, f"{min(peers.values()) / ours:.2f}" if peers else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--sizes", type=int, nargs="+", default=[256, 512, 1024])
    options = parser.parse_args()
    device = resolve(options.device, options.threads)
    rows = [
        row(
            f"{title}, {size}²",
            contest(size, device.name, options.threads),
            options.rounds,
            not device.uuid,
        )
        for title, contest in (("Transform", transforms), ("Tick", ticks))
        for size in options.sizes
    ]
    print(f"On {device}\n")
    print(markdown_table(["Work", "wakelab, ms", "Peers, ms", "Ratio to the best"], rows))


if __name__ == "__main__":
    main()
