"""Compares results that were measured in separate runs, of builds or of devices."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy import stats

from wakelab.study import results as sweeps
from wakelab.study.bench import load_bench
from wakelab.study.plan import label
from wakelab.study.timing import Estimate, Times, estimate

Source = str | Path | dict[str, Any] | xr.Dataset

MARGIN = 0.03  # Separate runs of one build differ by about this, which no one run's interval shows.
SAME = 0.05
LEAST_PAIRS = 8
# When the machine slows the calibration by 1%, it may slow a case by 0 to this many percent.
SENSITIVITY = 2.0


@dataclass(frozen=True)
class Run:
    label: str
    conditions: dict[str, Any]  # What must match for cases of one name to be the same work.
    rounds: dict[str, Times]  # Each case's round medians, in order.
    place: Any = None  # Equal for runs on the very same device.
    starts: Times = field(default_factory=lambda: np.empty(0))  # The start time of each round.
    # The calibration's time in each round of each case.
    calibration: dict[str, Times] = field(default_factory=dict)
    on_gpu: bool = False


def _round_medians(samples: Any) -> Times:
    """Each round's median, from (round, frame) samples that a sweep may have padded with NaN."""
    rows = np.asarray(samples, float)
    return np.asarray(np.nanmedian(rows[np.isfinite(rows).any(axis=1)], axis=1))


def _caches(timing: str) -> str:
    """The warm or cold part of a timing's description. Only that must match between runs."""
    return timing.partition(", ")[0]


def _label(name: str, model: str, timing: str) -> str:
    launches = timing.partition(", ")[2]
    return f"{name} ({model})" if launches == "plain launches" else f"{name} ({model}; {launches})"


def _sweep_run(name: str, results: xr.Dataset) -> Run:
    if "samples_ms" not in results:
        raise ValueError(f"{name} was not timed")
    if "device" in sweeps.axes_of(results):
        raise ValueError(f"{name} has several devices: select one, as in results.sel(device=...)")
    rounds, calibration = {}, {}
    for index in np.ndindex(results["error"].shape):
        chosen = results.isel(dict(zip(sweeps.axes_of(results), index, strict=True)))
        if chosen["error"] == "":
            point = sweeps.point_at(chosen)
            case = ", ".join(f"{k} {label(v)}" for k, v in sorted(point.items()) if k != "device")
            rounds[case] = _round_medians(chosen["samples_ms"])
            if "yardstick_ms" in chosen:
                calibration[case] = chosen["yardstick_ms"].values[: len(rounds[case])]
    scenes = json.loads(results.attrs.get("scene_digests", results.attrs["scenes"]))
    place = (
        results.attrs["devices"],
        *(set(np.ravel(results[v]).tolist()) - {""} for v in ("uuid", "host")),
    )
    conditions = {"kind": "sweep", "timing": _caches(results.attrs["timing"])} | {
        f"scene {n}": t for n, t in scenes.items()
    }
    # A case names a camera or a file, so what the name stands for must match too.
    conditions |= {f"camera {label(c)}": c for c in sweeps.plan_of(results).values_of("camera")}
    for scene, files in json.loads(results.attrs.get("file_digests", "{}")).items():
        conditions |= {f"{file} in {scene}": content for file, content in files.items()}
    return Run(
        _label(name, results.attrs["devices"], results.attrs["timing"]),
        conditions,
        rounds,
        place,
        calibration=calibration,
        on_gpu=bool(place[1]),
    )


def read_run(source: Source, position: int) -> Run:
    name = str(source) if isinstance(source, str | Path) else f"result {position + 1}"
    if isinstance(source, str | Path):
        is_sweep = Path(source).is_dir() or Path(source).suffix == ".nc"
        source = sweeps.load(source) if is_sweep else load_bench(source)
    if isinstance(source, xr.Dataset):
        return _sweep_run(name, source)
    conditions = {
        "kind": "benchmark",
        "scene": source["scene"]["digest"] if source.get("scene") else "the suite's",
        "suite version": source["suite_version"],
        "timing": _caches(source["timing"]),
    }
    rounds = {
        case: _round_medians(figures["samples_ms"]) for case, figures in source["cases"].items()
    }
    machine = source["machine"]
    place = (source["model"], source["device"]["uuid"], machine["host"], machine["numpy"])
    calibration = dict.fromkeys(
        rounds if source["yardstick_ms"] else (), np.array(source["yardstick_ms"])
    )
    return Run(
        _label(name, source["model"], source["timing"]),
        conditions,
        rounds,
        place,
        np.array(source["round_starts"]),
        calibration,
        bool(source["device"]["uuid"]),
    )


