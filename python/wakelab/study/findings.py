"""What a study found, in plain sentences, each with the figures that it was made from."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from wakelab.study import slices
from wakelab.study.lamp_curve import curve_of, sparkle_break_even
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


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    figures: dict[str, Any]

    def __str__(self) -> str:
        return self.text


def _number(value: float, digits: int = 2) -> str:
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")


def _estimate(row: Any, name: str) -> Estimate:
    return Estimate(*(float(row[f"{name}{end}"]) for end in ("", "_ci_low", "_ci_high")))


def _told(found: Estimate, unit: str) -> str:
    return f"{_number(found.median)} {unit} ({_number(found.low)} to {_number(found.high)})"


def _lamps(count: float) -> str:
    return "1 lamp" if round(count) == 1 else f"{count:.0f} lamps"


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


def _break_even(rows: pd.DataFrame) -> Iterator[Finding]:
    if (found := sparkle_break_even(rows)) is None:
        return
    fewest, most = curve_of(rows, "sparkle").index[[0, -1]]
    high = f"over {most:.0f}" if found.high is None else f"{found.high:.0f}"
    if found.low is None:
        text = f"Sparkle does not pay: forward is the cheaper even at {_lamps(most)}."
    elif found.high == fewest:
        text = f"Sparkle is cheaper than forward at every count tried, from {_lamps(fewest)}."
    elif found.high is None and (found.lamps is None or found.low == fewest):
        text = (
            f"No break-even was found: up to {_lamps(most)}, the timing was too noisy to show that "
            "sparkle is the cheaper."
        )
    else:
        text = (
            f"Sparkle breaks even with forward at about {_lamps(found.lamps or fewest)} "
            f"(95% interval: {found.low:.0f} to {high}), and is the cheaper with more."
        )
    yield Finding("break_even", text, found._asdict())


def _lamp_cost(rows: pd.DataFrame) -> Iterator[Finding]:
    """A lamp's cost: the slope from the fewest lamps to the most, with a worst-case interval."""
    parts: list[str] = []
    figures = {}
    for lighting in ("forward", "sparkle"):
        curve = curve_of(rows, lighting)
        if len(curve) < 2 or "lighting_ms" not in curve:
            continue
        first, last = (_estimate(curve.iloc[end], "lighting_ms") for end in (0, -1))
        rises = last.median - first.median, last.low - first.high, last.high - first.low
        slope = Estimate(*(1000 * rise / float(np.ptp(curve.index)) for rise in rises))
        parts.append(f"{lighting} {_told(slope, 'µs' if parts else 'µs a frame')}")
        figures[f"{lighting}_us"] = slope
    if parts:
        yield Finding("lamp_cost", f"Each lamp costs {', and '.join(parts)}.", figures)


def _saving(rows: pd.DataFrame) -> Iterator[Finding]:
    sparkle = curve_of(rows, "sparkle")
    if sparkle.empty or "saving_ms" not in sparkle:
        return
    lamps, row = float(sparkle.index[-1]), sparkle.iloc[-1]
    saving = _estimate(row, "saving_ms")
    water, frame = float(row["water_cost_vs_forward"]), float(row["cost_vs_forward"])
    ratios = f"its water takes {water:.2f} of forward's time, and its whole frame {frame:.2f}"
    if saving.low > 0:
        text = f"sparkle saves {_told(saving, 'ms')}: {ratios}"
    elif saving.high < 0:
        extra = Estimate(-saving.median, -saving.high, -saving.low)
        text = f"sparkle costs {_told(extra, 'ms')} more than forward: {ratios}"
    else:
        text = (
            f"no difference was found between sparkle and forward: it saves {_told(saving, 'ms')}"
        )
    own = _estimate(row, "lighting_ms")
    text += f". Its lighting alone, above the same water unlit, takes {_told(own, 'ms')}"
    figures = {"lamps": lamps, "saving_ms": saving, "water": water, "frame": frame}
    yield Finding("saving", f"At {_lamps(lamps)}, {text}.", figures | {"lighting_ms": own})


def _look(rows: pd.DataFrame) -> Iterator[Finding]:
    sparkle, matte, forward = (curve_of(rows, name) for name in ("sparkle", "matte", "forward"))
    if sparkle.empty:
        return
    # Reports at the median lamp count and at the largest.
    counts = dict.fromkeys(sparkle.index[[(len(sparkle) - 1) // 2, -1]])
    for name, opening, control, other in (
        ("flip", "Sparkle's picture differs from forward's by a FLIP of", matte, "matte"),
        (
            "flicker",
            "From frame to frame, sparkle's water flickers, in code values, by",
            forward,
            "forward",
        ),
    ):
        if name not in sparkle or sparkle[name].isna().all():
            continue
        parts, figures = [], []
        for count in counts:
            own, theirs = float(sparkle[name][count]), control[name].get(count)
            beside = "" if theirs is None else f" ({other}: {_number(theirs)})"
            parts.append(f"{_number(own)} at {_lamps(count)}{beside}")
            figures.append({"lamps": float(count), "sparkle": own, other: theirs})
        yield Finding(name, f"{opening} {', and '.join(parts)}.", {"by_lamps": figures})


def _lighting(results: xr.Dataset) -> Iterator[Finding]:
    groups = slices.groups(results, ("lighting", "light_count"))
    for held, rows in groups:
        if "lit_lamps" not in rows and "light_count" not in rows:
            continue
        work = slices.fixed_work(results)
        where = " ".join(filter(None, [work and f"in {work}", held and f"with {held}"]))
        found = (*_break_even(rows), *_lamp_cost(rows), *_saving(rows), *_look(rows))
        for index, finding in enumerate(found):
            text = finding.text
            if where and (index == 0 or len(groups) > 1):
                text = f"{where[0].upper()}{where[1:]}, {text[0].lower()}{text[1:]}"
            yield Finding(finding.kind, text, finding.figures | {"where": where})


def _title(name: str) -> str:
    return BUILT_IN[name].title if name in BUILT_IN else name


def _amount(value: float, unit: str) -> str:
    return f"{_number(value)} {unit}".strip() if np.isfinite(value) else "beyond measure"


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


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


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
        effect = f"takes {_listed(texts)}"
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
        effect = _listed(parts) if parts else "has no clear effect"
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
    found = [*noise(rows), *_lighting(results)]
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
