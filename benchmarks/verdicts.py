"""How often a build is called different from itself, and how often a 10% slowdown is found.

The slowdown is planted by scaling one side's measured times, so the noise is the machine's own.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import wakelab
from wakelab.study.bench import load_bench
from wakelab.study.costs import Rig
from wakelab.study.timing import estimate, measure, round_medians

PLANTED = 1.1
CASES = "tick/1024,frame/720p,lights/forward/16"


def within_a_run(repeats: int) -> None:
    """As a sweep compares a point with its forward twin."""
    trial = Rig(wakelab.Scene("lagoon", image_size=(640, 360))).trial({}, cold=False)
    different = found = 0
    for _ in range(repeats):
        a, b = (round_medians(s[..., 0]) for s in measure([trial, trial], wakelab.Timing()).samples)
        _, low, high = estimate(a / b)
        different += not low <= 1 <= high
        found += low * PLANTED > 1
    print(f"Within a run: called different in {different} of {repeats}; slowdown found in {found}")


def scaled(run: dict[str, Any], factor: float) -> dict[str, Any]:
    samples = {
        case: np.multiply(run["cases"][case]["samples_ms"], factor) for case in CASES.split(",")
    }
    return run | {"cases": {case: {"samples_ms": ms} for case, ms in samples.items()}}


def run_benchmarks(count: int) -> list[dict[str, Any]]:
    """In new processes that start together."""
    with tempfile.TemporaryDirectory() as folder:
        outs = [Path(folder, f"{index}.json") for index in range(count)]
        script = (
            f"import sys, wakelab; wakelab.bench(only={CASES!r}, out=sys.argv[1], progress=False)"
        )
        for process in [subprocess.Popen([sys.executable, "-c", script, out]) for out in outs]:
            process.wait()
        return [load_bench(out) for out in outs]


def count_verdicts(title: str, pairs: list[tuple[dict[str, Any], ...]]) -> None:
    for name, factor in (("the same", 1), ("slowed", PLANTED)):
        tables = [wakelab.compare(a, scaled(b, factor)) for a, b in pairs]
        verdicts = Counter(verdict for table in tables for verdict in table.verdict)
        print(f"{title}, {name}: {dict(verdicts)} of {verdicts.total()}")


def between_runs(repeats: int) -> None:
    """As `wakelab compare` does, for runs that alternated and for runs at different times."""
    twins = [run_benchmarks(2) for _ in range(repeats)]
    count_verdicts("Together", [pair for twin in twins for pair in itertools.permutations(twin)])
    count_verdicts("Apart", list(itertools.permutations([first for first, _ in twins], 2)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=8)
    repeats = parser.parse_args().repeats
    within_a_run(5 * repeats)
    between_runs(repeats)
