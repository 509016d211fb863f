"""What a study found of sparkle and of users' own lightings, against forward shading."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr

from wakelab.study import slices
from wakelab.study.finding import Finding, estimate_of, listed, number, told
from wakelab.study.lamp_curve import break_even_of, contenders, curve_of
from wakelab.study.timing import Estimate


def _lamps(count: float) -> str:
    return "1 lamp" if round(count) == 1 else f"{count:.0f} lamps"


def _break_even(rows: pd.DataFrame, own: str) -> Iterator[Finding]:
    if (found := break_even_of(rows, own)) is None:
        return
    fewest, most = curve_of(rows, own).index[[0, -1]]
    high = f"over {most:.0f}" if found.high is None else f"{found.high:.0f}"
    if found.low is None:
        text = f"{own} does not pay: forward is the cheaper even at {_lamps(most)}."
    elif found.high == fewest:
        text = f"{own} is cheaper than forward at every count tried, from {_lamps(fewest)}."
    elif found.high is None and (found.lamps is None or found.low == fewest):
        text = (
            f"no break-even was found: up to {_lamps(most)}, the timing was too noisy to show that "
            f"{own} is the cheaper."
        )
    else:
        text = (
            f"{own} breaks even with forward at about {_lamps(found.lamps or fewest)} "
            f"(95% interval: {found.low:.0f} to {high}), and is the cheaper with more."
        )
    yield Finding("break_even", text, found._asdict() | {"lighting": own})


def _lamp_cost(rows: pd.DataFrame) -> Iterator[Finding]:
    """A lamp's cost: the slope from the fewest lamps to the most, with a worst-case interval."""
    parts: list[str] = []
    figures = {}
    for lighting in ("forward", *contenders(rows)):
        curve = curve_of(rows, lighting)
        if len(curve) < 2 or "lighting_ms" not in curve:
            continue
        first, last = (estimate_of(curve.iloc[end], "lighting_ms") for end in (0, -1))
        rises = last.median - first.median, last.low - first.high, last.high - first.low
        slope = Estimate(*(1000 * rise / float(np.ptp(curve.index)) for rise in rises))
        parts.append(f"{lighting} {told(slope, 'µs' if parts else 'µs a frame')}")
        figures[f"{lighting}_us"] = slope
    if parts:
        yield Finding("lamp_cost", f"each lamp costs {listed(parts)}.", figures)


def _saving(rows: pd.DataFrame, own: str) -> Iterator[Finding]:
    curve = curve_of(rows, own)
    if "saving_ms" not in curve:
        return
    lamps, row = float(curve.index[-1]), curve.iloc[-1]
    saving = estimate_of(row, "saving_ms")
    water, frame = float(row["water_cost_vs_forward"]), float(row["cost_vs_forward"])
    ratios = f"its water takes {water:.2f} of forward's time, and its whole frame {frame:.2f}"
    if saving.low > 0:
        text = f"{own} saves {told(saving, 'ms')}: {ratios}"
    elif saving.high < 0:
        extra = Estimate(-saving.median, -saving.high, -saving.low)
        text = f"{own} costs {told(extra, 'ms')} more than forward: {ratios}"
    else:
        text = f"no difference was found between {own} and forward: it saves {told(saving, 'ms')}"
    alone = estimate_of(row, "lighting_ms")
    text += f". Its lighting alone, above the same water unlit, takes {told(alone, 'ms')}"
    figures = {"lamps": lamps, "saving_ms": saving, "water": water, "frame": frame}
    yield Finding(
        "saving", f"at {_lamps(lamps)}, {text}.", figures | {"lighting_ms": alone, "lighting": own}
    )


def _look(rows: pd.DataFrame, own: str) -> Iterator[Finding]:
    curve = curve_of(rows, own)
    # Reports at the median lamp count and at the largest.
    counts = dict.fromkeys(curve.index[[(len(curve) - 1) // 2, -1]])
    for name, opening, other in (
        ("flip", f"{own}'s picture differs from forward's by a FLIP of", "matte"),
        ("flicker", f"from frame to frame, {own}'s water flickers, in code values, by", "forward"),
    ):
        if name not in curve or curve[name].isna().all():
            continue
        parts, figures = [], []
        for count in counts:
            value, theirs = float(curve[name][count]), curve_of(rows, other)[name].get(count)
            beside = "" if theirs is None else f" ({other}: {number(theirs)})"
            parts.append(f"{number(value)} at {_lamps(count)}{beside}")
            figures.append({"lamps": float(count), own: value, other: theirs})
        yield Finding(
            name, f"{opening} {', and '.join(parts)}.", {"by_lamps": figures, "lighting": own}
        )


def _against_sparkle(rows: pd.DataFrame, own: str) -> Iterator[Finding]:
    """Whether a user's lighting beats sparkle, at the most lamps that both were tried with."""
    curve, sparkle = curve_of(rows, own), curve_of(rows, "sparkle")
    shared = curve.index.intersection(sparkle.index)
    if own == "sparkle" or shared.empty or "water_cost_vs_forward" not in rows:
        return
    lamps = float(shared.max())
    mine, theirs = curve.loc[lamps], sparkle.loc[lamps]
    # Each was timed against forward shading, so their ratio is free of drift.
    cost, base = (estimate_of(row, "water_cost_vs_forward") for row in (mine, theirs))
    ratio = Estimate(cost.median / base.median, cost.low / base.high, cost.high / base.low)
    verdict = "cheaper" if ratio.high < 1 else "costlier" if ratio.low > 1 else "inconclusive"
    said = "is not clearly cheaper or costlier" if verdict == "inconclusive" else f"is {verdict}"
    text = (
        f"at {_lamps(lamps)}, {own} {said} than sparkle: its water takes {ratio.median:.2f} of "
        f"sparkle's time ({ratio.low:.2f} to {ratio.high:.2f})."
    )
    if "flip" in rows:
        own_flip, its_flip = (number(row["flip"]) for row in (mine, theirs))
        text += f" Its FLIP from forward is {own_flip}, and sparkle's {its_flip}."
    yield Finding(
        "against_sparkle", text, {"lighting": own, "lamps": lamps, "cost": verdict, "water": ratio}
    )


def _of_one_workload(rows: pd.DataFrame) -> Iterator[Finding]:
    """Each text starts in lower case, so that the workload can be put before it."""
    lightings = contenders(rows)
    for own in lightings:
        yield from _against_sparkle(rows, own)
    for own in lightings:
        yield from _break_even(rows, own)
    yield from _lamp_cost(rows)
    for own in lightings:
        yield from _saving(rows, own)
        yield from _look(rows, own)


def lighting_findings(results: xr.Dataset) -> Iterator[Finding]:
    groups = slices.groups(results, ("lighting", "light_count"))
    for held, rows in groups:
        if "lit_lamps" not in rows and "light_count" not in rows:
            continue
        work = slices.fixed_work(results)
        where = " ".join(filter(None, [work and f"in {work}", held and f"with {held}"]))
        for index, finding in enumerate(_of_one_workload(rows)):
            text = finding.text
            if where and (index == 0 or len(groups) > 1):
                text = f"{where}, {text}"
            yield Finding(
                finding.kind, text[0].upper() + text[1:], finding.figures | {"where": where}
            )
