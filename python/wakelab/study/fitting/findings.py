"""What a fit found, in plain sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from wakelab.study.finding import Finding
from wakelab.study.findings import noise
from wakelab.study.fitting.ranking import about, ranked
from wakelab.study.fitting.space import Interval, Space
from wakelab.study.fitting.target import caption
from wakelab.study.plan import Point, label
from wakelab.study.results import plan_of, short

EDGE = 0.02  # A value within this share of its range from an end is on the edge.
FAINT = 0.01  # A change of the best distance by less than this share hardly matters.
# The search was still under way if its last fifth took over this share off the distance.
UNSETTLED = 0.2
INVISIBLE = 0.005  # A distance that is not worth more samples.


def _best(row: pd.Series, settings: Point, count: int) -> Finding:
    figures = {"sample": int(row["sample"]), "settings": settings, "distance": row["distance"]}
    which = "cheapest" if row["excess_ms"] else "best"
    text = f"The {which} of {count} samples has {caption(settings)}. Its distance is "
    text += f"{row['distance']:.3g}"
    if "frame_ms" in row:
        text += f", and a frame takes {row['frame_ms']:.3g} ms"
        figures["frame_ms"] = row["frame_ms"]
    return Finding("best", f"{text}.", figures)


def _budget(rows: pd.DataFrame, budget: float) -> Finding:
    best, nearest = rows.iloc[0], rows.loc[rows["distance"].idxmin()]
    met = int((rows["excess_ms"] == 0).sum())
    if not met:
        text = f"No sample met the budget of {short(budget)} ms."
    else:
        text = f"{met} of {len(rows)} samples met the budget of {short(budget)} ms."
    if nearest["distance"] < (1 - FAINT) * best["distance"]:
        text += (
            f" Without it, sample {nearest['sample']} comes to a distance of "
            f"{nearest['distance']:.3g}, at {nearest['frame_ms']:.3g} ms."
        )
    if met and best["frame_ms_ci_high"] > budget:
        text += (
            f" The best may not always meet it: its 95% interval reaches "
            f"{best['frame_ms_ci_high']:.3g} ms."
        )
    return Finding("budget", text, {"budget_ms": budget, "met": met})


def _setting(
    name: str, space: Space, value: Any, distance: float, probed: list[float]
) -> Iterator[Finding]:
    """Says if a setting made no difference, or else if it ran into an end of its range."""
    tried, effect = space.ranges[name], float(np.ptp([distance, *probed]))
    where = "at both ends of its range" if isinstance(tried, Interval) else "with its other choices"
    figures = {"setting": name, "effect": effect}
    if effect == 0:
        text = f"{name} made no difference: {where}, the best sample is just as near."
        yield Finding("no_difference", f"{text} Its value is arbitrary.", figures)
    elif effect < FAINT * distance:
        text = f"{name} made almost no difference: {where}, the distance moves by {effect:.2g}."
        yield Finding("no_difference", f"{text} Its value says little.", figures)
    elif isinstance(tried, Interval) and (ends := tried.edges_at(value, EDGE)):
        span = " to ".join(short(label(end)) for end in tried.extremes)
        text = f"{name} is at the {' and the '.join(ends)} end of its range, {span}"
        text += ", so a wider range may come nearer."
        yield Finding("edge", text, figures | {"ends": ends})


def _unsettled(rows: pd.DataFrame, count: int) -> Iterator[Finding]:
    allowed = rows[rows["excess_ms"] == 0]
    now = allowed["distance"].min()
    before = allowed[allowed["sample"] < 0.8 * count]["distance"].min()
    if INVISIBLE < now < (1 - UNSETTLED) * before:
        text = (
            f"The distance fell from {before:.3g} to {now:.3g} in the last fifth of the samples, "
            "so more samples may come nearer."
        )
        yield Finding("unsettled", text, {"before": before, "distance": now})


def fit_findings(
    results: xr.Dataset, space: Space, probed: Mapping[str, list[float]]
) -> list[Finding]:
    """`probed` has, by setting, the distances of the best sample with that setting at its extremes.

    A probe that failed is NaN, so its setting is never said to make no difference.
    """
    rows, budget, count = ranked(results), about(results)["budget_ms"], results.sizes["sample"]
    best = rows.iloc[0]
    settings = plan_of(results).dimensions[0].steps[best["sample"]]
    found = [_best(best, settings, count)]
    if budget is not None:
        found.append(_budget(rows, budget))
    # If the best is merely the cheapest, its place in the ranges says nothing of the target.
    for name, value in settings.items() if not best["excess_ms"] else ():
        found += _setting(name, space, value, best["distance"], probed[name])
    if count < space.size:
        found += _unsettled(rows, count)
    if errors := list(filter(None, results["error"].values)):
        text = f"{len(errors)} of {count} samples failed; the first: {errors[0]}"
        found.append(Finding("failed", text, {"count": len(errors)}))
    return [*found, *noise(rows)]
