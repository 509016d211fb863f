"""What a study found, in plain sentences, each with the figures that it was made from."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from wakelab.study import slices
from wakelab.study.finding import Finding as Finding
from wakelab.study.finding import listed, number
from wakelab.study.lighting_findings import lighting_findings
from wakelab.study.metrics import BUILT_IN
from wakelab.study.results import axes_of, metric_names, short
from wakelab.study.timing import Estimate

BUSY = 0.2  # The share of the time spent waiting for a core, above which a machine is called busy.
DRIFTING = 1.2  # A slowest-to-fastest ratio above this is reported as drift.
COST_MARGIN = (
    0.03  # Two scenes in one process differ by about this, in ways that no interval shows.
)
NO_DIFFERENCE = 0.1  # An interval wider than this cannot support a verdict of "same".
CHANGED = 0.05  # A metric counts as changed if it moves by more than this share.
CORRELATED = 0.6  # The least Spearman correlation, over Sobol samples, that is reported.


def noise(rows: pd.DataFrame) -> Iterator[Finding]:
    if "busy_share" in rows and (share := float(rows["busy_share"].max())) > BUSY:
        yield Finding(
            "noise",
            f"The machine was busy: frames waited for a core up to {share:.0%} of the time. "
            "Milliseconds are higher than on an idle machine, and intervals wider.",
            {"busy_share": share},
        )
    elif (
        "drift" in rows and (spread := float(rows["drift"].max() / rows["drift"].min())) > DRIFTING
    ):
        yield Finding(
            "noise",
            f"The machine's speed varied by {spread - 1:.0%} during the study, so compare points "
            "by relative_cost and not by frame_ms.",
            {"drift": spread},
        )


def _title(name: str) -> str:
    return BUILT_IN[name].title if name in BUILT_IN else name


def _amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip() if np.isfinite(value) else "beyond measure"


def _changes(line: xr.Dataset, labels: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The metrics that change most along one axis, from its first step to the farthest."""
    changes = []
    for name in metric_names(line):
        values = line[name].values
        if np.isnan(values[0]) or not np.isfinite(values).any():
            continue
        with np.errstate(invalid="ignore"):
            shares = np.abs(values - values[0]) / np.maximum(np.abs(values), abs(values[0]))
        shares = np.where(np.isinf(values) != np.isinf(values[0]), 1, np.nan_to_num(shares))
        step = len(values) - 1 - int(shares[::-1].argmax())
        if shares[step] > CHANGED:
            unit = line[name].attrs.get("units", "").replace("^2", "²").replace("^4", "⁴")
            start = _amount(values[0], "" if np.isfinite(values[step]) else unit)
            text = f"{_title(name)} from {start} to {_amount(values[step], unit)}"
            at = "" if step == len(values) - 1 else f" at {labels[step]}"
            changes.append((shares[step], name, text + at, values.tolist()))
    changes.sort(key=lambda change: -change[0])
    return [text for _, _, text, _ in changes[:3]], {name: v for _, name, _, v in changes}


def _cost_ratios(results: xr.Dataset, axis: str) -> list[Estimate]:
    """The cost ratio of each step to the first, as a geometric mean over the other axes."""
    # Each scene and device has its own anchor, so relative_cost cannot compare across them.
    name = (
        "frame_ms" if {"scene", "device"} & set(slices.names_on(results, axis)) else "relative_cost"
    )
    cost, low, high = (
        np.log(results[f"{name}{end}"].transpose(axis, ...).values.reshape(results.sizes[axis], -1))
        for end in ("", "_ci_low", "_ci_high")
    )
    ratios = []
    for step in range(1, len(cost)):
        logs = cost[step] - cost[0]
        reaches = np.hypot(high[step] - low[step], high[0] - low[0])[np.isfinite(logs)] / 2
        logs = logs[np.isfinite(logs)]
        if not len(logs):
            ratios.append(Estimate(1, 0, np.inf))
            continue
        # The interval comes from the points' own intervals, or from the pairs' spread if larger.
        reach = max(np.sqrt(np.mean(reaches**2)), 2 * logs.std()) / np.sqrt(len(logs))
        ratios.append(Estimate(*np.exp(logs.mean() + np.array([0, -reach, reach])).tolist()))
    return ratios


