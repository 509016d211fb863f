"""How often a build is called different from itself, and how often a slowdown is found.

The slowdown is real: that side ticks a taller grid, and draws a larger picture. Its size is given
as it was measured, from runs that took turns with the others.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import wakelab
from wakelab.study import suite
from wakelab.study.bench import load_bench
from wakelab.study.compare import objections
from wakelab.study.settled_scene import SettledScene
from wakelab.study.timing import estimate, measure, round_medians

CASES = "tick/1024,frame/720p"
MORE_WORK = (1.125, 1.375)
GATE = 5  # Percent.

Run = dict[str, Any]


def larger(size: tuple[int, int], work: float) -> tuple[int, int]:
    return round(size[0] * work**0.5), round(size[1] * work**0.5)


def within_a_run(repeats: int) -> None:
    """As a sweep compares a point with its twins."""
    rig, size = SettledScene(wakelab.Scene("lagoon")), (640, 360)
    trials = [rig.trial({"image_size": larger(size, w)}, cold=False) for w in (1, 1, MORE_WORK[0])]
    different, found, sizes = 0, 0, []
    for _ in range(repeats):
        a, b, slow = (round_medians(s[..., 0]) for s in measure(trials, wakelab.Timing()).samples)
        different += not estimate(b / a).low <= 1 <= estimate(b / a).high
        found += estimate(slow / a).low > 1
        sizes.append(estimate(slow / a).median)
    print(f"Within a run, of {repeats}: called different from itself in {different};", end=" ")
    print(f"a slowdown of {np.median(sizes) - 1:.0%} found in {found}")


def slow_tick(work: float, bench: suite.Bench, size: int) -> suite.Prepared:
    rows = round(size * work)
    flow = wakelab.Flow((size, rows), size * suite.CELL_SIZE)
    velocity = np.tile(suite.dense_tile(), (2 * size // 256, size // 256, 1))[:rows]
    return suite.Prepared(
        bench._trial(lambda: setattr(flow, "velocity", velocity), flow.time_ticks)
    )


def run_one(work: float, out: Path) -> None:
    sizes = {name: larger(size, work) for name, size in suite.IMAGE_SIZES.items()}
    with (
        mock.patch.object(suite, "IMAGE_SIZES", sizes),
        mock.patch.object(suite.Bench, "tick", partial(slow_tick, work)),
        mock.patch.object(suite, "check"),  # More work gives other outputs.
    ):
        wakelab.bench(only=CASES, out=out, progress=False)


def run_together(works: tuple[float, ...]) -> list[Run]:
    """In new processes that start at once."""
    with tempfile.TemporaryDirectory() as folder:
        outs = [Path(folder, f"{index}.json") for index in range(len(works))]
        commands = [
            [sys.executable, __file__, "--one", str(w), str(out)]
            for w, out in zip(works, outs, strict=True)
        ]
        for process in [subprocess.Popen(command) for command in commands]:
            process.wait()
        return [load_bench(out) for out in outs]


def count_verdicts(title: str, pairs: list[tuple[Run, Run]]) -> None:
    tables = [wakelab.compare(*pair) for pair in pairs]
    rows = [row for table in tables for row in table.itertuples() if "copy" not in row.case]
    sizes = {
        case: np.median([r.ratio for r in rows if r.case == case]) for case in CASES.split(",")
    }
    passed = sum(not objections(table, GATE) for table in tables)
    print(f"{title} ({', '.join(f'{case} x{size:.2f}' for case, size in sizes.items())}):")
    print(f"    {dict(Counter(row.verdict for row in rows))} of {len(rows)} cases;", end=" ")
    print(f"--fail-above {GATE} passed {passed} of {len(tables)}")


def between_runs(repeats: int) -> None:
    """As `wakelab compare` does, for runs that took turns and for runs at different times."""
    works = (1, 1, *MORE_WORK)
    sets = [run_together(works) for _ in range(repeats)]
    for index, work in enumerate(works[1:], 1):
        count_verdicts(
            f"Together, {work} times the work", [(runs[0], runs[index]) for runs in sets]
        )
        apart = [(a[0], b[index]) for a, b in itertools.permutations(sets, 2)]
        count_verdicts(f"Apart, {work} times the work", apart)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        run_one(float(options.one[0]), Path(options.one[1]))
    else:
        within_a_run(4 * options.repeats)
        between_runs(options.repeats)