def ratio(baseline: Times, other: Times) -> Estimate:
    """The ratio of two series of round medians, `other` over `baseline`.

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


def _alternating(first: Run, other: Run) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rounds of `other` that ran alone between two of `first`'s, and the later of those two."""
    after, rounds, counts = np.unique(
        np.searchsorted(first.starts, other.starts), return_index=True, return_counts=True
    )
    kept = (counts == 1) & (after > 0) & (after < len(first.starts))
    return rounds[kept], after[kept]


class Comparison(NamedTuple):
    """Two times and their ratio. The ratio's estimate is always exactly ms / baseline_ms."""

    baseline_ms: float
    ms: float
    ratio: Estimate


def _comparison(baseline_ms: float, ms: float, *possible: float) -> Comparison:
    ends = (ms / baseline_ms, *possible)
    return Comparison(baseline_ms, ms, Estimate(ms / baseline_ms, min(ends), max(ends)))


def _paired(baseline: Times, times: Times) -> Comparison:
    """Compares paired rounds, by geometric means over the pairs with the middle half of ratios."""
    order = np.argsort(times / baseline)
    typical = order[len(order) // 4 : len(order) - len(order) // 4]
    means = (float(stats.gmean(each[typical])) for each in (baseline, times))
    return _comparison(*means, *estimate(times / baseline))


def compare_case(first: Run, other: Run, case: str) -> Comparison:
    baseline, times = first.rounds[case], other.rounds[case]
    medians = float(np.median(baseline)), float(np.median(times))
    plain = ratio(baseline, times)
    if first.place != other.place:
        return _comparison(*medians, *plain)
    rounds, after = _alternating(first, other)
    if len(rounds) >= LEAST_PAIRS:
        return _paired(np.sqrt(baseline[after - 1] * baseline[after]), times[rounds])
    if first.on_gpu:  # A run has its GPU to itself, so there is no drift to allow for.
        return _comparison(*medians, *plain)
    if case not in first.calibration or case not in other.calibration:
        return _comparison(*medians, 0, np.inf)  # Nothing tells how busy the machine was.
    drift = ratio(first.calibration[case], other.calibration[case]).median
    return _comparison(*medians, *plain, *(end / drift**SENSITIVITY for end in plain))


def verdict(found: Estimate) -> str:
    if found.low > 1 + MARGIN:
        return "slower"
    if found.high < 1 / (1 + MARGIN):
        return "faster"
    return "same" if found.low > 1 / (1 + SAME) and found.high < 1 + SAME else "inconclusive"


def compare(baseline: Source, *others: Source) -> pd.DataFrame:
    """A row for each case that each of `others` shares with the baseline.

    They are benchmarks or timed sweeps, or their paths. The verdict is slower, faster, same or
    inconclusive. Between runs on one CPU, the interval allows for any change in that CPU's speed.
    `attrs["missing"]` lists, for each result, the baseline's cases that it lacks.
    """
    if not others:
        raise ValueError("compare needs a baseline and at least one other result")
    first, *rest = (
        read_run(source, position) for position, source in enumerate((baseline, *others))
    )
    lines, missing = [], {}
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
        missing[run.label] = [case for case in first.rounds if case not in run.rounds]
        for case in shared:
            baseline_ms, ms, found = compare_case(first, run, case)
            lines.append((first.label, run.label, case, baseline_ms, ms, *found, verdict(found)))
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
    table = pd.DataFrame(lines, columns=columns)
    table.attrs["missing"] = missing
    return table


def objections(table: pd.DataFrame, percent: float) -> list[str]:
    """Why a comparison fails to show that every case is at most this much slower, if it does."""
    limit = 1 + percent / 100
    # A copy measures the machine, not the build.
    rows = table[~table["case"].str.startswith("copy/")]
    slower = rows[rows["ratio_ci_low"] > limit]
    undecided = rows[(rows["ratio_ci_low"] <= limit) & ~(rows["ratio_ci_high"] <= limit)]
    found = [
        f"{result} lacks {'; '.join(cases)}"
        for result, cases in table.attrs["missing"].items()
        if cases
    ]
    if len(slower):
        found.append(f"slower by more than {percent:g}%: {'; '.join(slower['case'])}")
    if len(undecided):
        cases = (
            f"{row.case} (up to {row.ratio_ci_high - 1:.0%})" for row in undecided.itertuples()
        )
        found.append(
            f"too noisy to rule out {percent:g}% slower: {'; '.join(cases)}. Start both runs "
            "together, or give bench more --rounds"
        )
    return found
