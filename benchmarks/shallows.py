"""Shallow water against its peers, on a round dam that breaks, with outputs checked.

ANUGA and Clawpack have other schemes, so they are compared in time to an equal error. Numba has the
same scheme, and is compared step for step. On a GPU, only wakelab's steps are timed.
"""

import argparse
import contextlib
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np
from markdown_table import figure, markdown_table
from peers import flood_models
from side_by_side import race, wait_for_quiet
from waves import timed
from workloads import dam

from wakelab.bindings.devices import resolve

ERRORS = (0.006, 0.003)
CELL_STEPS = 1 << 22  # About as many are timed in one turn, in at least 8 steps.
Solver = Callable[[int, int], dam.Solution]


def own_solution(cells: int, threads: int) -> dam.Solution:
    water = dam.water(cells, "cpu", threads)
    seconds = timed(partial(water.step, dam.SECONDS)) / 1e3
    return dam.Solution(*dam.centers(cells), water.depth, seconds)


def times_to_errors(solve: Solver, threads: int) -> list[float]:
    """Milliseconds to each of ERRORS, between the two grids whose errors are nearest."""
    errors: list[float] = []
    seconds, cells = [], 24
    while not errors or errors[-1] > min(ERRORS):
        if cells > 2000:
            raise SystemExit(f"{solve.__name__} does not converge.")
        wait_for_quiet()
        runs = [solve(cells, threads)]
        runs += [solve(cells, threads) for _ in range(2 if runs[0].seconds < 2 else 0)]
        errors.append(runs[0].error)
        seconds.append(min(run.seconds for run in runs))
        cells = round(cells * 1.4)
    return list(1e3 * np.exp(np.interp(-np.log(ERRORS), -np.log(errors), np.log(seconds))))


def equal_error_table(threads: int) -> str:
    solvers: dict[str, tuple[Solver, int]] = {
        "wakelab": (own_solution, threads),
        "wakelab on 1": (own_solution, 1),
        "ANUGA": (flood_models.anuga, threads),
        "Clawpack": (flood_models.clawpack, 1),
    }
    # Clawpack leaves a log in the current folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        times = np.array([times_to_errors(*each) for each in solvers.values()]).T
    rows = [
        [f"{error:.1%}", *map(figure, row), figure(min(row[2:]) / row[0])]
        for error, row in zip(ERRORS, times, strict=True)
    ]
    return markdown_table(["L1 error", *(f"{name}, ms" for name in solvers), "Ratio"], rows)


def step_row(cells: int, dry: bool, device: str, threads: int, rounds: int) -> list[str]:
    water = dam.water(cells, device, threads, dry)
    seconds, start = max(CELL_STEPS / cells**2, 8) * water.stable_step, water.depth
    advances: dict[str, Callable[[float], object]] = {"wakelab": water.step}
    water.step(seconds)
    if device == "cpu":
        from peers import numba_shallows

        advances["Numba"] = peer = numba_shallows.stepper(start, water.cell_size, threads)
        if not np.abs(peer(seconds) - water.depth).max() < 1e-3:
            raise SystemExit("Numba gives another result.")

    def turn(advance: Callable[[float], object]) -> float:
        if device == "cpu":
            wait_for_quiet()
        return timed(partial(advance, seconds))

    before = water.steps
    samples = race({name: partial(turn, each) for name, each in advances.items()}, rounds)
    ms = [float(np.median(each)) * rounds / (water.steps - before) for each in samples.values()]
    against = [figure(ms[1]), figure(ms[1] / ms[0])] if len(ms) > 1 else ["", ""]
    return [
        f"{cells}², {'dry' if dry else 'wet'} bed",
        figure(water.nbytes / cells**2),
        figure(ms[0]),
        *against,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--sizes", type=int, nargs="+", default=[256, 2048])
    parser.add_argument("--steps-only", action="store_true")
    options = parser.parse_args()
    device = resolve(options.device, options.threads)
    rows = [
        step_row(size, dry, device.name, options.threads, options.rounds)
        for dry in (False, True)
        for size in options.sizes
    ]
    print(f"On {device}\n")
    print(markdown_table(["Grid", "Bytes a cell", "A step, ms", "Numba, ms", "Ratio"], rows))
    if not device.uuid and not options.steps_only:
        print("\n" + equal_error_table(options.threads))


if __name__ == "__main__":
    main()
