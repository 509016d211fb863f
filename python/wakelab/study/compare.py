"""Compares results that were measured in separate runs, of builds or of devices."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from wakelab.study import results as sweeps
from wakelab.study.bench import load_bench
from wakelab.study.plan import label
from wakelab.study.timing import Estimate, Times

Source = str | Path | dict[str, Any] | xr.Dataset

MARGIN = 0.03  # Separate runs of one build differ by about this, in ways that no one run can see.
SAME = 0.05


@dataclass(frozen=True)
class Run:
    label: str
    conditions: dict[str, Any]  # What must match for cases of one name to be the same work.
    rounds: dict[str, Times]  # Each case's round medians, in order.
    processor: Any = None  # Equal for runs whose yardsticks can be compared.
    yardstick: Times | float = 1.0  # Its time in each round.


def _round_medians(samples: Any) -> Times:
    """From (round, frame), which a sweep pads with NaN."""
    rows = np.asarray(samples, float)
    return np.asarray(np.nanmedian(rows[np.isfinite(rows).any(axis=1)], axis=1))


def _sweep_run(name: str, results: xr.Dataset) -> Run:
    if "samples_ms" not in results:
        raise ValueError(f"{name} was not timed")
    if "device" in sweeps.axes_of(results):
        raise ValueError(f"{name} has several devices: select one, as in results.sel(device=...)")
    rounds = {}
    for index in np.ndindex(results["error"].shape):
        chosen = results.isel(dict(zip(sweeps.axes_of(results), index, strict=True)))
        if chosen["error"] == "":
            point = sweeps.point_at(chosen)
            case = ", ".join(f"{k} {label(v)}" for k, v in sorted(point.items()) if k != "device")
            rounds[case] = _round_medians(chosen["samples_ms"])
    scenes = json.loads(results.attrs["scenes"])
    conditions = {"kind": "sweep", "timing": results.attrs["timing"]} | {
        f"scene {n}": t for n, t in scenes.items()
    }
    return Run(f"{name} ({results.attrs['devices']})", conditions, rounds)


def read_run(source: Source, position: int) -> Run:
    name = str(source) if isinstance(source, str | Path) else f"result {position + 1}"
    if isinstance(source, str | Path):
        is_sweep = Path(source).is_dir() or Path(source).suffix == ".nc"
        source = sweeps.load(source) if is_sweep else load_bench(source)
    if isinstance(source, xr.Dataset):
        return _sweep_run(name, source)
    conditions = {
        "kind": "benchmark",
        "suite version": source["suite_version"],
        "timing": source["timing"],
    }
    rounds = {
        case: _round_medians(figures["samples_ms"]) for case, figures in source["cases"].items()
    }
    title, machine = f"{name} ({source['model']})", source["machine"]
    if not source["yardstick_ms"]:
        return Run(title, conditions, rounds)
    processor = (source["model"], machine["host"], machine["python"], machine["numpy"])
    return Run(title, conditions, rounds, processor, np.array(source["yardstick_ms"]))


def ratio(baseline: Times, other: Times) -> Estimate:
    """Of two series of round medians.

    A machine's speed drifts, so neighboring rounds are not independent. Each series is cut into a
    few blocks, and Welch's interval is taken on the logs of their medians.
    """
    blocks = [
        np.log(
            [np.median(part) for part in np.array_split(series, np.clip(len(series) // 4, 3, 8))]
        )
        for series in (other, baseline)
    ]
    means, counts = [part.mean() for part in blocks], np.array([len(part) for part in blocks])
    variances = np.array([part.var(ddof=1) for part in blocks]) / counts + 1e-18
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    reach = stats.t.ppf(0.975, freedom) * np.sqrt(variances.sum())
    return Estimate(*np.exp(means[0] - means[1] + np.array([0, -reach, reach])).tolist())


def verdict(estimate: Estimate) -> str:
    if estimate.low > 1 + MARGIN:
        return "slower"
    if estimate.high < 1 / (1 + MARGIN):
        return "faster"
    return "same" if estimate.low > 1 / (1 + SAME) and estimate.high < 1 + SAME else "inconclusive"


def compare(baseline: Source, *others: Source) -> pd.DataFrame:
    """A row for each case that each of `others` shares with the baseline.

    They are benchmarks or timed sweeps, or their paths. The verdict is slower, faster, same or
    inconclusive. Between benchmarks of one CPU the ratio leaves out the drift in its speed, so it
    is not quite the ratio of the two times.
    """
    if not others:
        raise ValueError("compare needs a baseline and at least one other result")
    first, *rest = (
        read_run(source, position) for position, source in enumerate((baseline, *others))
    )
    lines = []
    for run in rest:
        for condition in first.conditions:
            if (
                run.conditions.get(condition, first.conditions[condition])
                != first.conditions[condition]
            ):
                raise ValueError(f"{run.label} and {first.label} differ in their {condition}")
        shared = [case for case in first.rounds if case in run.rounds]
        if not shared:
            raise ValueError(f"{run.label} and {first.label} share no case")
        alike = first.processor is not None and first.processor == run.processor
        scales = (first.yardstick, run.yardstick) if alike else (1.0, 1.0)
        for case in shared:
            pair = first.rounds[case], run.rounds[case]
            estimate = ratio(pair[0] / scales[0], pair[1] / scales[1])
            lines.append(
                (first.label, run.label, case, *map(np.median, pair), *estimate, verdict(estimate))
            )
    columns = [
        "baseline",
        "result",
        "case",
        "baseline_ms",
        "ms",
        "ratio",
        "ratio_ci_low",
        "ratio_ci_high",
        "verdict",
    ]
    return pd.DataFrame(lines, columns=columns)