def _cost_effect(ratios: list[Estimate], labels: list[str]) -> tuple[str, str]:
    """A verdict, and its sentence."""
    clear = [
        (abs(np.log(ratio.median)), ratio, label)
        for ratio, label in zip(ratios, labels[1:], strict=True)
        if ratio.low > 1 + COST_MARGIN or ratio.high < 1 / (1 + COST_MARGIN)
    ]
    if clear:
        _, ratio, label = max(clear)
        told = f"{ratio.median:.2f} times as much ({ratio.low:.2f} to {ratio.high:.2f})"
        return "different", f"A frame costs {told} at {label}."
    reach = max(max(ratio.high - 1, 1 - ratio.low) for ratio in ratios)
    if reach <= NO_DIFFERENCE:
        return "same", f"No difference in cost was found, to within {max(reach, 0.01):.0%}."
    return "inconclusive", "The timing was too noisy to tell whether the cost changes."


def _axis(results: xr.Dataset, axis: str) -> Finding:
    names = slices.names_on(results, axis)
    line, _ = slices.hold_others(results, names)
    labels = [
        "/".join(map(short, step))
        for step in zip(*(line[n].values.tolist() for n in names), strict=True)
    ]
    texts, figures = _changes(line, labels)
    pictures = set(line["picture"].values) - {""}
    if texts:
        effect = f"takes {listed(texts)}"
    elif len(pictures) > 1:
        effect = "changes the picture" + (", but no metric" if metric_names(line) else "")
    elif (line["error"] == "").sum() > 1:
        effect = "changes nothing in the picture"
    else:
        effect = "could not be judged, because points failed"
    text = f"Changing {'/'.join(names)} from {labels[0]} to {labels[-1]} {effect}."
    found: dict[str, Any] = {"axis": axis, "steps": labels, "metrics": figures}
    if "relative_cost" in results:
        ratios = _cost_ratios(results, axis)
        verdict, sentence = _cost_effect(ratios, labels)
        text, found = f"{text} {sentence}", found | {"cost": verdict, "cost_ratios": ratios}
    return Finding("setting", text, found)


def _samples(results: xr.Dataset) -> Iterator[Finding]:
    """Every Sobol sample differs in every setting, so each is judged by rank correlation."""
    names = slices.names_on(results, "sample")
    rows = slices.measured(slices.hold_others(results, names)[0])
    outcomes = [*metric_names(results), *(["relative_cost"] if "relative_cost" in rows else [])]
    for name in names if len(rows) >= 8 and outcomes else ():
        ranks = rows[[name, *outcomes]].corr("spearman")[name][outcomes]
        strong = ranks[ranks.abs() >= CORRELATED]
        parts = [
            f"{'raises' if rank > 0 else 'lowers'} {_title(str(outcome))}"
            for outcome, rank in strong.items()
        ]
        effect = listed(parts) if parts else "has no clear effect"
        text = f"Over {len(rows)} samples, more {name} {effect}."
        yield Finding("setting", text, {"axis": name, "correlations": strong.to_dict()})


def findings(results: xr.Dataset) -> list[Finding]:
    """What a sweep, or a selection from one, found. Each has a `kind`, a `text` and `figures`.

    Each setting's metrics are taken with the other axes at their middle steps.
    """
    if "fit" in results.attrs:  # A fit's findings are about its whole search.
        return [Finding(**finding) for finding in json.loads(results.attrs["findings"])]
    rows = slices.measured(results)
    if rows.empty:
        return []
    found = [*noise(rows), *lighting_findings(results)]
    has_curve = any(each.kind == "break_even" for each in found)
    for axis in axes_of(results):
        names = set(slices.names_on(results, axis))
        if axis == "sample":
            found += _samples(results)
        elif results.sizes[axis] > 1 and not (has_curve and names <= {"lighting", "light_count"}):
            found.append(_axis(results, axis))
    return found


def findings_of(studies: Iterable[xr.Dataset]) -> list[Finding]:
    """The findings of several studies that ran together, with one note on noise placed first."""
    found = [finding for results in studies for finding in findings(results)]
    noisy = [finding for finding in found if finding.kind == "noise"]
    return noisy[:1] + [finding for finding in found if finding.kind != "noise"]
