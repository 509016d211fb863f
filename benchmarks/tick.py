"""A flow tick with every cell moving: wakelab against parallel Numba, on equal threads."""

import argparse

import numba
import numpy as np
from numba_tick import NumbaFlow
from numpy.typing import NDArray
from scipy import ndimage
from side_by_side import Contender, race

import wakelab

CELL_SIZE, DECAY, BLUR = 0.0625, 0.8, 0.05


def dense_field(size: int) -> NDArray[np.float32]:
    """Noise smoothed over 12 cells, at speeds that trace back by up to 2 cells."""
    noise = np.random.default_rng(0).standard_normal((size, size, 2), np.float32)
    field: NDArray[np.float32] = ndimage.gaussian_filter(noise, (12, 12, 0), mode="wrap")
    return field * np.float32(2 * CELL_SIZE * 30 / np.abs(field).max())


def compare(size: int, device: str, threads: int) -> None:
    field, ticks = dense_field(size), max(2, 10 * 1024 // size)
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
