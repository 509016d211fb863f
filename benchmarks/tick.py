"""A flow tick with every cell moving: wakelab against parallel Numba, on equal threads."""

import argparse

import numba
import numpy as np
from numba_tick import NumbaFlow
from side_by_side import Contender, race

import wakelab
from wakelab.study.suite import CELL_SIZE, NOISE_TILE, dense_tile

DECAY, BLUR = 0.8, 0.05


def compare(size: int, device: str, threads: int) -> None:
    repeats, ticks = -(-size // NOISE_TILE), max(2, 10 * 1024 // size)
    field = np.tile(dense_tile(), (repeats, repeats, 1))[:size, :size]
    ours = wakelab.Flow(
        size, size * CELL_SIZE, decay=DECAY, blur=BLUR, device=device, threads=threads
    )
    theirs = NumbaFlow(size, size * CELL_SIZE, DECAY, BLUR)

    def run_ours() -> None:
        for _ in range(ticks):
            ours.step(1 / 60)
        ours.synchronize()

    def run_theirs() -> None:
        for _ in range(ticks):
            theirs.tick()

    def prepare_ours() -> None:
        ours.velocity = field
        ours.synchronize()

    contenders = [
        Contender("wakelab", prepare_ours, run_ours),
        Contender("Numba", lambda: np.copyto(theirs.velocity, field), run_theirs),
    ]
    race(contenders, rounds=1)
    error = np.abs(ours.velocity - theirs.velocity).max() / np.abs(theirs.velocity).max()
    if not error < 1e-3:
        raise SystemExit(f"the results differ by {error:.2g} of the largest speed")
    ms = {name: time / ticks for name, time in race(contenders, rounds=21).items()}
    print(
        f"{size}x{size} on {ours.device}: wakelab {ms['wakelab']:.3f} ms, "
        f"Numba {ms['Numba']:.3f} ms, {ms['Numba'] / ms['wakelab']:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[256, 1024, 4096])
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    for size in options.sizes:
        compare(size, options.device, numba.get_num_threads())


if __name__ == "__main__":
    main()
